"""From drafts and a text to labels."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence

from ocrtrain.adapting.alignment.conventions import find_conventions
from ocrtrain.adapting.alignment.folding import fold, letters, without_idle_spaces
from ocrtrain.adapting.alignment.hyphens import book_hyphen
from ocrtrain.adapting.alignment.labelling import Labeller
from ocrtrain.adapting.alignment.matching import Draft, found_pages, match_drafts
from ocrtrain.adapting.alignment.reference import Reference
from ocrtrain.adapting.alignment.result import AlignedLine, Alignment, Doubt
from ocrtrain.errors import DataError
from ocrtrain.pages.folder import FolderLine, LineFolder, Status
from ocrtrain.text.normalise import normalise

Page = Sequence[tuple[str, str]]

# A longer draft is no printed line, and would take quadratic time.
_LONGEST_DRAFT = 500


class UnrelatedTextError(DataError):
    """A text in which the pages are not found."""


def align(pages: Sequence[Page], reference: Reference, *, typed: Collection[str] = ()) -> Alignment:
    """Each page is its lines' names and drafts, in Tesseract's order.

    `typed` names the lines whose draft a person wrote. Labels take their hyphen from those.
    """
    drafts = [
        _draft(name, number, text) for number, page in enumerate(pages) for name, text in page
    ]
    matches, misreading = match_drafts(drafts, reference)
    found = found_pages(drafts, matches)
    if drafts and not found:
        raise UnrelatedTextError(
            f"{reference.source}: the pages were not found in this text, so no line got a label. "
            "Check that it is the text of this book and volume, in the print's own language and "
            "script. If it is, the start model reads the print too poorly: try another."
        )
    matches = [match for match in matches if match.draft.page in found]
    hyphen = book_hyphen(
        reference,
        labels=(match.text for match in matches),
        typed=(draft.text for draft in drafts if draft.name in typed),
    )
    labeller = Labeller(matches, reference, misreading, hyphen)
    lines = {draft.name: AlignedLine(None, Doubt.NOT_FOUND) for draft in drafts}
    lines |= {match.draft.name: labeller.label(match) for match in matches}
    with_text = {draft.page for draft in drafts if len(letters(draft.folded)) >= 20}
    alignment = Alignment(
        lines=lines,
        pages_not_found=len(with_text - found),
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
    labels = {name: line.label for name, line in alignment.lines.items()}
    pairs = [(label, reading) for name, reading in readings if (label := labels.get(name))]
    return dataclasses.replace(alignment, conventions=find_conventions(pairs))


def _draft(name: str, page: int, text: str) -> Draft:
    text = normalise(text) if len(text) <= _LONGEST_DRAFT else ""
    return Draft(name, page, text, fold(without_idle_spaces(text)))
