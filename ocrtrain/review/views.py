"""Which lines each view lists, and in what order."""

import regex
from rapidfuzz.distance import Levenshtein

from ocrtrain.book.folder import FolderLine
from ocrtrain.errors import UsageError
from ocrtrain.review.catalogue import Catalogue, view_of
from ocrtrain.review.hints import slips_in
from ocrtrain.review.messages import SearchQuery, View
from ocrtrain.review.order import most_useful_first
from ocrtrain.review.reader import ModelReader
from ocrtrain.text.normalise import normalise


def listed(view: View, catalogue: Catalogue, reader: ModelReader | None) -> list[FolderLine]:
    if view == "todo":
        return most_useful_first(catalogue.lines())
    lines = sorted(catalogue.all_lines(), key=lambda line: line.name)
    if view == "slips":
        lines = [line for line in lines if line.truth and not line.checked]
        odd = [line for line in lines if slips_in(line.text, line.truth, catalogue.spellings)]
        contradicted = reader.contradicted(lines) if reader else []
        return list({line.name: line for line in contradicted + odd}.values())
    lines = [line for line in lines if view_of(line) == view]
    if view == "aligned":
        # A wrong label is likeliest where the image spoke against it before the model learnt it,
        # and next where it differs most from the newest reading.
        lines.sort(key=lambda line: Levenshtein.normalized_similarity(line.text, line.draft))
        lines.sort(key=lambda line: -line.evidence)
    return lines


def found(query: SearchQuery, catalogue: Catalogue) -> list[FolderLine]:
    """The lines whose text matches. If there are none, the lines whose name matches."""
    lines, pattern = sorted(catalogue.all_lines(), key=lambda line: line.name), pattern_for(query)
    by_text = [line for line in lines if pattern.search(line.text)]
    return by_text or [line for line in lines if pattern.search(line.name)]


def pattern_for(query: SearchQuery) -> regex.Pattern[str]:
    if not query["text"]:
        raise UsageError("Type something to search for.")
    # The bars keep `normalise` from stripping a space at either end, which is part of the query.
    literal = regex.escape(normalise(f"|{query['text']}|")[1:-1])
    return regex.compile(rf"(?<!\w){literal}(?!\w)" if query["whole_words"] else literal)
