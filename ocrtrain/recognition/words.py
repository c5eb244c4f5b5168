"""Where the words of a reading lie in the line's image.

A network signals a character only within about a letter's width of its ink. So each space that it
has read is moved to the best gap in the ink near it.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.images.ink import dark_on_light
from ocrtrain.images.loading import to_grey
from ocrtrain.recognition.decoding import Character

# A gap is worth its width, less this share of its distance from where the space was signalled.
_DISTANCE_COST = 0.2
# In heights of the line: how far from the signal a gap is looked for, and the least width of one
# that surely parts two words.
_REACH, _CLEAR_GAP = 0.6, 0.05


class InkProfile(NamedTuple):
    """For each column of a level line: its first row of ink, and the row below its last.

    Both are 0 where there is none.
    """

    tops: Integers
    bottoms: Integers
    height: int

    @staticmethod
    def of(view: Pixels) -> "InkProfile":
        grey = to_grey(dark_on_light(view))
        sample = grey[:, :: 1 + grey.shape[1] // 400]
        darkest, paper = np.percentile(sample, (1, 75))
        ink = grey < (darkest + paper) / 2
        inked = ink.any(axis=0)
        tops, bottoms = ink.argmax(axis=0), len(ink) - ink[::-1].argmax(axis=0)
        return InkProfile(tops * inked, bottoms * inked, len(ink))


class WordSpan(NamedTuple):
    # From the left, without spaces.
    characters: Sequence[Character]
    # The columns of its ink.
    left: int
    right: int
    # A clear gap parts it from the word on its left.
    stands_apart: bool


def word_spans(words: Sequence[Sequence[Character]], ink: InkProfile) -> list[WordSpan]:
    """`words` and the result are from left to right."""
    columns = np.flatnonzero(ink.bottoms)
    if not (words and len(columns)):
        return [WordSpan(word, word[0].left, word[-1].right, False) for word in words]
    breaks = np.flatnonzero(np.diff(columns) > 1)
    gaps = np.column_stack([columns[breaks] + 1, columns[breaks + 1]])
    spans, left, stands_apart = [], int(columns[0]), True
    for word, following in itertools.pairwise(words):
        start, end = _best_gap(gaps[gaps[:, 0] > left], word[-1], following[0], ink.height)
        start = max(start, left + 1)
        spans.append(WordSpan(word, left, start, stands_apart))
        left, stands_apart = max(end, start), end - start >= _CLEAR_GAP * ink.height
    return [*spans, WordSpan(words[-1], left, max(left + 1, int(columns[-1]) + 1), stands_apart)]


def _best_gap(gaps: Integers, before: Character, after: Character, height: int) -> tuple[int, int]:
    """Of no width, between the two signals, if the words touch."""
    signal = (before.left + after.left) // 2
    distances = np.maximum(0, np.maximum(gaps[:, 0] - signal, signal - gaps[:, 1]))
    worth = gaps[:, 1] - gaps[:, 0] - _DISTANCE_COST * distances
    worth[distances > _REACH * height] = 0
    if not len(gaps) or worth.max() <= 0:
        return signal, signal
    start, end = gaps[worth.argmax()].tolist()
    return start, end


def shared_spaces(first: str, second: str) -> dict[int, int]:
    """The spaces that both texts have at the same place: from one position to the other."""
    return {
        block.a + offset: block.b + offset
        for block in Levenshtein.editops(first, second).as_matching_blocks()
        for offset in range(block.size)
        if first[block.a + offset] == " "
    }
