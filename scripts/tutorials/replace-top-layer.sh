#!/bin/sh
# Puts a new top on the official English model, for German. See docs/tutorials/replace-top-layer.md.
. "$(dirname "$0")/common.sh"

ocrtrain info "$tessdata/eng.traineddata"
ocrtrain render --lang deu --font DejaVu --lines "${SAMPLES:-200}" --seed 1 --output eval

ocrtrain train --continue_from "$tessdata/eng.traineddata" \
    --append_index 5 --net_spec '[Lfx192 O1c1]' --lang deu --font DejaVu \
    --max_iterations "${ITERATIONS:-3000}" --model_output german
ocrtrain eval --model german.traineddata --eval_listfile eval
read_back german eval
