#!/bin/sh
# Usage: as-user.sh TRIAL...
# What check.sh has an ordinary user do, in a new folder, with the msprof-host on PATH.
set -eu

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
[ "$(id -u)" -ne 0 ] || { echo "not as root" >&2 && exit 2; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HOME="$scratch"

try_job() {
  msprof-sample --fault slow-dataloader --with-baseline sample.zip
  msprof-host --plugins advisor,compare sample.zip >summary
  grep -q '"advisor.slow-dataloader"' msprof-report/report.json
  grep -q '"compare\.' msprof-report/report.json
  test -s msprof-report/report.html
  if [ -f "$here/bundle.zip" ]; then
    msprof-host --plugins advisor,compare --format json,html,xlsx -o given "$here/bundle.zip" >summary
    cksum given/report.json
  fi
}

try_plugin() {
  msprof-host plugin new acme >/dev/null
  meson setup acme/build acme --prefix "$HOME/.local" >/dev/null
  meson test -C acme/build --print-errorlogs
  meson install -C acme/build --quiet
}

try_monitor() {
  cat >job.c <<JOB
#include <msprof/monitor.h>
int main (void) { return mspmon_start ("Marker", 0) || mspmon_stop () || mspmon_save ("job.xlsx"); }
JOB
  # shellcheck disable=SC2046 # a list of words
  cc job.c -o job $(pkg-config --cflags --libs msprof-monitor) \
    -Wl,-rpath,"$(pkg-config --variable=libdir msprof-monitor)"
  ./job
  test -s job.xlsx
}

try_mpi() {
  msprof-sample --ranks 4 ranks
  mpirun --oversubscribe --mca btl self,vader -n 2 msprof-host-mpi -o several ranks >/dev/null
  msprof-host -o one ranks >/dev/null
  cmp one/report.json several/report.json
}

try_shells() {
  "$here/shells.zsh" installed
  "$here/shells.zsh" sourced
}

for trial; do
  "try_$trial"
  echo "$trial: ok, with $(command -v msprof-host)"
done
