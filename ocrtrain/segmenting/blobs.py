"""Sorts blobs of ink into letters, small marks, drop capitals and pictures."""

from typing import NamedTuple

import numpy as np

from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import quantile
from ocrtrain.layout.page import Box
from ocrtrain.segmenting.ink import PageInk

# These are in type sizes. The type size is the height of the page's usual type, with ascenders and
# descenders.
_LARGEST_MARK = 0.25
_TALLEST_LETTER = 3.5
_DROP_CAPITAL_HEIGHTS = 1.4, 9
# Against the page's usual letters: fainter ink shows through from the back of the leaf, and darker
# paper is a picture or the edge of the scan.
_FAINTEST, _FAINTEST_MARK, _DARKEST_PAPER = 0.55, 0.35, 0.5
# A shadow darkens paper and ink alike, so letters in it keep their contrast.
_FAINTEST_IN_SHADOW, _DEEPEST_SHADOW = 0.8, 0.25
# Strokes that are so much thicker than usual belong to a larger type.
_THICK = 1.35


class SortedBlobs(NamedTuple):
    """Each mask has a row for each blob. What is in none of them is dirt."""

    letters: Mask
    # Dots, accents and specks. They count only beside letters.
    marks: Mask
    # The letters that are far larger than usual.
    headline: Mask
    pictures: Mask
    drop_capitals: list[Box]


def sort_blobs(ink: PageInk, size: float, *, has_capitals: bool) -> SortedBlobs:
    boxes = ink.boxes
    printed = (ink.darkness > _FAINTEST) & (ink.paper > _DARKEST_PAPER)
    printed |= (ink.darkness > _FAINTEST_IN_SHADOW) & (ink.paper > _DEEPEST_SHADOW)
    small = np.maximum(boxes.width, boxes.height) < _LARGEST_MARK * size
    sliver = (boxes.height > 1.3 * size) & (boxes.width < 0.15 * boxes.height)
    in_divider = _are_bits_of_dividers(ink, size)
    letters = printed & ~small & ~sliver & ~in_divider
    # Hyphens and full stops are thin, so they come out fainter than letters.
    is_faint_mark = ~printed & (ink.darkness > _FAINTEST_MARK) & (ink.paper > _DARKEST_PAPER)
    is_faint_mark &= (ink.area > 0.005 * size**2) & (boxes.height < 0.4 * size)
    marks = ((printed & small) | is_faint_mark) & ~in_divider
    if not letters.any():
        return SortedBlobs(letters, letters, letters, letters, [])
    weights = np.minimum(ink.area, 0.1 * size**2) * letters
    thick = ink.stroke > _THICK * quantile(ink.stroke, weights)
    is_drawing = (boxes.height > 2 * size) & (ink.area < 0.16 * boxes.width * boxes.height)
    huge = is_drawing | (boxes.height > _TALLEST_LETTER * size)
    large = ~sliver & (huge | (thick & (boxes.height > _DROP_CAPITAL_HEIGHTS[0] * size)))
    headline, pictures = np.zeros_like(huge), huge.copy()
    capitals: list[Box] = []
    for blob in sorted(np.flatnonzero(large).tolist(), key=lambda blob: -ink.area[blob]):
        box = boxes.box(blob)
        if any(box.shared_area(other) > box.width * box.height / 2 for other in capitals):
            continue
        if letters[blob] and _is_in_headline(ink, blob, letters & thick):
            headline[blob], pictures[blob] = True, False
        elif has_capitals and _is_drop_capital(ink, box, letters & ~large, size):
            capitals.append(box)
            outside = ~boxes.centred_in(box) | (boxes.right > box.right + 1)
            letters, marks, pictures = letters & outside, marks & outside, pictures & outside
    return SortedBlobs(letters & ~pictures, marks, headline, pictures, capitals)


def _are_bits_of_dividers(ink: PageInk, size: float) -> Mask:
    """Which blobs are bits of a worn rule between columns: thin, and in line with the rest."""
    boxes = ink.boxes
    rows = (boxes.y + size * np.arange(-3, 3.5, 0.5)[:, None]).astype(int)
    in_line = ink.dividers[rows.clip(0, len(ink.dividers) - 1), boxes.x.astype(int)]
    bits: Mask = (boxes.width < 0.25 * size) & (in_line.sum(axis=0) >= 4)
    return bits


def _is_in_headline(ink: PageInk, blob: int, heavy: Mask) -> bool:
    """Whether more letters of its size stand beside it, with their feet or heads in line."""
    box, boxes = ink.boxes.box(blob), ink.boxes
    misfit = np.minimum(abs(boxes.bottom - box.bottom), abs(boxes.top - box.top))
    gap = np.maximum(boxes.left - box.right, box.left - boxes.right)
    alike = (boxes.height > 0.55 * box.height) & (boxes.height < 1.6 * box.height)
    alike &= heavy & (ink.stroke > 0.04 * box.height) & (misfit < 0.1 * box.height)
    return int(np.count_nonzero(alike & (-0.2 * box.width < gap) & (gap < 2.5 * box.height))) >= 2


def _is_drop_capital(ink: PageInk, box: Box, letters: Mask, size: float) -> bool:
    """Whether it is about square, and lines begin at its right side."""
    if box.height > _DROP_CAPITAL_HEIGHTS[1] * size or not 0.25 < box.width / box.height < 1.7:
        return False
    boxes = ink.boxes
    level = letters & (boxes.y > box.top) & (boxes.y < box.bottom)
    after = level & (boxes.x > box.right) & (boxes.left < box.right + 2 * size)
    before = level & (boxes.x < box.left) & (boxes.right > box.left - 0.4 * size)
    # The first letter of a heading is less than twice as high as those after it.
    if after.sum() < box.height / size or np.median(boxes.height[after]) > 0.5 * box.height:
        return False
    return bool(box.height > 2.2 * size or not before.any())
