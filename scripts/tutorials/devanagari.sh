#!/bin/sh
# Trains a Hindi model from fonts. See docs/tutorials/devanagari.md.
. "$(dirname "$0")/common.sh"

set -- "Noto Sans Devanagari" "Noto Serif Devanagari" "Lohit Devanagari"
ocrtrain fonts --lang hin "$@"
ocrtrain render --lang hin --font "$@" --lines "${SAMPLES:-200}" --seed 1 \
    --preview sample.png --output eval

ocrtrain train --lang "$tessdata/hin.traineddata" --font "$@" \
    --max_iterations "${ITERATIONS:-15000}" --model_output hindi
ocrtrain eval --model hindi.traineddata --eval_listfile eval
read_back hindi eval
