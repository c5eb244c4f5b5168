"""Rendered pages that know where their lines are."""

import random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocrtrain.layout.page import Box
from ocrtrain.rendering.fonts import fonts_named, installed_fonts
from ocrtrain.scans.pages import Scan
from ocrtrain.segmenting.finder import line_finder
from ocrtrain.segmenting.segment import segment
from tests.support import SERIF, font, program

LATIN = (  # noqa: SIM905
    "the of and a to in is that it was for on by with at from printing paper quietly judged "
    "binder leaves gathered morning shop ink press type page people young old bright long height"
).split()
ARABIC = "في من على كتاب المدينة الصباح كان الذي بين يقول العلم تاريخ جديد الناس شيء قبل".split()  # noqa: SIM905
CHINESE = "天地玄黄宇宙洪荒日月盈辰宿列张寒来暑往秋收冬藏余成岁律调阳云腾致雨露结为霜一二三川小人之"


def installed(name):
    return fonts_named(font(name), installed_fonts())[0].path


class Sheet:
    """`boxes` and `texts` are those of its lines, in the order in which they were printed."""

    def __init__(self, width=900, height=600, face=SERIF, words=LATIN, seed=0):
        self.image = Image.new("L", (width, height), 235)
        self.draw = ImageDraw.Draw(self.image)
        self.face, self.words, self.chance = face, words, random.Random(seed)
        self.boxes, self.texts = [], []

    def line(self, y, *pieces, size=22, grey=20):
        """Each piece is an x and a text. `y` is the baseline."""
        face = ImageFont.truetype(self.face, size)
        for x, text in pieces:
            self.draw.text((x, y), text, grey, face, anchor="ls")
        boxes = [self.draw.textbbox((x, y), text, face, anchor="ls") for x, text in pieces]
        self.boxes.append(Box.union(Box(*map(round, box)) for box in boxes))
        self.texts.append(" ".join(text for _, text in pieces))

    def column(self, left, right, y, rows, size=22, pitch=30, justified=True):
        length = ImageFont.truetype(self.face, size).getlength
        for row in range(rows):
            words = []
            for word in self.chance.choices(self.words, k=60):
                if length(" ".join([*words, word])) <= right - left:
                    words.append(word)
                elif not justified:
                    break
            space = (right - left - sum(map(length, words))) / max(1, len(words) - 1)
            steps = [length(word) + (space if justified else length(" ")) for word in words]
            starts = left + np.cumsum([0, *steps[:-1]])
            self.line(y + row * pitch, *zip(starts, words, strict=True), size=size)

    def vertical_lines(self, right, top, count, length, size=28, pitch=44):
        face = ImageFont.truetype(self.face, size)
        for x in range(right - size, right - size - count * pitch, -pitch):
            text = self.chance.choices(CHINESE, k=length)
            for number, character in enumerate(text):
                self.draw.text(
                    (x, top + number * (size + 1) + 0.88 * size), character, 20, face, "ls"
                )
            rows, columns = np.nonzero(self.pixels[:, x : x + size] < 128)
            self.boxes.append(Box.around(np.column_stack([x + columns, rows])))
            self.texts.append("".join(text))

    @property
    def pixels(self):
        return np.asarray(self.image)


def segmented(pixels, legibility=None, **options):
    program("tesseract")
    with line_finder(**options) as finder:
        return segment(finder, Scan(np.ascontiguousarray(pixels), 200), "page", legibility)


def assert_lines_are(page, boxes, tolerance=5):
    """The same lines in the same order."""
    found = [line.box for line in page.lines]
    assert len(found) == len(boxes), found
    for box, true in zip(found, boxes, strict=True):
        assert np.abs(np.subtract(box, true)).max() <= tolerance, (box, true)
