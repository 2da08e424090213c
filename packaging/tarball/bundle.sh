#!/bin/sh
# Usage: bundle.sh PREFIX
# Makes an installed tree, whose libdir is lib/, need only glibc and libgcc: copies in every other
# library with its licence notice, and writes down the oldest glibc that will do.
set -eu

cd "$1"
bundled=lib/msprof-host/bundled
notices=share/doc/msprof-host/bundled

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

list_elf_files() {
  find bin libexec lib -type f \( -perm -u+x -o -name '*.so*' \) | sort
}

# glibc's parts must match the system's loader, so they stay behind. So does libgcc_s, which glibc
# itself loads: an older copy would keep a C++ plugin from using the system's libstdc++.
list_needed_libraries() {
  loaded=$(list_elf_files | xargs ldd)
  case $loaded in *'not found'*) die "a library is missing: $loaded" ;; esac
  printf '%s\n' "$loaded" | awk '$2 == "=>" { print $3 }' | sort -u \
    | grep -Ev '/(ld-linux[^/]*|lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s))\.so[.0-9]*$'
}

# Each copies the notices of the library $1 into the folder $2, and prints its source package.
copy_debian_notices() {
  # A package may know the file by its name from before /usr was merged.
  owner=$(dpkg-query -S "$1" 2>/dev/null || dpkg-query -S "${1#/usr}" 2>/dev/null) || return
  owner=${owner%%: *}
  cp "/usr/share/doc/${owner%:*}/copyright" "$2" || return
  grep -oE '/usr/share/common-licenses/[A-Za-z0-9.+-]*[A-Za-z0-9]' "$2/copyright" | sort -u \
    | while read -r text; do [ ! -f "$text" ] || cp "$text" "$2"; done
  dpkg-query -W -f '${source:Package} ${source:Version}' "$owner"
}

copy_rpm_notices() {
  rpm -qf --licensefiles "$1" 2>/dev/null | grep '^/' | xargs -r -d '\n' cp -RLt "$2" || return
  [ -n "$(ls "$2")" ] && rpm -qf --qf '%{SOURCERPM}' "$1"
}

bundle_library() {
  file=$(realpath "$1")
  soname=${1##*/}
  install -m 644 "$file" "$bundled/$soname"
  mkdir "$notices/$soname"
  origin=$(copy_debian_notices "$file" "$notices/$soname" || copy_rpm_notices "$file" "$notices/$soname") \
    || die "found no licence notice for $file; install that library as a package, with its documentation"
  printf '  %-26s %s\n' "$soname" "$origin"
}

libraries=$(list_needed_libraries)
mkdir -p "$bundled" "$notices"
origins=$(for library in $libraries; do bundle_library "$library"; done)

# Not LD_LIBRARY_PATH, which would reach every program that a plugin starts.
for file in $(list_elf_files); do
  if objdump -p "$file" | awk '$1 == "NEEDED" { print $2 }' | grep -qxF "$(ls "$bundled")"; then
    patchelf --set-rpath "\$ORIGIN/$(realpath --relative-to="${file%/*}" "$bundled")" "$file"
  fi
done
# shellcheck disable=SC2016 # pkg-config's variable
sed -i 's|^prefix=.*|prefix=${pcfiledir}/../..|' lib/pkgconfig/msprof-monitor.pc

floor=$(list_elf_files | xargs objdump -p | sed -n 's/.* GLIBC_\([0-9][0-9.]*\)$/\1/p' | sort -V | tail -n 1)
# shellcheck source=/dev/null
system=$(. /etc/os-release && echo "$PRETTY_NAME")
cat >README.txt <<README
msprof-host tells why an AI job on Ascend NPUs or GPUs is slow.

It needs Linux on $(uname -m) with glibc $floor or newer; \`ldd --version\` tells yours.
This folder works wherever it lies, and needs no root:

  bin/msprof-host --plugins advisor,compare bundle.zip

The manual starts at share/doc/msprof-host/README.md.
The maintainers of msprof-host have not chosen a licence for it.

$bundled/ holds libraries of $system, changed only in their
search path. You may replace them. Their licence notices are in $notices/,
and their source is in these source packages of that system:

$origins
README
