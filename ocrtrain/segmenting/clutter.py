"""Tells text from what only looks like it: parts of pictures, stains, and the edges of a scan.

A long phrase on clean paper is surely text. A short one must look like print and stand near such
text, as page numbers, catchwords, prices and notes do.
"""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import count_near, mean
from ocrtrain.layout.page import Box
from ocrtrain.layout.runs import Boxes
from ocrtrain.segmenting.blobs import SortedBlobs
from ocrtrain.segmenting.clusters import Clusters
from ocrtrain.segmenting.frame import WorkingFrame
from ocrtrain.segmenting.ink import PageInk

# All in type sizes. The lengths of a long phrase, of a short word, and of a lone stroke.
_LONG, _WORD, _STROKE = 5, 1.5, 0.4
# The heights of the smallest letters, and of those of a headline.
_SMALLEST, _LARGE = 0.28, 1.2
# How far from the sure text a short phrase may stand: to its side, and above or below it. Each pair
# is for a word, and for a lone figure.
_BESIDE, _BEYOND = (7, 3), (10, 4)
# The most ink of pictures and dirt that may lie around a phrase, as a share of its own.
_MOST_FOREIGN_INK = 0.3
# A page whose ink takes less than this share of the light may be blank, with its back showing.
_LEAST_CONTRAST = 0.3


class _Phrases(NamedTuple):
    """Each array has a row for each phrase."""

    boxes: Boxes
    # In type sizes. The length is without spaces.
    length: Floats
    letter_height: Floats
    # As in `PageInk`.
    darkness: Floats
    paper: Floats
    # See `_MOST_FOREIGN_INK`.
    foreign_ink: Floats
    # It is made of strokes, and is neither a scribble nor a blot.
    has_letters: Mask
    in_picture: Mask
    at_edge: Mask
    # It lies in one of the line finder's lines.
    is_found: Mask

    def is_longer(self, type_sizes: float) -> Mask:
        """Which phrases exceed so many type sizes, or letter heights if those are larger."""
        longer: Mask = self.length > type_sizes * np.maximum(1, self.letter_height)
        return longer


def is_text(
    clusters: Clusters, ink: PageInk, blobs: SortedBlobs, found: list[Box], frame: WorkingFrame
) -> Mask:
    """Which clusters are text. `found` are the boxes of the line finder's lines, in the frame."""
    phrases = _phrases(clusters, ink, blobs, found, frame)
    text = _surely_text(phrases, ink.contrast)
    if text.any():
        text |= _likely_text(phrases, text, frame.size)
    kept: Mask = text[clusters.phrases(frame.size)] & ~_are_cut_off(clusters, frame)
    return kept


def _phrases(
    clusters: Clusters, ink: PageInk, blobs: SortedBlobs, found: list[Box], frame: WorkingFrame
) -> _Phrases:
    size, phrase = frame.size, clusters.phrases(frame.size)
    boxes, area = clusters.boxes.around(phrase), np.bincount(phrase, clusters.area)
    length = np.bincount(phrase, clusters.boxes.width)
    # Flat clusters, such as the dashes around a page number, are left out when the height of the
    # letters is measured.
    stroke = clusters.area / (clusters.past_run - clusters.first_run)
    is_lettered = stroke < 0.65 * clusters.letter_height
    height = mean(phrase, clusters.letter_height, clusters.boxes.width * (is_lettered + 0.001))
    lettered_length = np.bincount(phrase, is_lettered * clusters.boxes.width)
    has_strokes = (lettered_length > 0.12 * length) & (area > 0.1 * lettered_length * height)
    is_row = (boxes.height < 2.6 * np.maximum(height, 0.7 * size)) | (length > 2 * _WORD * size)
    return _Phrases(
        boxes=boxes,
        length=length / size,
        letter_height=height / size,
        darkness=mean(phrase, clusters.darkness, clusters.area),
        paper=mean(phrase, clusters.paper, clusters.area),
        foreign_ink=_foreign_ink(boxes, ink, blobs, size) / area,
        has_letters=has_strokes & is_row & (height > _SMALLEST * size),
        in_picture=_inside(boxes, _pictures(ink, blobs, size), least_height=0),
        at_edge=_at_edge(boxes, frame),
        is_found=_inside(boxes, found, least_height=0.4),
    )


def _surely_text(phrases: _Phrases, contrast: float) -> Mask:
    """Which phrases are surely text. The tests are milder for those that the line finder found."""
    is_dark = (phrases.darkness > 0.8) & (contrast > _LEAST_CONTRAST)
    is_clean = phrases.foreign_ink < _MOST_FOREIGN_INK * np.where(phrases.is_found, 3, 1)
    sure: Mask = phrases.has_letters & phrases.is_longer(_LONG) & is_clean
    sure &= (phrases.is_found | is_dark) & ~(phrases.in_picture & (phrases.letter_height > _LARGE))
    return sure if sure.any() else phrases.has_letters & phrases.is_found


