#!/bin/sh
# Trains an Arabic model from fonts. See docs/tutorials/arabic.md.
. "$(dirname "$0")/common.sh"

# The Noto fonts have no brackets or Latin digits, so those come from DejaVu Sans.
set -- "Noto Naskh Arabic" "Noto Sans Arabic" "DejaVu Sans Book"
ocrtrain fonts --lang ara "$@"
ocrtrain render --lang ara --font "$@" --lines "${SAMPLES:-200}" --seed 1 \
    --preview sample.png --output eval

ocrtrain train --lang ara --font "$@" --max_iterations "${ITERATIONS:-15000}" --model_output arabic
ocrtrain eval --model arabic.traineddata --eval_listfile eval --report eval.html
read_back arabic eval
