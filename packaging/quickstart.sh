#!/bin/sh
# From a bare machine to a report or a test run: installs what is missing, builds, then does the job.
set -eu

usage() {
  cat <<USAGE
Usage: $0 COMMAND [ARGS...]

  run [ARGS...]    msprof-host --plugins advisor,compare ARGS...;
                   with no argument, on a generated sample that has a planted fault
  test [ARGS...]   meson test ARGS...
  build            only build
  deps [GROUP...]  only install packages: for build (the default), faster (optional libraries),
                   test, sdk, lint, cross, mpi, package or browser

MSPROF_BUILD_DIR names the build folder; the default is build/ in the source tree.
USAGE
}

# A probe is a program on PATH, a file, a C header or a pkg-config module. `-` is not needed there.
# Group   Probe                    apt                 dnf
requirements='
  build   program:cc               gcc                 gcc
  build   header:stdio.h           libc6-dev           glibc-devel
  build   program:meson            meson               meson
  build   program:ninja            ninja-build         ninja-build
  build   program:pkg-config       pkg-config          pkgconf
  build   module:gio-unix-2.0      libglib2.0-dev      glib2-devel
  build   module:json-glib-1.0     libjson-glib-dev    json-glib-devel
  build   module:libarchive        libarchive-dev      libarchive-devel
  build   module:liblzma           liblzma-dev         xz-devel
  build   module:zlib              zlib1g-dev          zlib-devel
  build   module:sqlite3           libsqlite3-dev      sqlite-devel
  build   header:xlsxwriter.h      libxlsxwriter-dev   libxlsxwriter-devel
  faster  module:libisal           libisal-dev         isa-l-devel
  test    program:bsdtar           libarchive-tools    bsdtar
  test    program:sqlite3          sqlite3             sqlite
  test    program:unzip            unzip               unzip
  test    program:abidiff          abigail-tools       libabigail
  sdk     program:clang            clang               clang
  sdk     program:cmake            cmake               cmake
  sdk     program:g++              g++                 gcc-c++
  sdk     program:make             make                make
  sdk     program:rustc            rustc               rust
  lint    program:clang-format     clang-format        clang-tools-extra
  lint    program:clang-tidy-22    clang-tidy-22       clang-tools-extra
  lint    program:clippy-driver    rust-clippy         clippy
  lint    program:flake8           flake8              python3-flake8
  lint    program:mold             mold                mold
  lint    program:shellcheck       shellcheck          ShellCheck
  browser program:chromium         chromium            chromium
  browser program:npm              npm                 npm
  mpi     module:ompi-c            libopenmpi-dev      openmpi-devel
  mpi     program:mpirun           openmpi-bin         openmpi
  package program:git              git                 git
  package program:patchelf         patchelf            patchelf
  package module:libisal           libisal-dev         isa-l-devel
  package program:rpmbuild         rpm                 rpm-build
  package program:dh               debhelper           -
  package file:/usr/share/build-essential build-essential -
  cross   program:aarch64-linux-gnu-gcc               gcc-aarch64-linux-gnu  gcc-aarch64-linux-gnu
  cross   file:/usr/aarch64-linux-gnu/include/stdio.h libc6-dev-arm64-cross  sysroot-aarch64-glibc
  cross   program:qemu-aarch64                        qemu-user              qemu-user
'

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
build_dir=${MSPROF_BUILD_DIR:-$source_dir/build}

say() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
  say "$@"
  exit 1
}

has_program() {
  command -v "$1" >/dev/null 2>&1
}

is_present() {
  case $1 in
    program:*) has_program "${1#*:}" ;;
    header:*) printf '#include <%s>\n' "${1#*:}" | cc -E - >/dev/null 2>&1 ;;
    file:*) [ -e "${1#*:}" ] ;;
    module:*) pkg-config --exists "${1#*:}" 2>/dev/null ;;
  esac
}

