#!/bin/sh
# Builds packages of the checked-out commit. Each is made from the archive that `meson dist` writes.
set -eu

usage() {
  cat <<USAGE
Usage: $0 [-o DIR] KIND...

  source    the source archive
  deb       Debian packages
  rpm       RPM packages, and the spec
  tarball   a relocatable tree with its libraries, for machines without root

They go to DIR, by default build-packages/ in the source tree. CFLAGS is followed, and
RPMBUILD_OPTIONS is passed to rpmbuild. docs/install.md says what each kind needs.
USAGE
}

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

need() {
  for program; do
    command -v "$program" >/dev/null || die "$program is not installed; see docs/install.md"
  done
}

make_source() {
  git -C "$source_dir" diff --quiet HEAD || die "commit your changes first: only commits are packaged"
  meson setup "$work/dist" "$source_dir" -Dtests=false >"$work/setup.log" \
    || die "meson setup failed: $(tail -n 5 "$work/setup.log")"
  meson dist -C "$work/dist" --no-tests --formats gztar
  archive=$(echo "$work"/dist/meson-dist/*.tar.gz)
  name=$(basename "$archive" .tar.gz)
  version=${name#msprof-host-}
  cp "$archive" "$out"
}

# Leaves the shell in a fresh copy of the source, under the work folder $1.
enter_source() {
  mkdir "$work/$1"
  tar -C "$work/$1" -xf "$archive"
  cd "$work/$1/$name"
}

make_deb() {
  enter_source deb
  cp -R packaging/debian .
  cat >debian/changelog <<CHANGELOG
msprof-host ($version) unstable; urgency=medium

  * Version $version.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
CHANGELOG
  dpkg-buildpackage --no-sign
  find .. -maxdepth 1 -type f -exec cp -t "$out" {} +
}

make_rpm() {
  date=$(LC_ALL=C date -u -d "@$SOURCE_DATE_EPOCH" '+%a %b %d %Y')
  sed "s|@VERSION@|$version|g; s|@DATE@|$date|; s|@MAINTAINER@|$maintainer|" \
    "$source_dir/packaging/rpm/msprof-host.spec.in" >"$out/msprof-host.spec"
  set -- --define "_topdir $work/rpm" --define "_sourcedir ${archive%/*}"
  [ -z "${CFLAGS:-}" ] || set -- "$@" --define "optflags $CFLAGS ${CPPFLAGS:-}"
  # shellcheck disable=SC2086 # a list of words
  CPPFLAGS='' rpmbuild -ba "$@" ${RPMBUILD_OPTIONS:-} "$out/msprof-host.spec"
  find "$work/rpm" -name '*.rpm' -exec cp -t "$out" {} +
}

make_tarball() {
  enter_source tarball
  top=$name-linux-$(uname -m)
  CFLAGS=${CFLAGS:--O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2} \
    meson setup build --buildtype=plain --prefix="/$top" --libdir=lib -Dtests=false -Dmpi=disabled
  meson install -C build --strip --quiet --destdir "$work/tarball"
  packaging/tarball/bundle.sh "$work/tarball/$top"
  tar -C "$work/tarball" --sort=name --owner=0 --group=0 --numeric-owner --mode=go-w \
    --mtime="@$SOURCE_DATE_EPOCH" -czf "$out/$top.tar.gz" "$top"
}

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
out=$source_dir/build-packages
case ${1:-} in
  -h | --help) usage && exit ;;
  -o) out=${2:?-o needs a folder} && shift 2 ;;
esac
[ $# -gt 0 ] || { usage >&2 && exit 2; }
for kind; do
  case $kind in
    source) ;;
    deb) need dpkg-buildpackage dh ;;
    rpm) need rpmbuild ;;
    tarball) need patchelf objdump ;;
    *) die "unknown kind '$kind'; see --help" ;;
  esac
done
need git meson
[ -e "$source_dir/.git" ] || die "$source_dir is not a git checkout, which meson dist needs"

umask 022
mkdir -p "$out"
out=$(CDPATH='' cd -- "$out" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
maintainer=$(sed -n 's/^Maintainer: //p' "$source_dir/packaging/debian/control")
SOURCE_DATE_EPOCH=$(git -C "$source_dir" log -1 --format=%ct)
export SOURCE_DATE_EPOCH

make_source
for kind; do
  [ "$kind" = source ] || "make_$kind"
done
echo "The packages are in $out."
