#!/bin/sh
# Teaches the official English model the sign ±. See docs/tutorials/add-character.md.
. "$(dirname "$0")/common.sh"

measurements() {
    for n in $(seq "$1" "$2"); do
        echo "Sample $n weighed $((n * 37 % 500)) ± $((n % 9 + 1)) g, within ±$((n * 7 % 40)) of the rest."
    done
}
measurements 1 300 >train.txt
measurements 301 350 >eval.txt
ocrtrain render --text train.txt --font DejaVu --lines "${SAMPLES:-300}" --output train.records
ocrtrain render --text eval.txt --font DejaVu --lines "${SAMPLES:-50}" --seed 1 --output eval

ocrtrain train --continue_from "$tessdata/eng.traineddata" --train_listfile train.records \
    --rehearse --rendered_share 0.7 --max_iterations "${ITERATIONS:-1500}" --model_output plusminus
ocrtrain eval --model "$tessdata/eng.traineddata" --model plusminus.traineddata --eval_listfile eval
read_back plusminus eval
