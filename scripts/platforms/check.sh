#!/bin/sh
# check.sh PLATFORM...: checks ocrtrain on windows, arm, s390x or lowest. See docs/platforms.md.
set -eu
cd "$(dirname "$0")/../.."
there() { scripts/platforms/python.sh "$platform" "$@"; }

kernels() {
    there -m pytest -q tests/compiled/test_matmul.py tests/compiled/test_fixed_point.py \
        tests/training/optim/test_muon.py tests/engines/test_cpu.py \
        -k "matmul or fixed_point or muon or kernels_equal or rounded_products or ctc"
}

exchange() {
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    text="Big and little ends, 1726"
    model=$(tesseract --list-langs | sed -n 's/.*"\(.*\)".*/\1/p')eng.traineddata
    echo "$text" >"$work/text"
    python3 -m ocrtrain render --text "$work/text" --font DejaVu --clean --output "$work/lines"
    python3 scripts/platforms/exchange.py write "$work/here" "$model" "$work/lines/0000001.png"
    there scripts/platforms/exchange.py read "$work/here"
    there scripts/platforms/exchange.py write "$work/there" "$model" "$work/lines/0000001.png"
    python3 scripts/platforms/exchange.py read "$work/there"
    for name in float int; do
        tesseract "$work/there/line.png" stdout --tessdata-dir "$work/there" -l $name --psm 7 |
            grep -F "$text"
    done
}

for platform in "$@"; do
    case $platform in
    windows)
        there -m pytest -q tests/runtime tests/cli/test_wildcards.py \
            tests/formats/test_released.py tests/stock_tools/test_replacing.py \
            tests/book/test_folder.py tests/scans/test_pages.py tests/data/test_exports.py \
            tests/data/test_label_tables.py \
            tests/engines/test_cpu.py::test_kernels_equal_the_reference
        there scripts/platforms/journey.py 3000
        python3 scripts/platforms/correct.py scripts/platforms/python.sh windows
        ;;
    arm)
        kernels
        # LLVM takes the emulator for a processor without dot products, unless it is told.
        (export NUMBA_CPU_NAME=neoverse-n1 && kernels)
        ;;
    s390x) exchange ;;
    *) there -m pytest -q ;;
    esac
done
