"""Roughly where in the text each line is. All positions here count letters and digits only."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.labelling.alignment.seeds import SeedIndex

_CANDIDATES = 4
# A line with fewer letters could be anywhere, so only its neighbours place it.
_SHORT = 12
# The most edits for each letter: on a line's own evidence, next to a placed line, and in a gap of
# its own length. Unrelated lines of one language differ by about 0.75.
_ERRORS_ALONE, _ERRORS_BESIDE, _ERRORS_BETWEEN = 0.4, 0.5, 0.9
# How many junk lines, headings and notes may come between two lines that follow each other.
REACH = 6
# How many letters rough places may be apart, or overlap, and still follow each other.
_SLACK = 8


class Spot(NamedTuple):
    start: int
    end: int
    edits: int

    def leads_to(self, other: "Spot") -> bool:
        return abs(other.start - self.end) <= _SLACK and other.end > self.end


def place_lines(drafts: Sequence[str], index: SeedIndex) -> list[Spot | None]:
    """`drafts` are the folded letters of each line, in reading order."""
    spots = [_search(draft, index) for draft in drafts]
    _grow(spots, drafts, index.letters, step=1)
    _grow(spots, drafts, index.letters, step=-1)
    _fill_gaps(spots, drafts, index.letters)
    return spots


def placed_near(spots: Sequence[Spot | None], line: int, step: int) -> Iterator[tuple[int, Spot]]:
    """The placed lines after `line` (step 1) or before it (step -1), the nearest first."""
    for other in range(line + step, line + step * (REACH + 1), step):
        if 0 <= other < len(spots) and (spot := spots[other]):
            yield other, spot


def _search(draft: str, index: SeedIndex) -> Spot | None:
    if len(draft) < _SHORT:
        return None
    fits = (_fit(draft, index.letters, start) for start in index.starts(draft, _CANDIDATES))
    best = min(fits, key=lambda spot: spot.edits, default=None)
    return best if best and best.edits <= _ERRORS_ALONE * len(draft) else None


def _fit(draft: str, text: str, start: int) -> Spot:
    """The stretch near `start` that is most like the draft."""
    reach = min(_SLACK, 1 + len(draft) // 4)
    shifts = sorted(range(-reach, reach + 1), key=abs)
    start = min(max(start, 0), len(text) - 1)
    end = min(start + len(draft), len(text))
    starts = (start + shift for shift in shifts if 0 <= start + shift < end)
    start = min(starts, key=lambda at: Levenshtein.distance(draft, text[at:end]))
    ends = (end + shift for shift in shifts if start < end + shift <= len(text))
    end = min(ends, key=lambda at: Levenshtein.distance(draft, text[start:at]))
    return Spot(start, end, Levenshtein.distance(draft, text[start:end]))


def _grow(spots: list[Spot | None], drafts: Sequence[str], text: str, step: int) -> None:
    """Put lines next to the placed ones, which also settles a passage that the text repeats."""
    for line in range(len(drafts))[::step]:
        draft, best = drafts[line], spots[line]
        neighbours = [spot for _, spot in placed_near(spots, line, -step)][:2]
        if len(draft) < 2 or (best and any(_adjoin(spot, best, step) for spot in neighbours)):
            continue
        most_edits = best.edits + 1 if best else _ERRORS_BESIDE * len(draft)
        for neighbour in neighbours:
            start = neighbour.end if step > 0 else neighbour.start - len(draft)
            spot = _fit(draft, text, start)
            if spot.edits <= most_edits and _adjoin(neighbour, spot, step):
                spots[line] = spot
                break


def _adjoin(first: Spot, second: Spot, step: int) -> bool:
    return first.leads_to(second) if step > 0 else second.leads_to(first)


def _fill_gaps(spots: list[Spot | None], drafts: Sequence[str], text: str) -> None:
    """Badly read lines between two placed ones share the text between those, if it is as long."""
    placed = [(line, spot) for line, spot in enumerate(spots) if spot]
    for (first, before), (last, after) in pairwise(placed):
        lines = [line for line in range(first + 1, last) if drafts[line]]
        joined = "".join(drafts[line] for line in lines)
        gap = after.start - before.end
        if not 0 < len(lines) <= REACH or abs(gap - len(joined)) > 0.3 * len(joined) + 1 or gap < 1:
            continue
        read = 0
        for line in lines:
            start = before.end + gap * read // len(joined)
            read += len(drafts[line])
            end = before.end + gap * read // len(joined)
            edits = Levenshtein.distance(drafts[line], text[start:end])
            if start < end and edits <= _ERRORS_BETWEEN * len(drafts[line]):
                spots[line] = Spot(start, end, edits)
