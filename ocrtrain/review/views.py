"""Which lines each view lists, and in what order."""

from collections.abc import Iterator
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from ocrtrain.errors import UsageError
from ocrtrain.pages.folder import FolderLine, Status
from ocrtrain.review.catalogue import Catalogue, view_of
from ocrtrain.review.hints import slips_in
from ocrtrain.review.order import most_useful_first
from ocrtrain.review.reader import Reader
from ocrtrain.text.normalise import normalise


class Search(NamedTuple):
    # Literal, with its letter case.
    text: str
    whole_words: bool

    def pattern(self) -> regex.Pattern[str]:
        if not self.text:
            raise UsageError("Type something to search for.")
        literal = regex.escape(_composed(self.text))
        return regex.compile(rf"(?<!\w){literal}(?!\w)" if self.whole_words else literal)


def listed(view: str, catalogue: Catalogue, reader: Reader | None) -> list[FolderLine]:
    if view == "todo":
        return most_useful_first(catalogue.lines())
    lines = sorted(catalogue.all_lines(), key=lambda line: line.name)
    if view == "slips":
        lines = [line for line in lines if line.truth and not line.checked]
        odd = [line for line in lines if slips_in(line.text, line.truth, catalogue.usage)]
        contradicted = reader.contradicted(lines) if reader else []
        return list({line.name: line for line in contradicted + odd}.values())
    lines = [line for line in lines if view_of(line) == view]
    if view == Status.ALIGNED:
        # A wrong alignment is likeliest where the text is furthest from what was read.
        lines.sort(key=lambda line: Levenshtein.normalized_similarity(line.text, line.draft))
    return lines


def found(search: Search, catalogue: Catalogue) -> list[FolderLine]:
    """By their text or, if no text has it, by their name."""
    lines, pattern = sorted(catalogue.all_lines(), key=lambda line: line.name), search.pattern()
    by_text = [line for line in lines if pattern.search(line.text)]
    return by_text or [line for line in lines if pattern.search(line.name)]


def replaced(search: Search, new: str, catalogue: Catalogue) -> Iterator[tuple[FolderLine, str]]:
    """Each line that would change, with its new text. None is left empty."""
    pattern = search.pattern()
    for line in found(search, catalogue):
        text = normalise(pattern.sub(lambda _: new, line.text))
        if line.status != Status.ASIDE and text and text != line.text:
            yield line, text


def _composed(text: str) -> str:
    """Normalised, but a space at either end is part of what is sought."""
    return normalise(f"|{text}|")[1:-1]
