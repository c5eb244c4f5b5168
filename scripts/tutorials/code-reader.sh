#!/bin/sh
# Trains a small reader of serial numbers, and runs it in tesseract.js.
# See docs/tutorials/code-reader.md.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/common.sh"

set -- --pattern '[A-Z]{2}-[0-9]{4}-[A-Z0-9]{6}' --font "DejaVu Sans Mono" --degradation photo
ocrtrain render "$@" --lines "${SAMPLES:-500}" --seed 1 --preview sample.png --output eval
ocrtrain train "$@" --net_spec tiny --int --max_iterations "${ITERATIONS:-20000}" \
    --eval_listfile eval --model_output serial
read_back serial eval

mkdir -p app
cp serial.traineddata "$here/read-code.mjs" app
cd app
# NODE_MODULES, if set, is a folder that has tesseract.js already.
if [ -n "${NODE_MODULES:-}" ]; then
    ln -s "$NODE_MODULES" node_modules
else
    npm install --silent --prefix . tesseract.js@7
fi
node read-code.mjs ../eval/0000001.png
