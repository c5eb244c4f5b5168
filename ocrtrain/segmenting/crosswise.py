"""Keeps the few lines that run across the others, such as a caption up the side of a picture."""

import numpy as np

from ocrtrain.layout.page import Box, Page, TextLine
from ocrtrain.layout.runs import Boxes
from ocrtrain.segmenting.blobs import SortedBlobs
from ocrtrain.segmenting.frame import WorkingFrame
from ocrtrain.segmenting.ink import PageInk
from ocrtrain.segmenting.writing import Writing

_FEWEST_LETTERS = 6


def crosswise_lines(
    found: Page, writing: Writing, ink: PageInk, blobs: SortedBlobs, frame: WorkingFrame
) -> tuple[tuple[TextLine, ...], SortedBlobs]:
    """The line finder's crosswise lines that are text, and the blobs without their ink.

    Most crosswise lines are the edges of the leaf, or columns of figures. Those are dropped.
    """
    kept = []
    for line in found.lines:
        if line in writing.lines:
            continue
        box = frame.box_from_page(line.box)
        inside = ink.boxes.centred_in(box)
        letters = inside & blobs.letters & (ink.paper > 0.8) & (ink.darkness > 0.75)
        if _are_stacked_letters(ink.boxes.take(letters), box, frame.size):
            kept.append(line)
            blobs = blobs._replace(letters=blobs.letters & ~inside, marks=blobs.marks & ~inside)
    return tuple(kept), blobs


def _are_stacked_letters(boxes: Boxes, line: Box, size: float) -> bool:
    """Whether the blobs in `line` follow one another closely, and fill most of it as letters do."""
    if len(boxes.top) < _FEWEST_LETTERS or line.width < 0.5 * size:
        return False
    gaps = np.sort(boxes.top)[1:] - np.sort(boxes.bottom)[:-1]
    return bool(
        np.quantile(gaps, 0.75) < 0.2 * line.width
        and np.median(boxes.width) > 0.4 * line.width
        and boxes.height.sum() > 0.6 * line.height
    )
