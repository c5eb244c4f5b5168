#!/bin/sh
# Trains a model for the Adlam script from one font and 200 words. See docs/tutorials/adlam.md.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/common.sh"

# Stand-ins for a text of your own, and for words that training never sees.
python3 "$here/adlam_words.py" 1 200 >text.txt
python3 "$here/adlam_words.py" 2 "${SAMPLES:-1500}" >new.txt

set -- --font "Noto Sans Adlam Regular"
ocrtrain render --text new.txt "$@" --line_length 40 --preview sample.png --output eval
ocrtrain train --text text.txt "$@" --max_iterations "${ITERATIONS:-8000}" --model_output adlam
ocrtrain eval --model adlam.traineddata --eval_listfile eval
read_back adlam eval
