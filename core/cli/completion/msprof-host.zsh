#compdef msprof-host msprof-analyze
# Completion of msprof-host for zsh. The program itself knows the candidates.

_msprof-host() {
  local program=${(Q)words[1]/#\~\//$HOME/} ret=1
  local -a answer candidates suffix

  # The Python tool of that name would edit .bashrc if it were asked.
  [[ ${program:t} != msprof-analyze ]] || program=msprof-host
  answer=("${(@f)$("$program" auto-completion --complete "${(@Q)words[1,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")

  # Lists show only what follows a flag's = or a comma.
  compset -P 1 '-[^=]#='
  [[ $answer[1] != list ]] || compset -P '*,'
  candidates=(${${${answer[2,-1]#"$IPREFIX"}//:/\\:}/$'\t'/:})

  case $answer[1] in
    list) suffix=(-q -S ,) ;;
    stems) suffix=(-S '') ;;
  esac
  (( $#candidates )) && _describe msprof-host candidates "${suffix[@]}" && ret=0
  case $answer[1] in
    folders) _files -/ && ret=0 ;;
    files | '') _files && ret=0 ;;
  esac
  return ret
}

# This file is either autoloaded from $fpath or sourced.
if [[ $funcstack[1] == _msprof-host ]]; then
  _msprof-host "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _msprof-host msprof-host msprof-analyze
fi
