"""Cuts a line, or some of its words, out of a page as Tesseract does for its network."""

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.images.cutting import PADDING
from ocrtrain.tesseract.findings import Box, FoundLine


def crop_box(line: FoundLine, ink: Box, page_size: tuple[int, int]) -> Box:
    """`ink` grown to the height of the line's type and padded, within (width, height).

    So a word without ascenders is not blown up. Nothing is straightened or masked.
    """
    top, bottom = ink.top, ink.bottom
    if not line.vertical:
        along = ((ink.left + ink.right) / 2 - line.box.left) / max(
            1, line.box.right - line.box.left
        )
        baseline = line.baseline[0] + along * (line.baseline[1] - line.baseline[0])
        top = min(top, round(baseline - line.ascent))
        bottom = max(bottom, round(baseline + line.descent))
    width, height = page_size
    return Box(
        left=max(0, ink.left - PADDING),
        top=max(0, top - PADDING),
        right=min(width, ink.right + PADDING),
        bottom=min(height, bottom + PADDING),
    )


def cut(page: Pixels, line: FoundLine, crop: Box) -> Pixels:
    """A vertical line is turned so that it starts on the left, as a `*_vert` model expects."""
    pixels = page[crop.top : crop.bottom, crop.left : crop.right]
    if line.vertical:
        return np.ascontiguousarray(np.rot90(pixels, -1 if line.upward else 1))
    return pixels
