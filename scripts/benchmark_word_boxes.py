"""How well the word boxes of `ocrtrain read --format alto` fit the ink, on rendered pages.

    python scripts/benchmark_word_boxes.py FOLDER [SEED]

It needs the DejaVu, Liberation and Noto fonts. Every true word counts, also one that was not found.
"""

import random
import sys
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import ocrtrain
from ocrtrain.layout.page import Box
from ocrtrain.rendering.fonts import fonts_named, installed_fonts

LEAST_OVERLAP = 0.8
PROSE = """When the ferry was late, as it often was in March, I waited at a small inn by the quay.
The landlord (a quiet man of 60) kept his accounts in a green book; "nobody pays," he said, "but
everybody is written down." We talked of tides, of taxes, and of a war that neither of us had seen.
Was it 1871 or 1872? He could not say. A girl brought in soup, bread and a jug of cider: it cost me
4 shillings, which I thought very fair. Outside, the well-worn steps ran down to the grey water."""


class Setting(NamedTuple):
    font: str
    # In pixels. Ten points at 300 dpi are 42.
    size: int
    degrees: float
    # The standard deviation of the noise, in grey levels.
    noise: float


SETTINGS = [
    Setting("Liberation Serif Regular", 42, 0, 0),
    Setting("Liberation Serif Regular", 28, 0.7, 10),
    Setting("Liberation Serif Italic", 42, -0.5, 10),
    Setting("Liberation Sans Regular", 36, -1.2, 15),
    Setting("Liberation Mono Regular", 34, 0.3, 10),
    Setting("DejaVu Serif Book", 22, -0.4, 8),
    Setting("DejaVu Sans Bold", 48, 1.5, 15),
    Setting("Noto Serif Regular", 32, -2, 12),
]


def printed_page(setting: Setting, rows: int, seed: int) -> tuple[Image.Image, list[Box]]:
    """The page, and the box around each word's ink after the page has been turned."""
    face = fonts_named(setting.font, installed_fonts())[0]
    font, size = ImageFont.truetype(face.path, setting.size), setting.size
    ink = Image.new("L", (34 * size, round((1.35 * rows + 5) * size)))
    # Each pixel of ink has the number of its word here, from 1.
    owners, count = Image.new("I", ink.size), 0
    chance, words = random.Random(seed), PROSE.split()
    for row in range(rows):
        x, y = 2.0 * size, round((3 + 1.35 * row) * size)
        space, start = font.getlength(" ") * chance.uniform(0.9, 1.6), chance.randrange(len(words))
        for word in words[start:] + words:
            if x + font.getlength(word) > 32 * size:
                break
            count += 1
            left, top, right, bottom = map(int, font.getbbox(word, anchor="ls"))
            alone = Image.new("L", (right - left, bottom - top))
            ImageDraw.Draw(alone).text((-left, -top), word, 255, font, "ls")
            corner = round(x) + left, y + top
            ink.paste(255, corner, alone)
            owners.paste(count, corner, alone.point(lambda coverage: 255 * (coverage > 0)))
            x += font.getlength(word) + space
    ink = ink.rotate(setting.degrees, Image.Resampling.BICUBIC)
    ys, xs = np.nonzero(np.asarray(ink) > 127)
    points, owner = np.column_stack([xs, ys]), np.asarray(owners.rotate(setting.degrees))[ys, xs]
    inks = (points[owner == number] for number in range(1, count + 1))
    boxes = [Box.around(np.concatenate([own, own + 1])) for own in inks]
    grey = 230 - 0.8 * np.asarray(ink.filter(ImageFilter.GaussianBlur(size / 70)))
    grey += np.random.default_rng(seed).normal(0, setting.noise, grey.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8)), boxes


def word_boxes(alto: Path) -> list[Box]:
    boxes = []
    for word in ElementTree.parse(alto).iterfind(".//{*}String"):
        x, y, width, height = (int(word.attrib[key]) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
        boxes.append(Box(x, y, x + width, y + height))
    return boxes


def overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    shared = first.shared_area(second)
    return shared / (first.width * first.height + second.width * second.height - shared)


def measure(folder: Path, settings: list[Setting], rows: int, seed: int) -> list[list[float]]:
    """For each page and each of its true words, the best overlap of a word box with it."""
    (folder / "pages").mkdir(parents=True, exist_ok=True)
    truths = []
    for number, setting in enumerate(settings):
        page, boxes = printed_page(setting, rows, seed * len(settings) + number)
        page.save(folder / f"pages/{number:02}.tif")
        truths.append(boxes)
    written = ocrtrain.read(folder / "pages", folder / "book", format=["alto"]).outputs["alto"]
    return [
        [max((overlap(true, box) for box in found), default=0) for true in truth]
        for truth, found in zip(truths, map(word_boxes, sorted(written.glob("*.xml"))), strict=True)
    ]


def main(folder: str, seed: str = "0") -> None:
    pages = measure(Path(folder), SETTINGS, rows=16, seed=int(seed))
    names = [f"{font}, {size} px, {turn}°, noise {noise}" for font, size, turn, noise in SETTINGS]
    for name, overlaps in [*zip(names, pages, strict=True), ("All", np.concatenate(pages))]:
        share = np.mean(np.array(overlaps) >= LEAST_OVERLAP)
        print(f"{name:55} {len(overlaps):5} words {share:7.1%}, median {np.median(overlaps):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
