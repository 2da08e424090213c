#!/bin/zsh -f
# Usage: shells.zsh installed|sourced
# Presses Tab in an interactive bash and zsh, and checks the line that results. msprof-host must be
# on PATH, and a plugin named acme installed.
zmodload zsh/zpty

case $1 in
  installed) setups=('. /usr/share/bash-completion/bash_completion' 'autoload -Uz compinit; compinit -D') ;;
  sourced) setups=('source <(msprof-host auto-completion bash)' 'source <(msprof-host auto-completion zsh)') ;;
  *) print -u2 "Usage: $0 installed|sourced"; exit 2 ;;
esac

# What is typed, and the words that the command then gets.
cases=(
  $'msprof-host insp\t'                            'inspect'
  $'msprof-host plugin ch\t--basel\t'              'plugin|check|--baseline'
  $'msprof-host --plugins advisor,acm\t'           '--plugins|advisor,acme'
  $'msprof-host --plugins=acm\t,memo\t'            '--plugins=acme,memory'
  $'msprof-host --format=json,ma\t'                '--format=json,markdown'
  $'msprof-host --language=z\tnext'                '--language=zh|next'
  $'msprof-host --set acm\t\t1'                    '--set|acme.min_gap_us=1'
  $'msprof-host --set=advisor.severity.h\t1'       '--set=advisor.severity.high_share=1'
  $'msprof-host cluster -m slow_l\t'               'cluster|-m|slow_link'
  $'msprof-analyze --rank_\t'                      '--rank_list'
  $'msprof-host my\t'                              'my bundle.zip'
  $'msprof-host --baseline=my\t my\\ b\t'          '--baseline=my bundle.zip|my bundle.zip'
  $'msprof-host "my b\t --fail-on h\t'             'my bundle.zip|--fail-on|high'
  $'msprof-host -o re\tx'                          '-o|results/x'
)

scratch=$(mktemp -d)
trap 'rm -rf $scratch' EXIT
mkdir $scratch/results
touch "$scratch/my bundle.zip" $scratch/readme
cd $scratch
failed=0

# Sends the keys $1 and Return, and sets REPLY to what the shell prints between << and >>.
ask() {
  local chunk output= deadline=$((SECONDS + 60))

  zpty -w -n shell $1$'\n'
  until [[ $output == *'<<'*'>>'* ]] || ((SECONDS > deadline)); do
    if zpty -r -t shell chunk; then output+=$chunk; else sleep 0.05; fi
  done
  REPLY=${${output##*<<}%%>>*}
}

try_shell() {
  zpty -b shell "TERM=xterm ZDOTDIR=$scratch HISTFILE= $1"
  ask "$2; show() { local IFS='|'; printf '<%s%s%s>\\n' '<' \"\$*\" '>'; }; show"
  [[ $1 == bash* ]] || ask 'bindkey -e; show'
  for typed wanted in $cases; do
    # Ctrl-A, then the command's name gives way to `show`.
    ask $typed$'\C-a'${(pl:${#typed%% *}::\C-d:)}show
    if [[ $REPLY != $wanted ]]; then
      print -ru2 -- "$1: ${(q+)typed} gave ${(q+)REPLY}, not ${(q+)wanted}"
      failed=1
    fi
  done
  zpty -d shell
}

try_shell 'bash --norc -i' $setups[1]
try_shell 'zsh -f -i' $setups[2]
((failed)) || print "completion, $1: $(($#cases / 2)) lines are right in both shells"
exit $failed