# Prints the package of each absent requirement of the groups $2..., as the manager $1 names it.
missing_packages() {
  naming=$1
  shift
  printf '%s\n' "$requirements" | while read -r group probe apt_name dnf_name; do
    case " $* " in *" $group "*) ;; *) continue ;; esac
    if is_present "$probe"; then
      continue
    elif [ "$naming" = dnf ]; then
      [ "$dnf_name" = - ] || printf '%s ' "$dnf_name"
    else
      printf '%s ' "$apt_name"
    fi
  done
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif has_program sudo; then
    sudo "$@"
  else
    die "there is no sudo here; as root, run '$0 deps build test', then try again"
  fi
}

is_offered() {
  case $1 in
    apt-get) LC_ALL=C apt-cache policy "$2" | grep -q 'Candidate: [0-9]' ;;
    dnf) dnf -q info "$2" >/dev/null 2>&1 ;;
  esac
}

explain_absence() {
  say "this system's repositories do not offer $1"
  case $1 in
    libxlsxwriter*)
      say "build it from https://github.com/jmcnamara/libxlsxwriter (it needs make and zlib's headers):"
      say "  make && sudo make install && sudo ldconfig /usr/local/lib"
      say "and add /usr/local/lib/pkgconfig to PKG_CONFIG_PATH"
      ;;
  esac
}

# A package that is not offered is left out, so that the others still arrive. Whether the build can
# do without it is for meson to say.
install_packages() {
  manager=$1
  offered=
  if [ "$manager" = apt-get ]; then
    as_root apt-get -qq update || say "some package lists are out of date; trying with what there is"
  fi
  for package in $2; do
    if is_offered "$manager" "$package"; then
      offered="$offered $package"
    else
      explain_absence "$package"
    fi
  done
  [ -n "$offered" ] || return 0

  say "installing$offered"
  # shellcheck disable=SC2086 # a list of words
  case $manager in
    apt-get)
      as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o Dpkg::Use-Pty=0 install --no-install-recommends $offered >/dev/null
      ;;
    dnf) as_root dnf -q -y install $offered ;;
  esac
}

install_missing() {
  manager=apt-get
  if ! has_program apt-get && has_program dnf; then
    manager=dnf
  fi
  missing=$(missing_packages "$manager" "$@")
  if [ -z "$missing" ]; then
    return
  elif has_program "$manager"; then
    # What only makes the program faster comes along, but is no reason to ask for root.
    install_packages "$manager" "$missing $(missing_packages "$manager" faster)" >&2
  else
    say "found neither apt-get nor dnf; install your system's equivalents of: $missing"
  fi
}

# Runs a command and shows its output only if it fails: stdout is for the report.
quietly() {
  output=$("$@" 2>&1) || die "$1 failed:
$output"
}

build() {
  [ -f "$build_dir/build.ninja" ] || quietly meson setup "$build_dir" "$source_dir"
  if [ -t 2 ]; then
    ninja -C "$build_dir" >&2
  else
    quietly ninja -C "$build_dir"
  fi
}

run() {
  if [ $# -eq 0 ]; then
    sample=$build_dir/demo-sample
    rm -rf "$sample"
    say "no input given; generating a sample with a planted fault in $sample"
    "$build_dir/sdk/sample/msprof-sample" --fault slow-dataloader --with-baseline "$sample" >&2
    set -- "$sample"
  fi
  exec "$build_dir/msprof-host" --plugins advisor,compare "$@"
}

command=${1:-}
[ $# -eq 0 ] || shift
case $command in
  run)
    install_missing build
    build
    run "$@"
    ;;
  test)
    install_missing build test
    build
    exec meson test -C "$build_dir" --print-errorlogs "$@"
    ;;
  build)
    install_missing build
    build
    ;;
  deps)
    [ $# -gt 0 ] || set -- build
    for group; do
      printf '%s' "$requirements" | cut -d' ' -f3 | grep -qxF -e "$group" \
        || die "unknown group '$group'; see --help"
    done
    install_missing "$@"
    [ -z "$(missing_packages "$manager" "$@")" ] || die "not everything could be installed"
    ;;
  -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
