# Sourced by each tutorial. Its results go to the folder that is its argument, or to out/NAME.
# ITERATIONS and SAMPLES, if set, replace the numbers of lines that are trained on and rendered.
set -eu
folder=${1:-out/$(basename "$0" .sh)}
if [ -e "$folder" ]; then
    echo "$folder exists. Remove it, or name another folder as the argument." >&2
    exit 1
fi
mkdir -p "$folder"
cd "$folder"

# The folder of the official models.
tessdata=$(tesseract --list-langs | sed -n 's/.*"\(.*\)".*/\1/p')

# Prints the text of the first line in the folder $2, then what Tesseract reads with the model $1.
read_back() {
    cat "$2/0000001.gt.txt"
    tesseract "$2/0000001.png" stdout --tessdata-dir . -l "$1" --psm 7
}
