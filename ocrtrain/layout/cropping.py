"""Cuts a line out of its page, and straightens it for a network.

crop = tesseract_box(line, line.box, page.size)
image = line_image(pixels, line, crop)      # what the line folder stores
view = straightened(image, line, crop)      # what a network reads best
"""

import itertools
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.images.cutting import PADDING
from ocrtrain.images.loading import to_grey
from ocrtrain.layout.page import Box, Points, TextLine

# In heights of the type. Wider gaps are narrowed to this.
_WIDEST_GAP = 0.7


class Straightened(NamedTuple):
    pixels: Pixels
    # The page's x at the left edge of each column, and at the right edge of the last one.
    # For a vertical line it is the page's y.
    positions: Floats

    def on_page(self, column: float) -> float:
        return float(np.interp(column, np.arange(len(self.positions)), self.positions))


def tesseract_box(line: TextLine, ink: Box, page_size: tuple[int, int]) -> Box:
    """What `tesseract` shows its network of `ink`, which is the line's box or a part of it.

    The box grows to the height of the type, so that a word without ascenders is not blown up.
    """
    top, bottom = ink.top, ink.bottom
    if not _quarter_turns(line) and len(line.baseline):
        baseline = float(np.interp((ink.left + ink.right) / 2, *line.baseline.T))
        top = min(top, round(baseline - line.ascent))
        bottom = max(bottom, round(baseline + line.descent))
    width, height = page_size
    return Box(
        left=max(0, ink.left - PADDING),
        top=max(0, top - PADDING),
        right=min(width, ink.right + PADDING),
        bottom=min(height, bottom + PADDING),
    )


def line_image(page: Pixels, line: TextLine, crop: Box) -> Pixels:
    """A vertical line is turned so that it starts on the left, as a `*_vert` model expects."""
    pixels = page[crop.top : crop.bottom, crop.left : crop.right]
    return np.ascontiguousarray(np.rot90(pixels, _quarter_turns(line)))


def straightened(image: Pixels, line: TextLine, crop: Box) -> Straightened:
    """The `line_image` in grey, with a level baseline, and as high as its type and not its skew.

    A line whose baseline or type size is not known stays as it is.
    """
    grey, turns = to_grey(image), _quarter_turns(line)
    columns = np.arange(grey.shape[1] + 1.0)
    if len(line.baseline) > 1 and line.ascent > 0:
        baseline = _in_image(line.baseline, crop, turns)
        grey = _levelled(grey, baseline, round(line.ascent), round(line.descent))
        kept = _without_wide_gaps(line, crop, grey.shape[1])
        grey, columns = grey[:, kept], np.append(kept, kept[-1] + 1.0)
    start, sign = {0: (crop.left, 1), 1: (crop.top, 1), -1: (crop.bottom, -1)}[turns]
    return Straightened(grey, start + sign * columns)


def _quarter_turns(line: TextLine) -> int:
    """Counterclockwise, to make a vertical line run from the left."""
    return 0 if abs(line.angle) <= 45 else 1 if line.angle < 0 else -1


def _in_image(points: Points, crop: Box, turns: int) -> Points:
    x, y = (points - (crop.left, crop.top)).T
    return np.column_stack({0: (x, y), 1: (y, crop.width - x), -1: (crop.height - y, x)}[turns])


def _without_wide_gaps(line: TextLine, crop: Box, width: int) -> Integers:
    """The columns to keep. A network loses its way in a wide gap, or reads the specks in it."""
    keep = np.full(width, not line.word_groups)
    margin = max(PADDING, round(_WIDEST_GAP / 2 * (line.ascent + line.descent)))
    for group in line.word_groups:
        x = _in_image(group.corners(), crop, _quarter_turns(line))[:, 0].astype(int)
        keep[max(0, x.min() - margin) : max(0, x.max() + margin)] = True
    return np.flatnonzero(keep | (not keep.any()))


def _levelled(grey: Pixels, baseline: Points, ascent: int, descent: int) -> Pixels:
    """Each column is shifted up or down by the baseline's height there."""
    width, above, below = grey.shape[1], ascent + PADDING, descent + PADDING
    xs = np.unique(np.clip([0, *baseline[:, 0].round(), width], 0, width)).astype(int)
    knots = zip(xs.tolist(), np.interp(xs, *baseline.T).tolist(), strict=True)
    mesh = [
        (
            (x0, 0, x1, above + below),
            (x0, y0 - above, x0, y0 + below, x1, y1 + below, x1, y1 - above),
        )
        for (x0, y0), (x1, y1) in itertools.pairwise(knots)
    ]
    level = Image.fromarray(grey).transform(
        (width, above + below),
        Image.Transform.MESH,
        mesh,
        Image.Resampling.BILINEAR,
        fillcolor=int(np.median(grey[::2, ::8])),
    )
    return np.asarray(level)
