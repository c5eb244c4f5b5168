"""From drafts and a text to labels."""

import bisect
import dataclasses
import statistics
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.alignment.checks import find_doubt
from ocrtrain.adapting.alignment.conventions import find_conventions
from ocrtrain.adapting.alignment.edges import Cut, Span, find_edges, splits_word
from ocrtrain.adapting.alignment.folding import fold, letters, without_idle_spaces
from ocrtrain.adapting.alignment.hyphens import book_hyphen, shows_hyphen
from ocrtrain.adapting.alignment.misreading import BREAK, Misreading
from ocrtrain.adapting.alignment.placing import place_lines
from ocrtrain.adapting.alignment.reference import Reference
from ocrtrain.adapting.alignment.result import AlignedLine, Alignment, Doubt
from ocrtrain.errors import DataError
from ocrtrain.pages.folder import FolderLine, LineFolder, Status
from ocrtrain.text.normalise import normalise

Page = Sequence[tuple[str, str]]

# A longer draft is no printed line, and would take quadratic time.
_LONGEST_DRAFT = 500
# The best cut is sure if it is about e to this power times as likely as the next.
_SURE_MARGIN = 2.0


class UnrelatedTextError(DataError):
    """A text in which the pages are not found."""


class _Draft(NamedTuple):
    name: str
    page: int
    text: str
    folded: str


class _Match(NamedTuple):
    draft: _Draft
    start: Cut
    end: Cut
    # The text between the cuts, folded, and whether it ends inside a word.
    folded: str
    broken: bool

    @property
    def as_printed(self) -> str:
        return self.folded + BREAK * self.broken

    @property
    def error_rate(self) -> float:
        label, draft = letters(self.folded), letters(self.draft.folded)
        return Levenshtein.normalized_distance(label, draft)


def align(pages: Sequence[Page], reference: Reference, *, typed: Collection[str] = ()) -> Alignment:
    """Each page is its lines' names and drafts, in Tesseract's order.

    `typed` names the lines whose draft a person wrote. Labels take their hyphen from those.
    """
    drafts = [
        _draft(name, number, text) for number, page in enumerate(pages) for name, text in page
    ]
    matches, misreading = _match(drafts, reference)
    found_pages = _pages_found(drafts, matches)
    if drafts and not found_pages:
        raise UnrelatedTextError(
            f"{reference.source}: the pages were not found in this text, so no line got a label. "
            "Check that it is the text of this book and volume, in the print's own language and "
            "script. If it is, the start model reads the print too poorly: try another."
        )
    texts = [reference.text[match.start.position : match.end.position].strip() for match in matches]
    hyphen = book_hyphen(reference, texts, (draft.text for draft in drafts if draft.name in typed))
    lines = {draft.name: AlignedLine(None, Doubt.NOT_FOUND) for draft in drafts}
    bare_breaks = _breaks_without_hyphens(matches)
    for match, label in zip(matches, texts, strict=True):
        doubt = _doubt(match, reference, misreading, on_found_page=match.draft.page in found_pages)
        if match.broken:
            known = reference.breaks.get(match.end.position)
            if known or shows_hyphen(match.folded, match.draft.folded):
                label += known or hyphen
            elif not bare_breaks:
                label, doubt = label + hyphen, doubt or Doubt.UNCLEAR_HYPHEN
        lines[match.draft.name] = AlignedLine(normalise(label), doubt)
    with_text = {draft.page for draft in drafts if len(letters(draft.folded)) >= 20}
    alignment = Alignment(
        lines=lines,
        pages_not_found=len(with_text - found_pages),
        hyphen=hyphen if any(match.broken for match in matches) else None,
        conventions=(),
        markup=reference.markup,
    )
    return _with_conventions(alignment, ((draft.name, draft.text) for draft in drafts))


def align_folder(
    folder: LineFolder, reference: Reference, only_pages: Container[str] | None = None
) -> Alignment:
    """Write the sure labels, and take back earlier ones that are not. A person's lines stay."""
    lines = folder.lines()
    if only_pages is not None:  # The others may have been aligned to another text.
        lines = [line for line in lines if not line.page or line.page in only_pages]
    typed = {line.name: line.truth or "" for line in lines if line.status is Status.TYPED}
    order = {name: at for page in folder.index.pages() for at, name in enumerate(page.lines)}
    pages: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: (line.page, order.get(line.name, 0))):
        pages[line.page].append((line.name, typed.get(line.name, line.draft)))
    alignment = align(list(pages.values()), reference, typed=typed)
    labels = alignment.labelled
    folder.write_aligned({line.name: labels.get(line.name) for line in lines})
    return _with_conventions(
        alignment, ((line.name, typed.get(line.name) or _first_reading(line)) for line in lines)
    )


