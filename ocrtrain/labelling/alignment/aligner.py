"""From drafts and a text to labels."""

from collections.abc import Collection, Sequence

from ocrtrain.errors import DataError
from ocrtrain.labelling.alignment.folding import fold, letters, without_idle_spaces
from ocrtrain.labelling.alignment.hyphens import book_hyphen
from ocrtrain.labelling.alignment.labelling import Labeller
from ocrtrain.labelling.alignment.matching import Draft, found_pages, match_drafts
from ocrtrain.labelling.alignment.reference import Reference
from ocrtrain.labelling.alignment.result import AlignedLine, Alignment, Doubt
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
    return Alignment(
        lines=lines,
        pages_not_found=len(with_text - found),
        hyphen=hyphen if any(match.broken for match in matches) else None,
        markup=reference.markup,
    )


def _draft(name: str, page: int, text: str) -> Draft:
    text = normalise(text) if len(text) <= _LONGEST_DRAFT else ""
    return Draft(name, page, text, fold(without_idle_spaces(text)))
