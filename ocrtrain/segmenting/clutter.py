"""Tells text from what only looks like it: parts of pictures, stains, and the edges of a scan.

A long phrase on clean paper is surely text. A short one must look like print and stand near such
text, as page numbers, catchwords, prices and notes do.
"""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import mean
from ocrtrain.layout.page import Box
from ocrtrain.layout.runs import Boxes
from ocrtrain.segmenting.blobs import SortedBlobs
from ocrtrain.segmenting.clusters import Clusters
from ocrtrain.segmenting.frame import WorkingFrame
from ocrtrain.segmenting.ink import PageInk

# All in type sizes. The lengths of a long phrase, and of a short word.
_LONG, _WORD = 5, 1.5
# How far beside the text a word may stand, and a lone figure. And how far above or below it.
_BESIDE, _BEYOND = (7, 3), (10, 4)
# The most ink of pictures and dirt that may lie around a phrase, as a share of its own.
_MOST_FOREIGN_INK = 0.3


class _Phrases(NamedTuple):
    """Lengths are in type sizes. `darkness` and `paper` are as in `PageInk`."""

    boxes: Boxes
    # Without its spaces.
    length: Floats
    letter_height: Floats
    # The share of that length and height that is ink.
    density: Floats
    # The mean length of its runs of ink, against the height of its letters.
    stroke: Floats
    darkness: Floats
    paper: Floats
    foreign_ink: Floats


def is_text(
    clusters: Clusters, ink: PageInk, blobs: SortedBlobs, found: list[Box], frame: WorkingFrame
) -> Mask:
    """For each cluster. `found` are the boxes of the line finder's lines, in the frame."""
    size = frame.size
    phrase = clusters.phrases(size)
    phrases = _phrases(clusters, phrase, ink, blobs, size)
    boxes, length, height = phrases[:3]
    is_found = _inside(boxes, found, least_height=0.4)
    is_long = length > _LONG * np.maximum(1, height)
    is_word = length > _WORD * np.maximum(1, height)
    is_large = height > 1.2
    has_letters = (height > 0.28) & (phrases.density > 0.1) & (phrases.stroke < 0.65)
    has_letters &= (boxes.height < 2.6 * size * np.maximum(height, 0.7)) | is_long
    is_clean = phrases.foreign_ink < _MOST_FOREIGN_INK * np.where(is_long & is_found, 3, 1)
    in_picture = _inside(boxes, _pictures(ink, blobs, size), least_height=0)
    sure = has_letters & is_clean & is_long & (is_found | (phrases.darkness > 0.8))
    sure &= ~(is_large & in_picture)
    if not sure.any():
        sure = has_letters & is_found
    if not sure.any():
        return sure[phrase]

    text = boxes.take(sure).union()
    beside = np.maximum(text.left - boxes.right, boxes.left - text.right) / size
    beyond = np.maximum(text.top - boxes.bottom, boxes.top - text.bottom) / size
    is_near = (beside < np.where(is_word, *_BESIDE)) & (beyond < np.where(is_word, *_BEYOND))
    is_within = (beside < 0) & (beyond < 0)
    # Scraps of the facing page are cut off by the scan's edge, or lie in the fold's shadow.
    is_scrap = (beside > 0) & (phrases.paper < 0.75) | ~is_within & _at_edge(boxes, frame)
    is_scrap |= ~is_within & (phrases.paper < 0.6)
    is_printed = has_letters & (phrases.darkness > 0.75) & (~is_large | is_word | is_found)
    is_free = is_clean & ~in_picture & ~is_scrap
    in_row = _are_level(boxes, sure | (is_word & is_near & is_printed), size)
    is_price = in_row & _are_flush_right(boxes, is_printed & is_free, size)
    likely = is_printed & is_free & (is_near | is_price | (is_found & is_word))
    # A lone stroke may be the number of the page. Beside the text or within it, it is a scratch.
    likely &= (length > 0.4) | (beyond > 0) | is_price | (in_row & is_found)
    is_dash = (height <= 0.28) & (length > 0.6) & (length < 4) & (phrases.darkness > 0.75)
    likely |= is_dash & is_free & is_near & in_row
    # Words between an initial or a picture and the column's edge have much foreign ink beside them.
    likely |= is_printed & is_within & is_word & ~is_large & _continues(boxes, sure, size)
    kept: Mask = (sure | likely)[phrase] & ~_are_cut_off(clusters, frame)
    return kept


