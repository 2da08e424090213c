#!/bin/sh
# Usage: tutorial.sh PREFIX
# Tries an installed SDK as a vendor would: in an empty folder, with the commands of docs/plugins.md.
set -eu

[ $# -eq 1 ] || { echo "Usage: $0 PREFIX" >&2 && exit 2; }
prefix=$(CDPATH='' cd -- "$1" && pwd)
manual=$(CDPATH='' cd -- "$(dirname -- "$0")/../../docs" && pwd)/plugins.md
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
warnings='-Wall -Wextra -pedantic -Werror'

unset MSPROF_PLUGIN_PATH XDG_DATA_HOME XDG_CONFIG_HOME PKG_CONFIG_PATH CMAKE_PREFIX_PATH CC_LD
export LC_ALL=C RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}"

fail() {
  echo "$*" >&2
  exit 1
}

# Prints the `sh` blocks of the manual's section $1, without those that start with the word $2.
commands() {
  awk -v section="## $1" -v unwanted="${2:-}" '
    /^## / { in_section = $0 == section }
    /^```/ { in_block = in_section && $0 == "```sh"; is_first = 1; next }
    in_block && is_first { in_block = $1 != unwanted; is_first = 0 }
    in_block { print }' "$manual"
}

# Prints what the SQL $2 gives on the report $1, whose JSON is the value `report`.
ask() {
  sqlite3 :memory: "WITH file (report) AS (SELECT CAST (readfile ('$1') AS TEXT)) $2"
}

# Prints the analyzer of each finding of the report $1, in order, if the times are in order too.
ranking() {
  ask "$1" ", finding AS (SELECT key, json_extract (value, '\$.plugin') AS plugin,
      json_extract (value, '\$.recoverable_us') AS time FROM file, json_each (report, '\$.findings'))
    SELECT plugin FROM finding
    WHERE NOT EXISTS (SELECT 1 FROM finding a, finding b WHERE a.key < b.key AND a.time < b.time)"
}

# The tutorial with the compiler $1, which signs its work as $3, leaving out the build tool $2.
tutorial() {
  commands Tutorial "$2" >steps
  CC=$1 CFLAGS=$warnings PREFIX=$prefix sh -eux steps
  grep -qi "$3" acme/build/acme.so || fail "acme.so was not built by $1"

  ranking acme/msprof-report/report.json >ranked
  case $(tr '\n' ' ' <ranked) in
    advisor*' acme '*compare*) ;;
    *) fail "acme's finding is not ranked between advisor's and compare's: $(cat ranked)" ;;
  esac
  grep -q 'Long gaps per step' acme/msprof-report/report.html || fail "the page lacks the chart"
  ranking acme/installed/report.json | grep -qx acme || fail "the installed plugin did not run"
}

gcc_and_meson() {
  tutorial gcc cmake 'GNU C'
  meson test -C acme/build --list | grep -q sample || fail "meson knows no test"
}

clang_and_cmake() {
  tutorial clang meson 'clang version'
  (cd acme/build && ctest -N) | grep -q sample || fail "ctest knows no test"
}

# $(pkg-config) splits a path at its spaces, so it gets to see the prefix through a link.
use_sdk() {
  ln -s "$prefix" sdk
  PATH=$PWD/sdk/bin:$PATH
  PKG_CONFIG_PATH=$(dirname "$(find "$PWD/sdk/" -name msprof-sdk.pc)")
  export PKG_CONFIG_PATH
}

headers() {
  use_sdk
  include_dir=$(pkg-config --variable=includedir msprof-sdk)
  (cd "$include_dir" && find msprof -name '*.h') | while read -r header; do
    printf '#include <%s>\nint is_not_empty;\n' "$header" >"$(echo "$header" | tr / -).c"
  done
  [ -f msprof-plugin.h.c ] || fail "no headers are installed"
  for compiler in gcc clang; do
    for language in 'c -std=c99' 'c -std=c11' 'c++ -std=c++17'; do
      # shellcheck disable=SC2086 # lists of words
      $compiler -x $language $warnings -fsyntax-only -I "$include_dir" ./*.c
    done
  done
  if nm -u "$(pkg-config --variable=libdir msprof-sdk)/libmsprof-sdk.a" | grep ' g_'; then
    fail "the helper library uses GLib"
  fi
}

# Their results are held against the same figures from SQL.
examples() {
  use_sdk
  commands 'C++ and Rust' >steps
  sh -eux steps
  msprof-sample --fault gc --fault-first-step 3 job.zip
  msprof-host --plugin-path . --plugins kernel-types,uneven-steps --format json job.zip

  found=$(ask msprof-report/report.json "SELECT sum (json_extract (value, '\$[1]'))
    FROM file, json_each (report, '\$.tables[0].rows')")
  expected=$(msprof-host sql job.zip -e 'SELECT sum(dur_ns) FROM kernels WHERE type NOT NULL')
  [ "$found" -eq "$(echo "$expected" | tail -n 1 | tr -d '\r')" ] || fail "C++: $found, not $expected"

  found=$(ask msprof-report/report.json \
    "SELECT CAST (json_extract (report, '\$.findings[0].recoverable_us') AS INT) FROM file")
  expected=$(msprof-host sql job.zip -e 'SELECT (sum(dur_ns) / count(*) - min(dur_ns)) / 1000 AS us
    FROM steps GROUP BY rank ORDER BY us DESC LIMIT 1')
  [ "$found" -eq "$(echo "$expected" | tail -n 1 | tr -d '\r')" ] || fail "Rust: $found, not $expected"
}

# Runs the part $1 in the background, in a folder and a home of its own.
start() {
  mkdir "$scratch/$1" "$scratch/$1.home"
  (
    cd "$scratch/$1"
    export HOME="$scratch/$1.home"
    "$1"
    touch "$scratch/$1.passed"
  ) >"$scratch/$1.log" 2>&1 &
}

parts='gcc_and_meson clang_and_cmake headers examples'
for part in $parts; do
  start "$part"
done
wait

status=0
for part in $parts; do
  if [ -f "$scratch/$part.passed" ]; then
    echo "ok      $part"
  else
    echo "FAILED  $part" && cat "$scratch/$part.log"
    status=1
  fi
done
[ "$status" -eq 0 ]
