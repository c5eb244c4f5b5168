"""Tells whether a page is upside down or on its side."""

from collections.abc import Callable

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.images.cutting import ink_of
from ocrtrain.layout.cropping import line_image, straightened, tesseract_box
from ocrtrain.layout.page import Page, TextLine

# How well these line images can be read, from 0 to 1: a recogniser's mean confidence.
Legibility = Callable[[list[Pixels]], float]

# So many lines are read, and of each a piece that is so many times as wide as it is high.
_SAMPLES, _SAMPLE_WIDTH = 4, 12
# A few words say too little to turn a page by.
_LEAST_TOTAL_WIDTH = 12
# Lines that are read with this confidence are not tried the other way up.
_SURELY_UPRIGHT = 0.97
# The other way up must leave at most this share of the doubt.
_CLEARLY_BETTER = 0.75
# Chinese, Japanese and Korean characters fill at least this share of their line's height evenly.
_SQUARE_BODY = 0.72


def quarter_turns_of(page: Page, pixels: Pixels, legibility: Legibility) -> int:
    """Counterclockwise, to make the page upright. `page` is that of the `pixels` as they lie."""
    longest = sorted(page.lines, key=lambda line: -max(line.box.width, line.box.height))
    lines = longest[: 3 * _SAMPLES : 3] if len(longest) >= 3 * _SAMPLES else longest[:_SAMPLES]
    lines = [line for line in lines if line.angle == longest[0].angle]
    samples = [_sample(pixels, line, page.size) for line in lines]
    if sum(sample.shape[1] / len(sample) for sample in samples) < _LEAST_TOTAL_WIDTH:
        return 0
    turns = round(-lines[0].angle / 90) + 2 * _is_upside_down(samples, legibility)
    # Vertical writing is read when it is turned by one quarter, and so it stands upright as it is.
    if turns % 2 and np.median([_body_share(sample) for sample in samples]) > _SQUARE_BODY:
        turns -= 1
    return turns % 4


def _sample(pixels: Pixels, line: TextLine, page_size: tuple[int, int]) -> Pixels:
    crop = tesseract_box(line, line.box, page_size)
    view = straightened(line_image(pixels, line, crop), line, crop).pixels
    return np.ascontiguousarray(view[:, : _SAMPLE_WIDTH * len(view)])


def _is_upside_down(samples: list[Pixels], legibility: Legibility) -> bool:
    as_it_is = legibility(samples)
    if as_it_is >= _SURELY_UPRIGHT:
        return False
    turned = legibility([np.ascontiguousarray(sample[::-1, ::-1]) for sample in samples])
    return 1 - turned < _CLEARLY_BETTER * (1 - as_it_is)


def _body_share(sample: Pixels) -> float:
    """The share of the line's height that is thick with ink. For alphabets it is about half."""
    profile = ink_of(sample, np.array(np.median(sample), np.uint8)).sum(axis=1)
    thick = np.count_nonzero(profile > 0.4 * np.quantile(profile, 0.8))
    return int(thick) / max(1, int(np.count_nonzero(profile)))
