#!/bin/sh
# Trains an English model from two font families. See docs/tutorials/from-scratch.md.
. "$(dirname "$0")/common.sh"

ocrtrain render --lang eng --font "DejaVu Sans" "DejaVu Serif" \
    --lines "${SAMPLES:-5000}" --output train.records
ocrtrain render --lang eng --font "DejaVu Sans" "DejaVu Serif" \
    --lines "${SAMPLES:-200}" --seed 1 --output eval
ocrtrain check train.records --eval_listfile eval

ocrtrain train --train_listfile train.records --eval_listfile eval \
    --max_iterations "${ITERATIONS:-8000}" --model_output mymodel
ocrtrain eval --model mymodel.traineddata --eval_listfile eval
read_back mymodel eval