def _phrases(
    clusters: Clusters, phrase: Integers, ink: PageInk, blobs: SortedBlobs, size: float
) -> _Phrases:
    boxes, area = clusters.boxes.around(phrase), np.bincount(phrase, clusters.area)
    length = np.bincount(phrase, clusters.boxes.width)
    height = mean(phrase, clusters.letter_height, clusters.boxes.width)
    return _Phrases(
        boxes=boxes,
        length=length / size,
        letter_height=height / size,
        density=area / (length * height),
        stroke=area / np.bincount(phrase, clusters.past_run - clusters.first_run) / height,
        darkness=mean(phrase, clusters.darkness, clusters.area),
        paper=mean(phrase, clusters.paper, clusters.area),
        foreign_ink=_foreign_ink(boxes, ink, blobs, size) / area,
    )


def _inside(boxes: Boxes, others: list[Box], least_height: float) -> Mask:
    """Which of `boxes` lie in one of the `others`, and have at least this share of its height."""
    inside = np.zeros(len(boxes.left), bool)
    for other in others:
        inside |= boxes.centred_in(other) & (boxes.height > least_height * other.height)
    return inside


def _pictures(ink: PageInk, blobs: SortedBlobs, size: float) -> list[Box]:
    """With a margin for loose strokes. A frame around the text has too little ink to be one."""
    is_filled = ink.area > 0.04 * ink.boxes.width * ink.boxes.height
    corners = np.column_stack(ink.boxes.take(blobs.pictures & is_filled))
    return [Box(*box) for box in (corners + round(size / 2) * np.array([-1, -1, 1, 1])).tolist()]


def _at_edge(boxes: Boxes, frame: WorkingFrame) -> Mask:
    corners = frame.to_page(np.column_stack(boxes).reshape(-1, 2))
    room = np.minimum(corners, frame.page_size - corners).reshape(-1, 4).min(axis=1)
    near: Mask = room < 0.15 * frame.size * frame.scale
    return near


def _are_cut_off(clusters: Clusters, frame: WorkingFrame) -> Mask:
    """Scraps of the facing page, which stand so near a row that they seem to end its phrase."""
    before = clusters.gaps()
    is_apart = np.minimum(before, np.roll(before, -1)) > 0.6 * frame.size
    is_short = clusters.boxes.width < _WORD * frame.size
    cut_off: Mask = is_apart & is_short & _at_edge(clusters.boxes, frame)
    return cut_off


def _are_level(boxes: Boxes, text: Mask, size: float) -> Mask:
    """Which stand in a row with a phrase of the `text`."""
    return np.asarray((abs(boxes.y[:, None] - boxes.y[text]) < 0.3 * size).any(axis=1))


def _are_flush_right(boxes: Boxes, others: Mask, size: float) -> Mask:
    """Which end where two more do, as prices and the page numbers in a table of contents."""
    return np.asarray(
        (abs(boxes.right[:, None] - boxes.right[others]) < 0.2 * size).sum(axis=1) > 2
    )


def _continues(boxes: Boxes, sure: Mask, size: float) -> Mask:
    """Which lie close above or below a sure phrase, and within its width."""
    text = boxes.take(sure)
    is_next = abs(boxes.y[:, None] - text.y) < 1.6 * size
    is_next &= (boxes.left[:, None] > text.left - size) & (boxes.right[:, None] < text.right + size)
    continues: Mask = np.asarray(is_next.any(axis=1))
    return continues


def _foreign_ink(boxes: Boxes, ink: PageInk, blobs: SortedBlobs, size: float) -> Floats:
    """How much ink that is no print lies in each box, and up to half a type size around it."""
    cell = max(1, round(size / 4))
    foreign = ~(blobs.letters | blobs.marks)
    foreign &= ~_inside(ink.boxes, blobs.drop_capitals, least_height=0)
    runs = ink.runs.take(foreign[ink.blob_of_run])
    rows, columns = np.array(ink.rules.shape) // cell + 2
    cells = (runs.y // cell + 1) * columns + runs.x // cell + 1
    amounts = np.bincount(cells, runs.length, rows * columns).reshape(rows, columns)
    sums = amounts.cumsum(axis=0).cumsum(axis=1)
    left, top = ((edge // cell - 2).clip(0) for edge in boxes[:2])
    right = np.minimum(boxes.right // cell + 3, columns - 1)
    bottom = np.minimum(boxes.bottom // cell + 3, rows - 1)
    total: Floats = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return total
