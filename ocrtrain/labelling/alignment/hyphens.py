"""The hyphen at the end of a line, which is printed but which an e-text leaves out."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz.distance import Levenshtein

from ocrtrain.labelling.alignment.reference import Reference
from ocrtrain.text.writing import HYPHENS

_INSIDE_WORD = re.compile(rf"(?<=[^\W\d_])[{HYPHENS}](?=[^\W\d_])")


def book_hyphen(reference: Reference, labels: Iterable[str], typed: Iterable[str]) -> str:
    """That of a person's lines, else of the text's own broken words, else of its compounds.

    Drafts have no say, since a model reads "-" for whatever it sees.
    """
    for hyphens in (
        (line[-1] for line in typed if len(line) > 1 and line[-1] in HYPHENS and line[-2] != " "),
        (reference.breaks.values()),
        (hyphen for label in labels for hyphen in _INSIDE_WORD.findall(label)),
    ):
        if counts := Counter(hyphens):
            return counts.most_common(1)[0][0]
    return "-"


def shows_hyphen(label: str, draft: str) -> bool:
    """Whether a folded draft has anything after the last letter of its folded label."""
    if not draft[-1].isalnum() and draft[-1] != label[-1]:
        return True
    return Levenshtein.distance(label, draft[:-1]) < Levenshtein.distance(label, draft)
