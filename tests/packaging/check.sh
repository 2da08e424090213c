#!/bin/sh
# Builds every package of the checked-out commit, and tries each as an ordinary user in a
# debootstrap root. Nothing is installed on this machine.
# shellcheck disable=SC2016 # quoted texts are for the shell inside a root
set -eu

all_stages='build lintian deb dev rpm tarball readme'

usage() {
  cat <<USAGE
Usage: $0 WORK_DIR [STAGE...]

It needs root, debootstrap and 3 GB in WORK_DIR, where later runs find the roots and a compiler cache.
The stages are: $all_stages

BUNDLE names a zip of profiles that each package must also analyse. MIRROR is debootstrap's.
USAGE
}

case ${1:--} in -h | --help) usage && exit ;; -*) usage >&2 && exit 2 ;; esac
[ "$(id -u)" -eq 0 ] || { echo "debootstrap and chroot need root" >&2 && exit 2; }
source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
mkdir -p "$1"
work=$(realpath "$1")
shift
stages=${*:-$all_stages}
for stage in $stages; do
  case " $all_stages " in *" $stage "*) ;; *) usage >&2 && exit 2 ;; esac
done

# Runs the shell text $2 in the root $1. Its mounts end with it, and are seen by nothing else.
as_root() {
  unshare --mount --propagation private sh -ec '
    mkdir -p "$1/check"
    mount -t proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    mount -t tmpfs tmpfs "$1/dev/shm"
    mount --bind "$3" "$1/check"
    exec chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive sh -ec "$2"
  ' sh "$work/$1" "$2" "$work/check"
}

as_user() {
  printf '%s\n' "$2" >"$work/check/script"
  as_root "$1" 'id user >/dev/null 2>&1 || useradd -m user; su -l user -c "sh -e /check/script"'
}

apt_install() {
  as_root "$1" "apt-get -qq update; apt-get -qq install --no-install-recommends $2 >/dev/null"
}

copy_bare_root() {
  if [ ! -d "$work/bare" ]; then
    rm -rf "$work/bare.new"
    unshare --mount debootstrap --variant=minbase bookworm "$work/bare.new" ${MIRROR:+"$MIRROR"} >/dev/null
    mv "$work/bare.new" "$work/bare"
  fi
  rm -rf "${work:?}/$1"
  cp -a "$work/bare" "$work/$1"
}

clone_into() {
  rm -rf "$1"
  git clone -q "file://$source_dir" "$1"
}

# With one set of flags, the three builds share their objects through ccache.
stage_build() {
  [ -d "$work/builder" ] || copy_bare_root builder
  clone_into "$work/check/source"
  mkdir -p "$work/check/source/debian"
  cp "$source_dir/packaging/debian/control" "$work/check/source/debian"
  apt_install builder 'bash-completion build-essential ccache cpio git lintian patchelf rpm zsh'
  as_root builder 'apt-get -qq build-dep --no-install-recommends /check/source >/dev/null'
  rm -rf "$work/check/packages"
  as_user builder '
    rm -rf source && cp -R /check/source source
    export CCACHE_DIR=$HOME/ccache CCACHE_BASEDIR=/tmp CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=locale
    export DEB_BUILD_OPTIONS=noautodbgsym RPMBUILD_OPTIONS="--nodeps --with mpi"
    eval "$(DEB_BUILD_MAINT_OPTIONS=hardening=+all DEB_BUILD_PATH=/tmp dpkg-buildflags --export=sh)"
    source/packaging/build-packages.sh source deb rpm tarball >build.log 2>&1 || { tail -n 40 build.log; exit 1; }
    git -C source ls-files | sort >tracked
    tar -tf source/build-packages/msprof-host-*[0-9].[0-9].tar.gz | grep -v "/$" | cut -d/ -f2- | sort | diff tracked -'
  cp -R "$work/builder/home/user/source/build-packages" "$work/check/packages"
  ls -l "$work/check/packages"
}

stage_lintian() {
  as_user builder 'lintian --fail-on error,warning --display-info /check/packages/*.changes'
}

stage_deb() {
  copy_bare_root trial
  apt_install trial '/check/packages/msprof-host_*.deb'
  as_root trial 'if dpkg-query -W | grep -E "openmpi|^gcc\s"; then exit 1; fi'
  as_user trial '/check/as-user.sh job'
}

stage_dev() {
  trap "as_root builder 'dpkg --purge msprof-host-dev msprof-host-mpi msprof-host libmsprof-monitor1 >/dev/null'" EXIT
  as_root builder 'apt-get -qq install --no-install-recommends /check/packages/*.deb >/dev/null'
  as_user builder '/check/as-user.sh plugin monitor mpi shells'
}

# Debian's rpm knows of no installed packages, hence --nodeps.
stage_rpm() {
  trap "as_root builder 'rpm -e --nodeps msprof-host-devel msprof-host-mpi msprof-host libmsprof-monitor'" EXIT
  as_root builder 'rpm -i --force-debian --nodeps $(ls /check/packages/*.rpm | grep -v src.rpm)'
  as_user builder 'export PKG_CONFIG_PATH=/usr/lib64/pkgconfig:/usr/lib/pkgconfig
    msprof-analyze --version
    /check/as-user.sh job plugin monitor mpi'
}

stage_tarball() {
  unpack='top="$HOME/some folder"
    rm -rf "$top" && mkdir "$top"
    tar -C "$top" --strip-components=1 -xf /check/packages/*-linux-*.tar.gz
    export PATH="$top/bin:$PATH" PKG_CONFIG_PATH="$top/lib/pkgconfig"'
  copy_bare_root trial
  # The root has a zlib and others of its own, which must not be what makes this work.
  as_user trial "$unpack"'
    /check/as-user.sh job
    grep glibc "$top/README.txt"
    if find "$top" -type f \( -perm -u+x -o -name "*.so*" \) -exec ldd {} + 2>&1 \
      | grep "=>" | grep -vF "$top" | grep -vE "lib(c|m|gcc_s)\.so"; then exit 1; fi
    for library in "$top"/lib/msprof-host/bundled/*; do
      test -s "$top/share/doc/msprof-host/bundled/${library##*/}/copyright"
    done'
  as_user builder "$(echo "$unpack" | sed 's/some folder/unpacked/')
    /check/as-user.sh plugin monitor"
}

# A clone, the README's two commands, and an installation that outlives the clone.
stage_readme() {
  copy_bare_root readme
  clone_into "$work/readme/srv/clone"
  as_root readme 'cd /srv/clone
    packaging/quickstart.sh run $(ls /check/bundle.zip 2>/dev/null)
    test -s msprof-report/report.html
    status=0
    packaging/quickstart.sh test || status=$?
    meson install -C build --quiet
    mv /srv/clone /root/clone
    exit $status'
  as_user readme '/check/as-user.sh job'
}

mkdir -p "$work/check"
install -m 755 "$source_dir/tests/packaging/as-user.sh" "$source_dir/tests/packaging/shells.zsh" "$work/check"
rm -f "$work/check/bundle.zip"
[ -z "${BUNDLE:-}" ] || install -m 644 "$BUNDLE" "$work/check/bundle.zip"

failed=
for stage in $stages; do
  echo "== $stage"
  # Not the condition of an `if`, where the shell would ignore -e.
  set +e
  (
    set -e
    "stage_$stage"
  )
  status=$?
  set -e
  [ "$status" -eq 0 ] || failed="$failed $stage"
done
[ -z "$failed" ] || { echo "failed:$failed" >&2 && exit 1; }
echo "passed: $stages"
