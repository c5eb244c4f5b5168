"""Exactly where in the text a line starts and ends.

Each possible cut has a cost, as in `misreading`: that of the draft's edge being read from the text
up to there, that of a printer ending a line there, and that of the next line starting there.
A cut is the position at which the next line starts, so it comes after any space.
"""

import bisect
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.alignment.folding import breaks_anywhere, is_letter, is_mark
from ocrtrain.adapting.alignment.misreading import Misreading
from ocrtrain.adapting.alignment.reference import Reference

# How far a cut may be from the rough one, and how much of the draft is always weighed.
_PLAY = 10
_LEAST_WEIGHED, _MOST_WEIGHED = 5, 40
# Lines that nearly meet may still have something between them, which Tesseract did not find.
_GAP_COST = 9.0
_INSIDE_WORD_COST, _UNUSUAL_COST, _ABSURD_COST = 2.0, 4.0, 12.0
_OPENING = ("Ps", "Pi")
_NEVER_FIRST = ".,;:!?/)]}、。，．：；！？）」』،؛؟।॥"

Costs = dict[int, float]


class Span(NamedTuple):
    """A stretch of the text, and the folded draft that was read from it."""

    start: int
    end: int
    draft: str


class Cut(NamedTuple):
    position: int
    # How much more the next best cut costs.
    margin: float
    # Another line meets this one here.
    shared: bool


def find_edges(
    spans: Sequence[Span], reference: Reference, misreading: Misreading
) -> list[tuple[Cut, Cut]]:
    """The start and end of each of `spans`, which are rough, and in reading order."""
    text = reference.folded
    starts = [_start_costs(span, text, misreading) for span in spans]
    ends = [_end_costs(span, reference, misreading) for span in spans]
    by_start = sorted((span.start, line) for line, span in enumerate(spans))
    by_end = sorted((span.end, line) for line, span in enumerate(spans))
    edges = []
    for line, span in enumerate(spans):
        before = [
            ends[at] for at in _near(by_end, span.start, line) if spans[at].start < span.start
        ]
        after = [starts[at] for at in _near(by_start, span.end, line) if spans[at].end > span.end]
        edges.append(
            (_choose(starts[line], before, reference), _choose(ends[line], after, reference))
        )
    return edges


def splits_word(reference: Reference, cut: int) -> bool:
    """A line that ends at `cut` would as a rule end in a hyphen that the text does not have."""
    pair = reference.text[max(0, cut - 1) : cut + 1]
    inside = len(pair) == 2 and all(c.isalpha() or is_mark(c) for c in pair)
    return cut in reference.breaks or (inside and not any(map(breaks_anywhere, pair)))


def _near(edges: list[tuple[int, int]], position: int, line: int) -> Iterator[int]:
    """The other lines with an edge near `position`. Of many, the nearest in reading order."""
    first = bisect.bisect_left(edges, (position - 2 * _PLAY, 0))
    last = bisect.bisect_left(edges, (position + 2 * _PLAY + 1, 0))
    others = (other for _, other in edges[first:last] if other != line)
    yield from sorted(others, key=lambda other: abs(other - line))[:3]


def _choose(own: Costs, neighbours: list[Costs], reference: Reference) -> Cut:
    relative = [_relative(costs, reference) for costs in neighbours]
    meeting = {
        cut: min((costs.get(cut, _GAP_COST) for costs in relative), default=_GAP_COST)
        for cut in own
    }
    totals = sorted(
        (cost + _cut_cost(reference, cut) + min(meeting[cut], _GAP_COST), cut)
        for cut, cost in own.items()
    )
    best, position = totals[0]
    margin = totals[1][0] - best if len(totals) > 1 else _ABSURD_COST
    return Cut(position, margin, shared=meeting[position] < _GAP_COST)


def _relative(costs: Costs, reference: Reference) -> Costs:
    """What a neighbour pays for each cut, beyond what it pays on its own."""
    alone = min(cost + _cut_cost(reference, cut) for cut, cost in costs.items())
    return {cut: cost - alone for cut, cost in costs.items()}


def _cut_cost(reference: Reference, cut: int) -> float:
    text = reference.text
    if cut in (0, len(text)) or cut in reference.breaks:
        return 0
    last, first = text[cut - 1], text[cut]
    if last == " ":
        stranded = first in _NEVER_FIRST or unicodedata.category(text[cut - 2]) == "Ps"
        return _UNUSUAL_COST if stranded else 0
    if is_mark(first) or first in _NEVER_FIRST or unicodedata.category(last) in _OPENING:
        return _ABSURD_COST
    if breaks_anywhere(last) or breaks_anywhere(first) or reference.folded[cut - 1] == "-":
        return 0
    if splits_word(reference, cut):
        # A printer does not leave one letter of a word on its own.
        around = text[max(0, cut - 2) : cut + 2]
        return (
            _INSIDE_WORD_COST
            if all(c.isalpha() or is_mark(c) for c in around)
            else _UNUSUAL_COST + 1
        )
    return _UNUSUAL_COST if is_letter(first) or first == "—" else _ABSURD_COST


def _end_costs(span: Span, reference: Reference, misreading: Misreading) -> Costs:
    text = reference.folded
    skipped, read = _settled(text[span.start : span.end], span.draft)
    origin = span.start + skipped
    printed = text[origin : span.end + _PLAY]
    costs = {}
    for length, (bare, hyphenated) in enumerate(misreading.prefix_costs(printed, read)):
        cut = origin + length
        if length and text[cut - 1] != " ":
            if text[cut : cut + 1] == " ":
                costs[cut + 1] = bare
            else:
                costs[cut] = hyphenated if splits_word(reference, cut) else bare
    return costs


def _start_costs(span: Span, text: str, misreading: Misreading) -> Costs:
    skipped, read = _settled(text[span.start : span.end][::-1], span.draft[::-1])
    origin = span.end - skipped
    printed = text[max(0, span.start - _PLAY) : origin][::-1]
    return {
        origin - length: bare
        for length, (bare, _) in enumerate(misreading.prefix_costs(printed, read))
        if length and printed[length - 1] != " "
    }


def _settled(printed: str, draft: str) -> tuple[int, str]:
    """How much of `printed` is beyond doubt, and the rest of the draft, which must be weighed."""
    skipped = used = 0
    for block in Levenshtein.opcodes(printed, draft):
        room = len(draft) - _LEAST_WEIGHED - block.dest_start
        solid = block.tag == "equal" and block.src_end - block.src_start >= 4 and room >= 0
        if solid or (
            len(draft) - block.dest_start > _MOST_WEIGHED and block.src_start < len(printed)
        ):
            inside = min(room, block.src_end - block.src_start - 3) if solid else 0
            skipped, used = block.src_start + inside, block.dest_start + inside
    return skipped, draft[used:]
