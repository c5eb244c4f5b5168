"""Tells whether a page is upside down or on its side."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.images.cutting import ink_of
from ocrtrain.layout.cropping import line_image, straightened, tesseract_box
from ocrtrain.layout.page import Page, TextLine

# How well these line images can be read, from 0 to 1: a recogniser's mean confidence.
Legibility = Callable[[list[Pixels]], float]

# The number of lines that are read, and the width of the piece that is read of each, in heights of
# the line.
_SAMPLES, _SAMPLE_WIDTH = 4, 12
# A few words say too little to turn a page by.
_LEAST_TOTAL_WIDTH = 12
# Lines that are read with this confidence are not tried the other way up.
_SURELY_UPRIGHT = 0.97
# A page counts as upside down only if turning it cuts the doubt, which is 1 less the confidence, to
# this share.
_CLEARLY_BETTER = 0.75
# Above the first confidence, lines are text that runs that way. Below the second, they are not.
_LEGIBLE, _ILLEGIBLE = 0.75, 0.5
# Chinese, Japanese and Korean characters fill at least this share of their line's height evenly.
_SQUARE_BODY = 0.8


class Orientation(NamedTuple):
    # Counterclockwise, to make the page upright.
    quarter_turns: int
    # The confidence with which the lines are read after that turn. It is 0 if there is too little
    # text to tell, and None if there are no lines.
    confidence: float | None
    # The lines that were read run down or up the page as it lies.
    runs_down: bool = False

    @property
    def is_legible(self) -> bool:
        return self.confidence is not None and self.confidence >= _LEGIBLE

    @property
    def is_illegible(self) -> bool:
        return self.confidence is not None and self.confidence < _ILLEGIBLE


def orientation_of(page: Page, pixels: Pixels, legibility: Legibility) -> Orientation:
    """`page` is that of the `pixels` as they lie."""
    lines = _usual_lines(page)
    views = [_view(pixels, line, page.size) for line in lines]
    samples = [view[:, -_SAMPLE_WIDTH * len(view) :].copy() for view in views]
    if sum(sample.shape[1] / len(sample) for sample in samples) < _LEAST_TOTAL_WIDTH:
        return Orientation(0, 0 if lines else None)
    turns, confidence = round(-lines[0].angle / 90), legibility(samples)
    if confidence < _SURELY_UPRIGHT:
        turned = legibility([sample[::-1, ::-1].copy() for sample in samples])
        if 1 - turned < _CLEARLY_BETTER * (1 - confidence):
            turns, confidence = turns + 2, turned
    # A vertical script is also read after a quarter turn, although its page is upright. Its square
    # characters tell it from an alphabet on a page that lies on its side.
    if turns % 2 and np.median([_body_share(view) for view in views]) > _SQUARE_BODY:
        turns -= 1
    return Orientation(turns % 4, confidence, runs_down=lines[0].angle != 0)


def _usual_lines(page: Page) -> list[TextLine]:
    """A few lines to read, spread over the longer half. The longest is often a scanner's label."""
    longer = sorted(page.lines, key=_length, reverse=True)[: max(_SAMPLES, len(page.lines) // 2)]
    count = min(_SAMPLES, len(longer))
    lines = [longer[(2 * number + 1) * len(longer) // (2 * count)] for number in range(count)]
    return [line for line in lines if line.angle == lines[len(lines) // 2].angle]


def _length(line: TextLine) -> int:
    """The line's length in pixels, without its wide gaps."""
    return sum(max(box.width, box.height) for box in line.word_groups)


def _view(pixels: Pixels, line: TextLine, page_size: tuple[int, int]) -> Pixels:
    crop = tesseract_box(line, line.box, page_size)
    return straightened(line_image(pixels, line, crop), line, crop).pixels


def _body_share(view: Pixels) -> float:
    """The share of the line's height that is thick with ink. For alphabets it is about half."""
    profile = ink_of(view, np.array(np.median(view), np.uint8)).sum(axis=1)
    thick = np.count_nonzero(profile > 0.4 * np.quantile(profile, 0.8))
    return int(thick) / max(1, int(np.count_nonzero(profile)))
