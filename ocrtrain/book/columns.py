"""Whether a book has text in columns, or notes in its margin."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ocrtrain.book.reading import ReadLine
from ocrtrain.layout.page import Box

# A line with fewer letters is a number, a price or a signature mark.
_LEAST_LETTERS = 4
# A running head and a footline may each be in two parts.
_MOST_LINES_BESIDE_OTHERS = 4


def has_columns(lines: Iterable[ReadLine]) -> bool:
    """On any page. Lines that run down the page count as columns."""
    boxes = defaultdict(list)
    for read in lines:
        if read.line.place and sum(map(str.isalpha, read.draft.text)) >= _LEAST_LETTERS:
            boxes[read.line.page].append(read.line.place.line.box)
    return any(lines_beside_others(own) > _MOST_LINES_BESIDE_OTHERS for own in boxes.values())


def lines_beside_others(boxes: Sequence[Box]) -> int:
    left, top, right, bottom = np.array(boxes).T
    middle = (top + bottom)[:, None] / 2
    is_apart = (right[:, None] <= left) | (left[:, None] >= right)
    return int((is_apart & (top < middle) & (middle < bottom)).any(axis=1).sum())
