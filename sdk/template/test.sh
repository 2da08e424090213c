#!/bin/sh
# Usage: test.sh PLUGIN_FILE
# The finding must appear on a generated job with a planted fault, and not on a healthy one.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
plugin_dir=$(dirname "$1")

# Analyses a sample named $1, generated with the options $2...
analyse() {
  name=$1
  shift
  msprof-sample "$@" "$scratch/$name.zip"
  # With another data folder, a copy that you have installed stays out of the way.
  XDG_DATA_HOME=$scratch msprof-host --plugin-path "$plugin_dir" --plugins PLUGIN_NAME \
    --format json -o "$scratch/$name" "$scratch/$name.zip"
}

has_finding() {
  grep -q '"PLUGIN_NAME.gaps"' "$scratch/$1/report.json"
}

analyse faulty --fault slow-dataloader
analyse healthy

if ! has_finding faulty; then
  echo "the planted fault was missed" >&2
  exit 1
elif has_finding healthy; then
  echo "a healthy job got the finding" >&2
  exit 1
fi
