#!/bin/sh
# install.sh PLATFORM FOLDER: puts that platform's Python and our dependencies into FOLDER.
# python.sh calls this when it is needed.
set -eu
platform=$1 folder=$2
project=$(dirname "$0")/../../pyproject.toml
export PIP_DISABLE_PIP_VERSION_CHECK=1

conda_python() {
    micromamba create --yes --quiet --platform "$1" --root-prefix "$folder/../conda" \
        --prefix "$folder" --channel conda-forge python=3.12
}

# Arguments go to pip. Compiled files are left to the Python that will read them.
wheels() {
    python3 -m pip install --quiet --no-compile --only-binary :all: \
        --requirement "$folder/../$platform.requirements" pytest hypothesis "$@"
}

debian() {
    apt-get -qq -o Dir::Etc::SourceList="$folder/apt/list" -o Dir::Etc::SourceParts=- \
        -o Dir::State="$folder/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt" \
        -o APT::Architecture=s390x -o APT::Architectures=s390x "$@"
}

mkdir -p "$(dirname "$folder")"
python3 -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
    <"$project" >"$folder.requirements"

case $platform in
windows)
    [ -e "$folder/python.exe" ] || conda_python win-64
    rm -rf "$folder/lib" # Made for Linux, and Wine would take it for Lib.
    # pip reads markers for the machine that it runs on, so Windows' own packages are named.
    wheels --platform win_amd64 --python-version 3.12 --upgrade \
        --target "$folder/Lib/site-packages" colorama tzdata
    rm -f "$folder/DLLs/_wmi.pyd" # It crashes Wine 8, and Python does without it.
    # Wine 8 lacks this too, and without it shutil copies by reading and writing.
    echo 'import _winapi; del _winapi.CopyFile2' >"$folder/Lib/site-packages/wine.pth"
    cp /usr/x86_64-w64-mingw32/lib/zlib1.dll "$folder"
    WINEPREFIX=$(dirname "$folder")/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' \
        winecfg -v win10
    ;;
arm)
    [ -e "$folder/bin/python3.12" ] || conda_python linux-aarch64
    wheels --platform manylinux2014_aarch64 --platform manylinux_2_28_aarch64 \
        --python-version 3.12 --upgrade --target "$folder/lib/python3.12/site-packages"
    ;;
s390x)
    # PyPI has no numpy or Pillow for it. So Debian 12's are unpacked, though older than we ask for.
    mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial"
    keys=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "deb [signed-by=$keys] ${DEBIAN_MIRROR:-http://deb.debian.org/debian} bookworm main" \
        >"$folder/apt/list"
    debian update
    debian install --download-only --no-install-recommends python3 python3-numpy python3-pil
    for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
    # The loader is named by an absolute link, which would lead out of the folder.
    ln -sf s390x-linux-gnu/ld64.so.1 "$folder/lib/ld64.so.1"
    python3 -m pip install --quiet --no-compile --only-binary :all: --upgrade \
        --platform manylinux2014_s390x --python-version 3.11 \
        --target "$folder/usr/lib/python3/dist-packages" \
        click filelock fonttools platformdirs rapidfuzz regex threadpoolctl tqdm
    # Nor is there a uharfbuzz. Training imports it, and only rendering calls it.
    : >"$folder/usr/lib/python3/dist-packages/uharfbuzz.py"
    # Nor an isal, whose functions are zlib's.
    echo 'import sys, zlib as isal_zlib; sys.modules["isal.isal_zlib"] = isal_zlib' \
        >"$folder/usr/lib/python3/dist-packages/isal.py"
    ;;
lowest)
    python3.11 -m venv "$folder"
    sed 's/>=/==/' "$folder.requirements" >"$folder/lowest.txt"
    "$folder/bin/python" -m pip install --quiet --no-compile --requirement "$folder/lowest.txt" \
        pytest hypothesis playwright
    ;;
*)
    echo "Name a platform: windows, arm, s390x or lowest." >&2
    exit 2
    ;;
esac