def _first_reading(line: FolderLine) -> str:
    """Later drafts come from a model that has learnt the text's conventions, and hide them."""
    return line.place.found.text if line.place else line.draft


def _with_conventions(alignment: Alignment, readings: Iterable[tuple[str, str]]) -> Alignment:
    labels = alignment.labelled
    pairs = ((labels[name], reading) for name, reading in readings if name in labels)
    return dataclasses.replace(alignment, conventions=find_conventions(pairs))


def _draft(name: str, page: int, text: str) -> _Draft:
    text = normalise(text) if len(text) <= _LONGEST_DRAFT else ""
    return _Draft(name, page, text, fold(without_idle_spaces(text)))


def _match(drafts: Sequence[_Draft], reference: Reference) -> tuple[list[_Match], Misreading]:
    index, text = reference.index, reference.folded
    spots = place_lines([letters(draft.folded) for draft in drafts], index)
    placed = [draft for draft, spot in zip(drafts, spots, strict=True) if spot]
    spans = [
        Span(int(index.positions[spot.start]), int(index.positions[spot.end - 1]) + 1, draft.folded)
        for draft, spot in zip(drafts, spots, strict=True)
        if spot
    ]
    misreading = Misreading((text[span.start : span.end], span.draft) for span in spans)
    # Rough places say nothing of how hyphens and last marks are read. The first exact ones do.
    for _ in range(2):
        matches = [
            _Match(
                draft=draft,
                start=start,
                end=end,
                folded=folded,
                broken=splits_word(reference, end.position),
            )
            for draft, (start, end) in zip(
                placed, find_edges(spans, reference, misreading), strict=True
            )
            if (folded := text[start.position : end.position].strip())
        ]
        misreading = Misreading((match.as_printed, match.draft.folded) for match in matches)
    return matches, misreading


def _pages_found(drafts: Sequence[_Draft], matches: Sequence[_Match]) -> set[int]:
    """Any two books share phrases, but not lines that go on from each other for much of a page."""
    length: defaultdict[int, int] = defaultdict(int)
    found: defaultdict[int, int] = defaultdict(int)
    for draft in drafts:
        length[draft.page] += len(draft.folded)
    for match in matches:
        whole_book = len(drafts) == 1
        if (match.start.shared or match.end.shared or whole_book) and match.error_rate < 0.5:
            found[match.draft.page] += len(match.draft.folded)
    return {page for page in found if found[page] >= min(0.3 * length[page], 600)}


def _breaks_without_hyphens(matches: Sequence[_Match]) -> bool:
    """Early printers often set none. Only good drafts can tell that from a hyphen not read."""
    broken = [match for match in matches if match.broken and match.end.shared]
    bare = sum(not shows_hyphen(match.folded, match.draft.folded) for match in broken)
    return (
        bare > max(5, 0.25 * len(broken))
        and statistics.fmean(match.error_rate for match in broken) < 0.08
    )


def _doubt(
    match: _Match, reference: Reference, misreading: Misreading, *, on_found_page: bool
) -> Doubt | None:
    length, neighbours = len(letters(match.folded)), match.start.shared + match.end.shared
    most_errors = (
        (0.15 if length >= 20 else -1),
        (0.35 if length >= 12 else 0.2 if length >= 4 else -1),
        0.8 if length >= 12 else 0.5,
    )[neighbours]
    if not on_found_page or match.error_rate > most_errors:
        return Doubt.WEAK_MATCH
    if doubt := find_doubt(
        match.as_printed, match.draft.folded, misreading, reference.folded_words
    ):
        return doubt
    if min(match.start.margin, match.end.margin) < _SURE_MARGIN:
        return Doubt.UNCLEAR_EDGE
    first = bisect.bisect_right(reference.seams, match.start.position)
    last = bisect.bisect_left(reference.seams, match.end.position)
    for seam in reference.seams[first:last]:
        if reference.folded[max(0, seam - 2) : seam + 2] not in match.draft.folded:
            return Doubt.EXTRA_INK
    return None
