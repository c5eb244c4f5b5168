#!/bin/bash
# python.sh PLATFORM ARGUMENT...: runs another platform's Python on this checkout.
# See docs/platforms.md.
set -eu
platform=${1:?Name a platform: windows, arm, s390x or lowest}
shift
root=$(cd "$(dirname "$0")/../.." && pwd)
store=${OCRTRAIN_PLATFORMS:-$root/build/platforms}
folder=$store/$platform

if [ ! -e "$folder/installed" ]; then
    sh "$root/scripts/platforms/install.sh" "$platform" "$folder" >&2
    touch "$folder/installed"
fi

# Compiling under emulation is slow, so the kernels are kept beside the installation.
export PYTHONPATH="$root" NUMBA_CACHE_DIR="$folder/kernels" LC_ALL=C.UTF-8
case $platform in
windows)
    export WINEPREFIX="$store/wine" WINEDEBUG=-all
    # Wine's own C runtime lacks functions that numpy needs.
    export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winedbg.exe='
    export PYTHONPATH="Z:$root" NUMBA_CACHE_DIR="Z:$folder/kernels"
    export WINEPATH="Z:$folder;Z:$folder/Library/bin"
    # Python under Wine cannot use a file as a standard stream, so each is a pipe.
    set -o pipefail
    { : | wine "$folder/python.exe" "$@" 2>&1 >&3 3>&- | cat >&2; } 3>&1 | cat
    ;;
arm)
    exec qemu-aarch64-static -L /usr/aarch64-linux-gnu -cpu neoverse-n1 \
        "$folder/bin/python3.12" "$@"
    ;;
s390x)
    libraries=$folder/usr/lib/s390x-linux-gnu
    exec qemu-s390x-static -L "$folder" -E PYTHONHOME="$folder/usr" \
        -E LD_LIBRARY_PATH="$folder/lib/s390x-linux-gnu:$libraries:$libraries/blas:$libraries/lapack" \
        "$folder/usr/bin/python3" "$@"
    ;;
lowest)
    exec "$folder/bin/python" "$@"
    ;;
esac
