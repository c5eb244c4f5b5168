"""Exactly where in the text a line starts and ends.

Each possible cut has a cost, as in `misreading`: that of the draft's edge being read from the text
up to there, that of a printer ending a line there, and that of the next line starting there.
"""

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.labelling.alignment.breaks import LineBreaks, splits_word
from ocrtrain.labelling.alignment.misreading import Misreading
from ocrtrain.labelling.alignment.reference import Reference

# How far beyond its rough place a line may reach, and how far from it a neighbour is looked for.
_PLAY, _NEAR = 8, 24
_LEAST_WEIGHED, _MOST_WEIGHED = 5, 40
# Between two lines there may be text that Tesseract did not find. That they overlap is rarer.
_GAP_COST, _OVERLAP_COST = 10.0, 25.0

Costs = dict[int, float]


class Span(NamedTuple):
    """A stretch of the text, and the folded draft that was read from it."""

    start: int
    end: int
    draft: str

    def precedes(self, other: "Span") -> bool:
        """Not so a catchword and the line that repeats it."""
        return self.start + self.end < 2 * other.start and other.start + other.end > 2 * self.end


class Cut(NamedTuple):
    position: int
    # How much more the next best cut costs.
    margin: float
    # Another line meets this one here.
    shared: bool = False


def find_edges(
    spans: Sequence[Span], reference: Reference, misreading: Misreading, breaks: LineBreaks
) -> list[tuple[Cut, Cut]]:
    """The start and end of each of `spans`, which are rough, and in reading order."""
    start_costs = [_start_costs(span, reference.folded, misreading) for span in spans]
    end_costs = [_end_costs(span, reference, misreading) for span in spans]
    by_start = sorted((span.start, line) for line, span in enumerate(spans))
    by_end = sorted((span.end, line) for line, span in enumerate(spans))
    before, after = [], []
    for line, span in enumerate(spans):
        before.append([at for at in _near(by_end, span.start, line) if spans[at].precedes(span)])
        after.append([at for at in _near(by_start, span.end, line) if span.precedes(spans[at])])
    starts = [
        _choose(own, [end_costs[at] for at in lines], breaks, outward=-1)
        for own, lines in zip(start_costs, before, strict=True)
    ]
    ends = [
        _choose(own, [start_costs[at] for at in lines], breaks, outward=1)
        for own, lines in zip(end_costs, after, strict=True)
    ]
    return [
        (
            _meeting(starts[line], [ends[at] for at in before[line]]),
            _meeting(ends[line], [starts[at] for at in after[line]]),
        )
        for line in range(len(spans))
    ]


def _near(edges: list[tuple[int, int]], position: int, line: int) -> list[int]:
    """The other lines with an edge near `position`. Of many, the nearest in reading order."""
    first = bisect.bisect_left(edges, (position - _NEAR, 0))
    last = bisect.bisect_left(edges, (position + _NEAR + 1, 0))
    others = (other for _, other in edges[first:last] if other != line)
    return sorted(others, key=lambda other: abs(other - line))[:4]


def _meeting(cut: Cut, others: Sequence[Cut]) -> Cut:
    return cut._replace(shared=any(other.position == cut.position for other in others))


def _choose(own: Costs, neighbours: Sequence[Costs], breaks: LineBreaks, outward: int) -> Cut:
    """`outward` is the direction in which a cut takes more of the text for this line."""
    meeting = dict.fromkeys(own, _OVERLAP_COST if neighbours else _GAP_COST)
    for costs in neighbours:
        alone, preferred = min((cost + breaks.cost(cut), cut) for cut, cost in costs.items())
        for cut in own:
            apart = _GAP_COST if (preferred - cut) * outward > 0 else _OVERLAP_COST
            meeting[cut] = min(meeting[cut], apart, costs.get(cut, math.inf) - alone)
    totals = sorted((cost + breaks.cost(cut) + meeting[cut], cut) for cut, cost in own.items())
    best, position = totals[0]
    return Cut(position, margin=totals[1][0] - best if len(totals) > 1 else math.inf)


def _end_costs(span: Span, reference: Reference, misreading: Misreading) -> Costs:
    text = reference.folded
    # Most lines plainly end with a word, and the weighing can be spared.
    tail, beyond = span.draft[-6:], text[span.end : span.end + 2]
    if len(tail) == 6 and text.endswith(tail, 0, span.end) and _is_next_word(beyond):
        return {span.end + 1: 0}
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
    head, beyond = span.draft[:6], text[max(0, span.start - 2) : span.start][::-1]
    if len(head) == 6 and text.startswith(head, span.start) and _is_next_word(beyond, ".,;:!?/"):
        return {span.start: 0}
    skipped, read = _settled(text[span.start : span.end][::-1], span.draft[::-1])
    origin = span.end - skipped
    printed = text[max(0, span.start - _PLAY) : origin][::-1]
    return {
        origin - length: bare
        for length, (bare, _) in enumerate(misreading.prefix_costs(printed, read))
        if length and printed[length - 1] != " "
    }


def _is_next_word(beyond: str, or_marks: str = "") -> bool:
    return len(beyond) == 2 and beyond[0] == " " and (beyond[1].isalpha() or beyond[1] in or_marks)


def _settled(printed: str, draft: str) -> tuple[int, str]:
    """How much of `printed` is beyond doubt, and the rest of the draft, which must be weighed."""
    skipped = used = 0
    for block in Levenshtein.opcodes(printed, draft):
        length, left = block.src_end - block.src_start, len(draft) - block.dest_start
        if block.tag == "equal" and length >= 4 and left >= _LEAST_WEIGHED:
            inside = min(left - _LEAST_WEIGHED, length - 3)
            skipped, used = block.src_start + inside, block.dest_start + inside
        elif left > _MOST_WEIGHED and block.src_start < len(printed):
            skipped, used = block.src_start, block.dest_start
    return skipped, draft[used:]
