"""Rewrites a model's readings in the conventions of some true lines, such as ¬ for a hyphen.

Then both kinds of label can be learnt together from the first round on. A model that first learns
a few true lines alone forgets the letters that those lack, and later rounds learn its new errors.
"""

from collections import Counter
from collections.abc import Sequence

from ocrtrain.book.reading import ReadBook
from ocrtrain.labelling.conventions import Conventions, are_forms, is_spacing_of_punctuation
from ocrtrain.labelling.differences import Comparison, Difference, compare
from ocrtrain.labelling.labels import LineLabel
from ocrtrain.text.normalise import CharacterMap
from ocrtrain.text.writing import HYPHENS

# A form is replaced if the true lines have another for this share of it, and at least so often.
_USUAL_SHARE, _LEAST_TIMES = 0.7, 2
# The share of the characters in which conventions may still clash after that.
_MOST_CLASHES = 0.005
_LINE_END = "\n"


def respelt(
    pseudo: Sequence[LineLabel], true: Sequence[LineLabel], book: ReadBook
) -> list[LineLabel] | None:
    """None if the true lines have conventions that no replacement can follow, such as ꝛ and r."""
    texts = {label.line.name: label.text for label in true}
    comparisons = [compare(r, texts[r.line.name]) for r in book.lines if r.line.name in texts]
    conventions = Conventions(comparisons, book.reader)
    clashes = Counter(
        (_form_read(each, difference), difference.written)
        for each in comparisons
        for difference in each.differences
        if conventions.explain(difference) or is_spacing_of_punctuation(each, difference)
    )
    readings = "".join(each.reading + _LINE_END for each in comparisons)
    replacements = {
        read: written
        for (read, written), times in clashes.items()
        if read.strip()
        and are_forms(read.strip(), written)
        and times >= max(_LEAST_TIMES, _USUAL_SHARE * readings.count(read))
    }
    left = sum(times for (read, _), times in clashes.items() if read not in replacements)
    if left > _MOST_CLASHES * len(readings):
        return None
    character_map = CharacterMap(replacements)
    return [_with(character_map, label) for label in pseudo]


def _form_read(comparison: Comparison, difference: Difference) -> str:
    """A hyphen at the end of a line is a form of its own."""
    is_last = difference.in_reading == len(comparison.reading) - 1
    return difference.seen + _LINE_END * (is_last and difference.seen in set(HYPHENS))


def _with(replacements: CharacterMap, label: LineLabel) -> LineLabel:
    def replaced(text: str) -> str:
        return replacements.apply(text, Counter()).strip()

    doubtful = (replaced(word + end) for word in label.doubtful_words for end in ("", _LINE_END))
    return label._replace(text=replaced(label.text + _LINE_END), doubtful_words=frozenset(doubtful))
