#!/bin/sh
# Run by `meson install`: makes the program answer to the name msprof-analyze in the folder $1.
# The Python tool of that name may be installed there, and is never replaced.
set -eu

link="${DESTDIR:-}$1/msprof-analyze"

if [ ! -e "$link" ] && [ ! -L "$link" ]; then
  ln -s msprof-host "$link"
elif [ "$(readlink "$link" || true)" != msprof-host ]; then
  echo "$link exists, so it is not linked to msprof-host" >&2
fi
