#!/bin/sh
# Makes the weights that new networks begin with, in about half an hour on two cores:
#
#     scripts/head_start.sh WORK_FOLDER
#
# It needs Debian, with the fonts that .ci/run installs. Other fonts and the word lists of the
# official models are unpacked in WORK_FOLDER, and nothing is installed. No scan is used.
set -eu
results="$(cd "$(dirname "$0")/.." && pwd)/ocrtrain/training/setup/head_starts"
mkdir -p "$1/fonts"
cd "$1"
export XDG_DATA_HOME="$PWD"

for package in \
    fonts-blankenburg fonts-breip fonts-bwht fonts-cardo fonts-cmu fonts-dancingscript \
    fonts-dkg-handwriting fonts-ebgaramond fonts-ecolier-court fonts-gamaliel fonts-gfs-didot \
    fonts-gfs-porson fonts-gnutypewriter fonts-gotico-antiqua fonts-goudybookletter fonts-havana \
    fonts-hosny-amiri fonts-joscelyn fonts-kaushanscript fonts-kristi fonts-levien-typoscript \
    fonts-lindenhill fonts-oldstandard fonts-rufscript fonts-sil-annapurna fonts-sil-ezra \
    fonts-urw-base35 tesseract-ocr-ara tesseract-ocr-deu tesseract-ocr-ell tesseract-ocr-eng \
    tesseract-ocr-fra tesseract-ocr-frk tesseract-ocr-heb tesseract-ocr-hin tesseract-ocr-rus
do
    [ -d "fonts/$package" ] || { apt-get download -qq "$package" 2>>apt.log && dpkg -x "$package"_*.deb "fonts/$package"; }
done
# Of these 500 MB only a few families are wanted. The others would match the names below.
[ -d fonts/tex ] || {
    apt-get download -qq texlive-fonts-extra 2>>apt.log && mkdir fonts/tex
    dpkg --fsys-tarfile texlive-fonts-extra_*.deb | tar x -C fonts/tex --wildcards \
        '*/yfonts-otf/*.otf' '*/qualitype/*.otf' '*/imfellenglish/*.otf'
}
tex() { for name; do find fonts/tex -name "$name.otf"; done; }

seed=0
lines() {
    name=$1 language=$2 count=$3
    shift 3
    seed=$((seed + 1))
    [ -f "$name.records" ] || ocrtrain render --lang "$(find fonts -name "$language.traineddata")" \
        --lines "$count" --line_length 50 --seed "$seed" --output "$name.records" \
        --preview "$name.png" "$@"
}
with_print_fonts() {
    "$@" --font Liberation DejaVu "Noto Serif" "Noto Sans" C059 P052 Nimbus URW Cardo \
        "EB Garamond" "CMU Serif" "CMU Typewriter Text" "CMU Concrete" "Old Standard TT" \
        "GFS Didot" GNUTypewriter "Goudy Bookletter 1911" "Linden Hill"
}

with_print_fonts lines english eng 7000
with_print_fonts lines french fra 2500
with_print_fonts lines german deu 1500
with_print_fonts lines photos eng 2000 --degradation photo
lines gothic frk 3000 --font Blankenburg_UNZ1A Gamaliel "Old Standard TT Bold"
lines early frk 2500 --font fonts/fonts-gotico-antiqua "EB Garamond"
lines hands fra 6000 --font Breip "Because We" "Dancing Script" DkgHandwriting Ecolier_court \
    Havana Joscelyn "Kaushan Script" Kristi TypoScript Rufscript Z003
lines russian rus 1500 --font Liberation "CMU Serif" "Old Standard TT" "Noto Serif"
lines greek ell 1500 --font Liberation "GFS Didot" "GFS Porson" "Old Standard TT"
lines arabic ara 2000 --font Amiri "Noto Naskh Arabic" "Noto Sans Arabic" "DejaVu Sans"
lines hebrew heb 1000 --font "Ezra SIL" "Noto Serif Hebrew" "Noto Sans Hebrew" Liberation
lines hindi hin 2000 --font "Annapurna SIL" "Lohit Devanagari" "Noto Serif Devanagari" "Noto Serif"
lines fraktur frk 5500 --font $(tex yfrak yswab)
lines black deu 1500 --font $(tex QTFraktur QTHeidelbergType QTCloisteredMonk QTLinoscroll)
lines roman eng 2000 --font $(tex 'IMFeEN[ri]*' QTBodini 'QTBodini-*' QTCaslan 'QTCaslan-*' 'QTBasker*')
lines long_s frk 2500 --font "Old Standard TT" "CMU Serif" Cardo "Liberation Serif" "Noto Serif" $(tex 'IMFeEN[ri]*')
lines scripts eng 3000 --font $(tex QTHandwriting QTBoulevard QTCoronation QTFlorencia QTLinostroke \
    QTSlogantype QTMerryScript QTChanceryType)

ls ./*.records >all.list
ocrtrain train --train_listfile all.list --random_start --max_iterations 160000 --model_output all
ocrtrain export all.traineddata --int --output "$results/default.traineddata"

# The tiny network is for codes, and has no room for more than that. It builds on the default's start.
codes() {
    with_print_fonts ocrtrain train --net_spec tiny --degradation photo --batch_size 8 \
        --pattern '([A-Z0-9]{1,7}[-/.:<# ]){1,3}[A-Z0-9]{1,6}' --pattern '([A-Z0-9]{3,9} ?){2}' \
        --pattern '[A-Za-z0-9]{9,18}' --max_iterations 120000 --eval_interval 20000 "$@"
}
rm -f "$results/tiny.traineddata" "$results/for_photos/tiny.traineddata"
codes --model_output codes
ocrtrain export codes.traineddata --int --output "$results/tiny.traineddata"

# With --int the network takes its form for photos, and builds on the start that was just made.
codes --int --model_output codes_in_colour
ocrtrain export codes_in_colour.traineddata --int --output "$results/for_photos/tiny.traineddata"
