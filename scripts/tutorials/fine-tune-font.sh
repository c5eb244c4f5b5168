#!/bin/sh
# Adapts the official English model to one typeface. See docs/tutorials/fine-tune-font.md.
. "$(dirname "$0")/common.sh"

ocrtrain render --lang eng --font "STIXGeneral Italic" --lines "${SAMPLES:-800}" --output train.records
ocrtrain render --lang eng --font "STIXGeneral Italic" --lines "${SAMPLES:-200}" --seed 1 --output eval

ocrtrain train --continue_from "$tessdata/eng.traineddata" --train_listfile train.records \
    --max_iterations "${ITERATIONS:-1500}" --model_output italic
ocrtrain eval --model "$tessdata/eng.traineddata" --model italic.traineddata --eval_listfile eval
read_back italic eval
