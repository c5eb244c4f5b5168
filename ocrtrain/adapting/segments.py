"""Splits a line's label at the gaps between the words that `tesseract` found in its image.

`tesseract` seldom shows its network a whole line. It cuts the line into groups of words, each in a
tight, unstraightened box, and a model reads pages well only if it was trained on such crops.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.pages.findings import Box, FoundLine

# Tesseract starts a new group where a word or the group would be so tall, or a gap so wide, in
# heights of the line's type (ROW_RES in pageres.cpp).
_TALLEST, _WIDEST_GAP = 1.25, 2.0


class Segment(NamedTuple):
    """One word or more."""

    text: str
    # Around the ink, on the page.
    box: Box
    starts_group: bool


def shared_spaces(first: str, second: str) -> dict[int, int]:
    """The spaces that both texts have at the same place: from one position to the other."""
    return {
        block.a + offset: block.b + offset
        for block in Levenshtein.editops(first, second).as_matching_blocks()
        for offset in range(block.size)
        if first[block.a + offset] == " "
    }


def split_at(text: str, spaces: Sequence[int]) -> list[str]:
    return [text[start + 1 : end] for start, end in itertools.pairwise([-1, *spaces, len(text)])]


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def segments(label: str, line: FoundLine) -> list[Segment]:
    """The whole line as one, if no gap is certain."""
    words = line.words
    if line.vertical or len(words) < 2:
        return [Segment(label, line.box, starts_group=True)]
    boxes, starts_group = [word.box for word in words], _group_starts(line)
    in_label = shared_spaces(" ".join(word.text for word in words), label)
    spaces = [end - 1 for end in itertools.accumulate(len(word.text) + 1 for word in words)]
    # Each is the number of the word after the gap.
    cuts = [
        number
        for number, space in enumerate(spaces[:-1], 1)
        if space in in_label and _lie_apart(union(boxes[:number]), union(boxes[number:]))
    ]
    texts = split_at(label, [in_label[spaces[number - 1]] for number in cuts])
    return [
        Segment(text, union(boxes[start:end]), starts_group[start])
        for text, (start, end) in zip(
            texts, itertools.pairwise([0, *cuts, len(words)]), strict=True
        )
    ]


def _lie_apart(first: Box, second: Box) -> bool:
    return first.right < second.left or second.right < first.left


def _group_starts(line: FoundLine) -> list[bool]:
    """For each word, whether a group starts between the one before and itself."""
    height = line.ascent + line.descent
    from_left = sorted(range(len(line.words)), key=lambda number: line.words[number].box.left)
    groups, group, number = {}, line.words[from_left[0]].box, 0
    for position in from_left:
        box = line.words[position].box
        joined = union([group, box])
        too_tall = joined.bottom - joined.top > _TALLEST * height
        if too_tall or box.left - group.right > _WIDEST_GAP * height:
            joined, number = box, number + 1
        groups[position], group = number, joined
    return [groups[position] != groups.get(position - 1) for position in range(len(line.words))]
