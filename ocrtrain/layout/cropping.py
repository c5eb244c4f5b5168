"""Cuts a line out of its page, and straightens it for a network.

crop = tesseract_box(line, line.box, page.size)
image = line_image(pixels, line, crop)      # what the line folder stores
view = straightened(image, line, crop)      # what a network reads best
"""

import itertools
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.images.cutting import PADDING
from ocrtrain.images.loading import to_grey
from ocrtrain.layout.neighbours import paint_out_neighbours
from ocrtrain.layout.page import Box, Points, TextLine

# In heights of the type. Wider gaps are narrowed to this.
_WIDEST_GAP = 0.7
# In heights of the type: the paper above and below it. Fine scans are read worse with less.
_MARGIN = 0.11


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

    Parts of the neighbouring lines are painted out, and wide gaps are narrowed. A line whose
    baseline or type size is not known stays as it is.
    """
    grey, turns = to_grey(image), _quarter_turns(line)
    columns = np.arange(grey.shape[1])
    if len(line.baseline) > 1 and line.ascent > 0:
        above, below = rows_around_baseline(line)
        columns = _without_wide_gaps(line, crop, len(columns))
        levels = np.interp(columns + 0.5, *_in_image(line.baseline, crop, turns).T)
        ink, paper = _ink_and_paper(grey)
        grey = _levelled(grey, columns, (levels - above).round().astype(int), above + below, paper)
        if paper > ink:
            paint_out_neighbours(grey, (round(above - 0.6 * line.ascent), above), ink, paper)
    start, sign = {0: (crop.left, 1), 1: (crop.top, 1), -1: (crop.bottom, -1)}[turns]
    return Straightened(grey, start + sign * np.append(columns, columns[-1] + 1.0))


def rows_around_baseline(line: TextLine) -> tuple[int, int]:
    """How many rows of the straightened line lie above its baseline, and how many below."""
    margin = max(PADDING, round(_MARGIN * (line.ascent + line.descent)))
    return round(line.ascent) + margin, round(line.descent) + margin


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


def _ink_and_paper(grey: Pixels) -> tuple[int, int]:
    """Their grey levels. Paper is what most of the image shows, even if it is the darker."""
    sample = np.sort(grey[::3, ::5], axis=None, kind="stable")  # That kind sorts bytes by counting.
    darkest, middle, lightest = sample[[len(sample) // 50, len(sample) // 2, -1]].tolist()
    is_negative = lightest - middle > 3 * (middle - darkest)
    return (lightest, middle) if is_negative else (darkest, int(sample[2 * len(sample) // 3]))


def _levelled(grey: Pixels, columns: Integers, tops: Integers, height: int, paper: int) -> Pixels:
    """Of each of the `columns`, the rows from its top on. Shifts by whole pixels blur nothing."""
    level = np.full((height, len(columns)), paper, np.uint8)
    changes = np.flatnonzero((np.diff(tops) != 0) | (np.diff(columns) != 1)) + 1
    for start, end in itertools.pairwise([0, *changes.tolist(), len(columns)]):
        top, left = tops.item(start), columns.item(start)
        piece = grey[max(0, top) : max(0, top + height), left : left + end - start]
        level[max(0, -top) :][: len(piece), start:end] = piece
    return level
