"""Each draft with the exact stretch of the text that it was read from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.labelling.alignment.breaks import LineBreaks, splits_word
from ocrtrain.labelling.alignment.edges import Cut, Span, find_edges
from ocrtrain.labelling.alignment.folding import letters
from ocrtrain.labelling.alignment.misreading import BREAK, Misreading
from ocrtrain.labelling.alignment.placing import place_lines
from ocrtrain.labelling.alignment.reference import Reference

# So many lines teach how a book is divided and misread.
_SAMPLE = 1200


class Draft(NamedTuple):
    name: str
    page: int
    text: str
    folded: str


@dataclass(frozen=True)
class Match:
    draft: Draft
    start: Cut
    end: Cut
    # What is between the cuts, and whether it ends inside a word.
    text: str
    folded: str
    broken: bool

    @property
    def as_printed(self) -> str:
        return self.folded + BREAK * self.broken

    @property
    def neighbours(self) -> int:
        return self.start.shared + self.end.shared

    @cached_property
    def error_rate(self) -> float:
        return Levenshtein.normalized_distance(letters(self.folded), letters(self.draft.folded))


def match_drafts(drafts: Sequence[Draft], reference: Reference) -> tuple[list[Match], Misreading]:
    """`drafts` are in reading order. Those that are not found are left out."""
    positions = reference.index.positions
    spots = place_lines([letters(draft.folded) for draft in drafts], reference.index)
    spans = {
        draft: Span(int(positions[spot.start]), int(positions[spot.end - 1]) + 1, draft.folded)
        for draft, spot in zip(drafts, spots, strict=True)
        if spot
    }
    misreading = Misreading((reference.folded[s.start : s.end], s.draft) for s in spans.values())
    # Rough places say nothing of how words are divided and hyphens read. A sample of exact ones do.
    sample = dict(list(spans.items())[:_SAMPLE])
    matches = _exactly(sample, reference, misreading, LineBreaks(reference))
    tiled = [match for match in matches if match.neighbours] or matches
    misreading = Misreading((match.as_printed, match.draft.folded) for match in tiled)
    breaks = LineBreaks(reference, (match.end.position for match in tiled if match.end.shared))
    return _exactly(spans, reference, misreading, breaks), misreading


def found_pages(drafts: Sequence[Draft], matches: Sequence[Match]) -> set[int]:
    """Any two books share phrases, but not lines that go on from each other for much of a page."""
    length: Counter[int] = Counter()
    found: Counter[int] = Counter()
    for draft in drafts:
        length[draft.page] += len(draft.folded)
    for match in matches:
        if (match.neighbours or len(drafts) == 1) and match.error_rate < 0.5:
            found[match.draft.page] += len(match.draft.folded)
    return {page for page in found if found[page] >= min(0.3 * length[page], 600)}


def _exactly(
    spans: dict[Draft, Span], reference: Reference, misreading: Misreading, breaks: LineBreaks
) -> list[Match]:
    edges = find_edges(list(spans.values()), reference, misreading, breaks)
    return [
        Match(
            draft=draft,
            start=start,
            end=end,
            text=text,
            folded=reference.folded[start.position : end.position].strip(),
            broken=splits_word(reference, end.position),
        )
        for draft, (start, end) in zip(spans, edges, strict=True)
        if (text := reference.text[start.position : end.position].strip())
    ]
