#!/bin/sh
# Usage: make-page.sh PROGRAM TEMPLATE VERSION OUTPUT DEPFILE
# Fills a man page's template with the program's own --help, and that of each of its commands.
set -eu

program=$1 template=$2 version=$3 output=$4 depfile=$5
here=$(dirname "$0")

# In English, and without the builder's own rewordings.
export LC_ALL=C XDG_CONFIG_HOME=/nonexistent
# In a sanitizer build, leaks are for the tests to report.
export ASAN_OPTIONS=detect_leaks=0

print_help() {
  help=$("$program" "$@" --help)
  printf '@COMMAND %s\n%s\n' "$*" "$help"
}

print_all_help() {
  print_help
  for command in $(printf '%s\n' "$help" | sed -n 's/^Commands[^:]*: *analyze,//p' | tr -d ,); do
    print_help "$command"
    for part in $(printf '%s\n' "$help" | sed -n "2s/.* $command \([a-z|]*\) \.\.\.\$/\1/p" | tr '|' ' '); do
      print_help "$command" "$part"
    done
  done
}

all_help=$(print_all_help)
printf '%s\n' "$all_help" | awk -v version="$version" -f "$here/help-to-roff.awk" - "$template" >"$output"

# The texts are read at run time, so the program does not change when they do.
{
  printf '%s:' "$output"
  printf '%s\n' "$here"/../../config/messages/en/*.json | sed 's/[ #]/\\&/g; s/\$/$$/g; s/^/ /' | tr -d '\n'
  echo
} >"$depfile"
