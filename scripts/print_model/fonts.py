"""The fonts of the rendered lines, and the word lists that wordfreq lacks.

They are unpacked into one folder, and nothing is installed. That takes Debian, and npm.
"""

import subprocess
import tarfile
import tempfile
from pathlib import Path

from ocrtrain.rendering.fonts import Font, fonts_in_file

_DEBIAN = """
    fonts-adf-baskervald fonts-blankenburg fonts-cardo fonts-cmu fonts-courier-prime
    fonts-dejavu-core fonts-ebgaramond fonts-elstob fonts-freefont-otf fonts-gamaliel
    fonts-gfs-baskerville fonts-gfs-complutum fonts-gfs-didot fonts-gfs-didot-classic
    fonts-gfs-gazis fonts-gfs-porson fonts-gfs-solomos fonts-gnutypewriter fonts-gotico-antiqua
    fonts-goudybookletter fonts-junicode fonts-liberation2 fonts-lindenhill fonts-linuxlibertine
    fonts-oldstandard fonts-texgyre fonts-tlwg-typewriter-ttf fonts-tlwg-typist-ttf
    fonts-urw-base35 texlive-fonts-extra
    tesseract-ocr-cym tesseract-ocr-deu tesseract-ocr-est tesseract-ocr-fao tesseract-ocr-gle
    tesseract-ocr-grc tesseract-ocr-lat tesseract-ocr-mlt tesseract-ocr-sqi
""".split()  # noqa: SIM905
_GOOGLE = """
    alfa-slab-one besley bodoni-moda cutive-mono grenze-gotisch
    im-fell-dw-pica im-fell-english im-fell-french-canon im-fell-great-primer
    libre-baskerville libre-bodoni libre-caslon-text manufacturing-consent noto-sans-symbols-2
    oswald pirata-one playfair-display sorts-mill-goudy special-elite texturina unifrakturcook
    unifrakturmaguntia
""".split()  # noqa: SIM905

# Patterns of file names. Fonts that draw another letter than the one asked for are left out:
# one of Sweynheim and Pannartz has only the long s, and Missaali has numerals for digits.
FRAKTUR = "Unifraktur* yfrak* yswab*"
OTHER_BLACK_LETTER = (
    "Blankenburg* Gamaliel* ygoth* ManufacturingConsent* GrenzeGotisch_[345]* Jessen* QTFraktur* "
    "QTCloisteredMonk* QTHeidelbergType* QTLinoscroll* PirataOne* Texturina_500Medium.*"
)
GOTICO_ANTIQUA = "Fust* Parix* Rusch* Soufflet* Spira* *Subiaco* Zainer*96G*"
OLD_ROMAN = (
    "IMFell* EBGaramond*-Regular.otf EBGaramond*-Italic.otf Cardo* Junicode*-Regular.otf "
    "Junicode*-Italic.otf ElstobD-Regular.otf ElstobD-Italic.otf SortsMill* GoudyBook* LindenHill* "
    "LibreCaslon* BaskervaldADFStd.otf BaskervaldADFStd-Italic.otf"
)
MODERN_SERIF = (
    "LiberationSerif* NimbusRoman* C059* P052* URWBookman-Light* OldStandard* cmunrm* cmunti* "
    "cmunbx* FreeSerif* LinLibertine_R.* LinLibertine_RI.* LinLibertine_RB.* GFSDidot.* "
    "LibreBodoni_[47]* BodoniModa_5* LibreBaskerville* PlayfairDisplay_[47]* Besley_[47]* "
    "DejaVuSerif* texgyretermes-regular* texgyreschola-* QTBodini.* QTBasker.* AlfaSlab*"
)
SANS_SERIF = "LiberationSans* NimbusSans* URWGothic-Book.* DejaVuSans.* DejaVuSans-Bold.* Oswald_4*"
TYPEWRITER = (
    "GNUTypewriter* SpecialElite* CutiveMono* Courier?Prime.* FreeMono.* "
    "FreeMonoBold.* cmuntt* NimbusMonoPS-Regular* NimbusMonoPS-Bold.* TlwgTypist.* "
    "TlwgTypewriter.* LiberationMono-Regular*"
)
GREEK = "GFS* OldStandard-Italic* OldStandard-Regular* EBGaramond12-Regular.otf Cardo1*"
ORNAMENTS = "NotoSansSymbols2* D050000L*"


def fetch_fonts(folder: Path) -> None:
    for package in (*_DEBIAN, *_GOOGLE):
        if (target := folder / package).exists():
            continue
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            unpacked = Path(scratch, "unpacked")
            if package in _DEBIAN:
                subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
                subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), unpacked], check=True)
            else:
                subprocess.run(
                    ["npm", "pack", f"@expo-google-fonts/{package}"], cwd=scratch, check=True
                )
                with tarfile.open(*Path(scratch).glob("*.tgz")) as archive:
                    archive.extractall(unpacked, filter="data")
            unpacked.rename(target)


def font_files(folder: Path, patterns: str) -> list[Path]:
    """Of the many fonts of TeX Live, only two families are looked at."""
    files = sorted(
        file
        for file in folder.rglob("*.[ot]tf")
        if "texlive" not in file.parts or file.parent.name in ("yfonts-otf", "qualitype")
    )
    return [file for file in files if any(map(file.match, patterns.split()))]


def fonts_of(folder: Path, patterns: str) -> list[Font]:
    return [font for file in font_files(folder, patterns) for font in fonts_in_file(file)[:1]]
