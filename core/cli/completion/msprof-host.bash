# Completion of msprof-host for bash. The program itself knows the candidates.
# shellcheck shell=bash

_msprof_host() {
  local program=${1/#\~\//$HOME/} line=${COMP_LINE:0:COMP_POINT} words=() piece kind candidate i

  # Bash also splits at = and :, and the program wants the words that it would be run with.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    if ((i == 0)) || [[ $line == [[:space:]]* ]]; then
      words+=('')
      line=${line#"${line%%[![:space:]]*}"}
    fi
    piece=${line:0:${#COMP_WORDS[i]}}
    line=${line:${#piece}}
    words[${#words[@]} - 1]+=${piece//[\"\'\\]/}
  done
  # The Python tool of that name would edit .bashrc if it were asked.
  [[ ${program##*/} != msprof-analyze ]] || program=msprof-host

  local current=${words[${#words[@]} - 1]} replaced=${2//[\"\'\\]/}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r candidate _; do
      COMPREPLY+=("${candidate:${#current}-${#replaced}}")
    done
  } < <("$program" auto-completion --complete "${words[@]}" 2>/dev/null)

  case $kind in
    folders) compopt -o dirnames ;;
    list | stems) compopt -o nospace ;;
    words) ;;
    *)
      compopt -o default
      if ((${#COMPREPLY[@]} > 0)); then
        compopt -o filenames
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$replaced")
      fi
      ;;
  esac
}

complete -F _msprof_host msprof-host msprof-analyze
