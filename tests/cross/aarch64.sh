#!/bin/sh
# Usage: tests/cross/aarch64.sh FOLDER [MAKE-ARGUMENT]...
# Cross-builds Kiln for aarch64 in FOLDER, and runs the conformance suite under qemu, or what
# TESTS=... and CK_RUN_CASE=... select. It needs Debian with the packages g++-aarch64-linux-gnu and
# qemu-user, and changes nothing outside FOLDER.
set -eu
source=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "${1:?usage: $0 FOLDER [MAKE-ARGUMENT]...}"
cd "$1"
shift
host=aarch64-linux-gnu
libraries=$PWD/root/usr/lib/$host

apt_arm64() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State="$PWD" -o Dir::State::status=/dev/null \
        -o Dir::Cache="$PWD" "$@"
}

[ -d root ] || (
    mkdir -p apt/lists/partial
    cd apt
    apt_arm64 update
    apt_arm64 download check libcsv-dev libcsv3 libjansson-dev libjansson4 libsubunit-dev \
        libsubunit0 libtcc-dev libxxhash-dev libxxhash0
    for package in *.deb; do dpkg -x "$package" ../root; done
)

# Kiln's compilers at run time. A cross compiler cannot ask the CPU what it is, so name qemu's.
cpu=neoverse-n1
mkdir -p bin
for compiler in "cc $host-gcc" "gcc $host-gcc" "clang $(command -v clang) --target=$host"; do
    cat >"bin/${compiler%% *}" <<WRAPPER
#!/bin/bash
exec ${compiler#* } "\${@/-mcpu=native/-mcpu=$cpu}"
WRAPPER
done
chmod +x bin/*

emulator="qemu-aarch64 -cpu $cpu -L /usr/$host -E LD_LIBRARY_PATH=$libraries"
PKG_CONFIG_LIBDIR=$libraries/pkgconfig "$source/configure" --quiet --enable-werror --host=$host \
    --disable-shared CPPFLAGS="-isystem $PWD/root/usr/include" LDFLAGS="-L$libraries" \
    LIBTCC_ARCHIVE="$libraries/libtcc.a" PKG_CONFIG=pkg-config
make -j"$(nproc)"
PATH=$PWD/bin:$PATH KILN_TEST_EMULATED=1 \
    make -j"$(nproc)" check EMULATOR="$emulator" VERBOSE=1 \
    TESTS=tests/conformance/conformance check_PROGRAMS='$(TESTS)' check_LTLIBRARIES= "$@"