def _likely_text(phrases: _Phrases, sure: Mask, size: float) -> Mask:
    boxes, is_found, is_word = phrases.boxes, phrases.is_found, phrases.is_longer(_WORD)
    text = boxes.take(sure).union()
    beside = np.maximum(text.left - boxes.right, boxes.left - text.right) / size
    beyond = np.maximum(text.top - boxes.bottom, boxes.top - text.bottom) / size
    is_within = (beside < 0) & (beyond < 0)
    is_near = (beside < np.where(is_word, *_BESIDE)) & (beyond < np.where(is_word, *_BEYOND))
    is_near |= is_found & (is_word | (beside < 0))

    is_dark, is_large = phrases.darkness > 0.75, phrases.letter_height > _LARGE
    is_printed = phrases.has_letters & is_dark & (~is_large | is_word | is_found)
    # Scraps of the facing page are cut off by the scan's edge, or lie in the shadow of the fold.
    is_scrap = ~is_within & (phrases.at_edge | (phrases.paper < np.where(beside > 0, 0.75, 0.6)))
    is_free = (phrases.foreign_ink < _MOST_FOREIGN_INK) & ~phrases.in_picture & ~is_scrap
    in_row = _are_level(boxes, sure | (is_printed & is_free), size)

    # A lone stroke may be the number of the page. Beside the text or within it, it is a scratch.
    is_scratch = (phrases.length < _STROKE) & (beyond < 0) & ~(in_row & is_found)
    is_figure = in_row & _are_flush_right(boxes, is_printed & is_free, size)
    is_dash = (phrases.letter_height <= _SMALLEST) & (phrases.length > 0.6) & (phrases.length < 4)
    # Words between an initial or a picture and the column's edge have much foreign ink beside them.
    is_hemmed_in = is_within & is_word & ~is_large & _continues(boxes, sure, size)
    likely: Mask = is_printed & is_free & ((is_near & ~is_scratch) | is_figure)
    likely |= is_dash & is_dark & is_free & is_near & in_row
    likely |= is_printed & is_hemmed_in
    # A large shape alone is a scrap of a picture. In the row of a headline, it is a letter.
    in_headline = _are_in_rows_of(boxes, (sure | likely) & is_large & is_word)
    likely |= phrases.has_letters & is_dark & is_large & in_headline
    return likely


def _inside(boxes: Boxes, others: list[Box], least_height: float) -> Mask:
    """Which of `boxes` lie in one of the `others`, and have at least this share of its height."""
    inside = np.zeros(len(boxes.left), bool)
    for other in others:
        inside |= boxes.centred_in(other) & (boxes.height > least_height * other.height)
    return inside


def _pictures(ink: PageInk, blobs: SortedBlobs, size: float) -> list[Box]:
    """The boxes of pictures, with a margin for loose strokes. An empty frame is no picture."""
    is_filled = ink.area > 0.04 * ink.boxes.width * ink.boxes.height
    corners = np.column_stack(ink.boxes.take(blobs.pictures & is_filled))
    return [Box(*box) for box in (corners + round(size / 2) * np.array([-1, -1, 1, 1])).tolist()]


def _at_edge(boxes: Boxes, frame: WorkingFrame) -> Mask:
    corners = frame.to_page(np.column_stack(boxes).reshape(-1, 2))
    room = np.minimum(corners, frame.page_size - corners).reshape(-1, 4).min(axis=1)
    near: Mask = room < 0.15 * frame.size * frame.scale
    return near


def _are_cut_off(clusters: Clusters, frame: WorkingFrame) -> Mask:
    """Which clusters are scraps of the facing page, at the scan's edge and close to a row's end."""
    before = clusters.gaps()
    is_apart = np.minimum(before, np.roll(before, -1)) > 0.6 * frame.size
    is_short = clusters.boxes.width < _WORD * frame.size
    cut_off: Mask = is_apart & is_short & _at_edge(clusters.boxes, frame)
    return cut_off


def _are_level(boxes: Boxes, text: Mask, size: float) -> Mask:
    """Which phrases stand in one row with another phrase of the `text`."""
    level: Mask = count_near(boxes.y, boxes.y[text], 0.3 * size) > text
    return level


def _are_in_rows_of(boxes: Boxes, headlines: Mask) -> Mask:
    """Which phrases stand close beside one of the `headlines`, with heads and feet in line."""
    row = boxes.take(headlines)
    misfit = np.maximum(abs(boxes.top[:, None] - row.top), abs(boxes.bottom[:, None] - row.bottom))
    gap = np.maximum(boxes.left[:, None] - row.right, row.left - boxes.right[:, None])
    in_row: Mask = np.asarray(((misfit < 0.25 * row.height) & (gap < 2 * row.height)).any(axis=1))
    return in_row


def _are_flush_right(boxes: Boxes, others: Mask, size: float) -> Mask:
    """Which phrases end at the same x as two `others`, as prices and page numbers in lists do."""
    return count_near(boxes.right, boxes.right[others], 0.2 * size) > 2


def _continues(boxes: Boxes, sure: Mask, size: float) -> Mask:
    """Which phrases lie close above or below a sure phrase, and within its width."""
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
