"""Whether the printer's own errors survive `adapt` and the language model.

    python scripts/benchmark_misprints.py FOLDER

It prints a book that repeats a few sentences, so that the language model is very sure of them. One
word in thirty gets a wrong letter, where possible a look-alike, or a wrong digit.
"""

import random
import string
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from benchmark_word_boxes import PROSE
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import ocrtrain
from ocrtrain.rendering.fonts import fonts_named, installed_fonts

PAGES, ROWS, WORDS_IN_ROW, TYPE_SIZE = 12, 28, 10, 30
MISPRINTED_SHARE, MISPRINTED_NUMBERS = 1 / 30, 1 / 5
LOOK_ALIKES = dict(zip("nuecobhitf", "unceehblft", strict=True))


class Word(NamedTuple):
    printed: str
    is_misprint: bool


def typeset(word: str, chance: random.Random) -> Word:
    digits = [at for at, character in enumerate(word) if character.isdigit()]
    places = digits or [at for at, character in enumerate(word) if character.islower()]
    if not places or chance.random() > (MISPRINTED_NUMBERS if digits else MISPRINTED_SHARE):
        return Word(word, is_misprint=False)
    at, choices = chance.choice(places), string.digits if digits else string.ascii_lowercase
    wrong = LOOK_ALIKES.get(word[at]) or chance.choice(choices.replace(word[at], ""))
    return Word(word[:at] + wrong + word[at + 1 :], is_misprint=True)


def page_of(rows: list[list[Word]], seed: int) -> Image.Image:
    face = fonts_named("Liberation Serif Regular", installed_fonts())[0]
    font = ImageFont.truetype(face.path, TYPE_SIZE)
    ink = Image.new("L", (34 * TYPE_SIZE, round((1.35 * ROWS + 5) * TYPE_SIZE)))
    for number, row in enumerate(rows):
        corner = 2 * TYPE_SIZE, (2 + 1.35 * number) * TYPE_SIZE
        ImageDraw.Draw(ink).text(corner, " ".join(word.printed for word in row), 255, font)
    grey = 230 - 0.8 * np.asarray(ink.filter(ImageFilter.GaussianBlur(0.8)))
    grey += np.random.default_rng(seed).normal(0, 12, grey.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def tell(title: str, pages: list[list[list[Word]]], readings: list[str]) -> None:
    kept = [
        word.printed in reading.split()
        for rows, reading in zip(pages, readings, strict=True)
        for row in rows
        for word in row
        if word.is_misprint
    ]
    print(f"{title}: {sum(kept)} of {len(kept)} misprints are as printed ({np.mean(kept):.1%})")


def main(name: str) -> None:
    chance, words, folder = random.Random(0), PROSE.split(), Path(name)
    starts = [[chance.randrange(len(words)) for _ in range(ROWS)] for _ in range(PAGES)]
    pages = [
        [[typeset(word, chance) for word in (2 * words)[at : at + WORDS_IN_ROW]] for at in page]
        for page in starts
    ]
    (folder / "pages").mkdir(parents=True)
    scans = [folder / f"pages/{number:02}.png" for number in range(PAGES)]
    for number, (rows, scan) in enumerate(zip(pages, scans, strict=True)):
        page_of(rows, number).save(scan)
    result = ocrtrain.adapt(scans, model_output=folder / "book", format=["txt"])
    tell("ocrtrain", pages, result.outputs["txt"].read_text("utf-8").split("\f")[:-1])
    flags = "stdout", "--tessdata-dir", folder, "-l", "book"
    texts = [subprocess.check_output(["tesseract", scan, *flags], text=True) for scan in scans]
    tell("tesseract", pages, texts)


if __name__ == "__main__":
    main(*sys.argv[1:])
