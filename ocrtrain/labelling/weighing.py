"""Decides, for each place where an aligned label differs from the reading, which of them is right.

The model may have misread the print. Or the text has a slip, such as an OCR error, or the edition
has its own wording, such as a modern spelling. Two things tell these apart. A network that misreads
mostly has the right wording as its second choice. And a slip of the text is unlikely in the text's
own language, while an edition's wording is usual there.

How common each cause is in this book, and for each pair of written and seen characters, is learnt
from all the differences together, by expectation maximisation.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.book.reading import ReadBook
from ocrtrain.labelling.alignment import AlignedLine, Alignment, Doubt
from ocrtrain.labelling.conventions import Conventions, is_spacing_of_punctuation
from ocrtrain.labelling.differences import Comparison, Difference, compare
from ocrtrain.language.book_language import BookLanguage, CountedLine
from ocrtrain.recognition.book_reader import BookReader

# The next three were measured on ten books, with faults planted in their transcriptions.
# The evidence against a right text falls off exponentially, with this mean.
_MISREADING_EVIDENCE = 3.0
# The evidence against a wrong text is about normal up to its mean, and level from there on.
_FAULT_EVIDENCE, _FAULT_SPREAD = 10.0, 3.2
# For a misreading, a slip and an edition's wording: the mean and the spread of the log of how much
# likelier the reading is than the label, in the text's language.
_LANGUAGE_MEANS, _LANGUAGE_SPREADS = np.array([-7, 7, -11]), np.array([8, 7, 7])
# What is assumed of a character that the model cannot write, and that the text seldom has.
_UNKNOWN_EVIDENCE = 7.0
# Before a book's differences are seen, the causes count as having been met so often.
_CAUSES_ASSUMED = np.array([2, 0.3, 0.3])
# One pair of characters outweighs the book's average after about so many sightings.
_PAIR_SIGHTINGS = 3
_ITERATIONS = 15
# A label is stored if it is at most this likely to have a fault. A word is learnt likewise.
_MOST_RISK = 0.3
# A text is modernised if it has more than so many spellings of its own for each line.
_MOST_RESPELLINGS = 0.15
# Spacing at punctuation is the text's own affair, unless the log of how much likelier the reading's
# is in the text's language exceeds this. Then the text breaks its own habit.
_UNUSUAL_SPACING = 3.0
_MISREADING, _EDITION = 0, 2


class _Case(NamedTuple):
    comparison: Comparison
    difference: Difference
    evidence: float
    language: float

    @property
    def is_in_letters(self) -> bool:
        return any(map(str.isalnum, self.difference.written + self.difference.seen))


def weigh(alignment: Alignment, book: ReadBook) -> Alignment:
    """The same alignment, with a doubt on each label that the image contradicts."""
    labels = {name: line.label for name, line in alignment.lines.items() if line.label}
    comparisons = [
        compare(read, labels[read.line.name]) for read in book.lines if read.line.name in labels
    ]
    language = BookLanguage(
        [CountedLine(each.label, [1.0] * len(each.label)) for each in comparisons]
    )
    for is_modernised in (False, True):
        conventions = Conventions(comparisons, book.reader, is_modernised=is_modernised)
        cases = _cases(comparisons, conventions, language, book.reader)
        causes = _causes(cases)
        respellings = causes[[case.is_in_letters for case in cases], _EDITION].sum()
        if respellings <= _MOST_RESPELLINGS * len(comparisons):
            break
    by_line: defaultdict[str, list[tuple[_Case, float]]] = defaultdict(list)
    for case, risk in zip(cases, (1 - causes[:, _MISREADING]).tolist(), strict=True):
        by_line[case.comparison.name].append((case, risk))
    lines = {name: _judged(line, by_line[name]) for name, line in alignment.lines.items()}
    return replace(alignment, lines=lines, conventions=conventions.of_the_text)


def _cases(
    comparisons: Sequence[Comparison],
    conventions: Conventions,
    language: BookLanguage,
    reader: BookReader,
) -> list[_Case]:
    cases = []
    for number, each in enumerate(comparisons):
        if differences := [d for d in each.differences if not conventions.explain(d)]:
            around = language.surroundings(number)
            as_written = language.log_chance(each.label, around)
            for difference in differences:
                gain = language.log_chance(each.label_as_seen(difference), around) - as_written
                if gain < _UNUSUAL_SPACING and is_spacing_of_punctuation(each, difference):
                    continue
                evidence = each.evidence(difference, reader, conventions.stand_ins)
                evidence = _UNKNOWN_EVIDENCE if evidence is None else max(0, evidence)
                cases.append(_Case(each, difference, evidence, gain))
    return cases


def _causes(cases: Sequence[_Case]) -> Floats:
    """A row for each: the probabilities of a misreading, a slip and an edition's wording."""
    if not cases:
        return np.zeros((0, len(_CAUSES_ASSUMED)))
    evidence = np.array([case.evidence for case in cases])
    language = np.clip([case.language for case in cases], -15, 10)[:, None]
    misread = np.exp(-evidence / _MISREADING_EVIDENCE) / _MISREADING_EVIDENCE
    faulty = _normal(np.minimum(evidence, _FAULT_EVIDENCE), _FAULT_EVIDENCE, _FAULT_SPREAD)
    fits = np.column_stack([misread, faulty, faulty]) * _normal(
        language, _LANGUAGE_MEANS, _LANGUAGE_SPREADS
    )
    # Editions take more liberties with punctuation than with letters.
    kinds = np.array([case.is_in_letters for case in cases], int)
    pairs = np.unique([repr(case.difference[:2]) for case in cases], return_inverse=True)[1]
    causes = _as_shares(fits)
    for _ in range(_ITERATIONS):
        usual = _as_shares(_sums(causes, kinds) + _CAUSES_ASSUMED)
        # A difference does not vouch for itself.
        causes = _as_shares(fits * (_sums(causes, pairs) - causes + _PAIR_SIGHTINGS * usual))
    return causes


def _normal(values: Floats, mean: float | Floats, spread: float | Floats) -> Floats:
    density: Floats = np.exp(-0.5 * ((values - mean) / spread) ** 2) / (
        spread * math.sqrt(math.tau)
    )
    return density


def _as_shares(rows: Floats) -> Floats:
    shares: Floats = rows / rows.sum(axis=1, keepdims=True)
    return shares


def _sums(rows: Floats, groups: Integers) -> Floats:
    """For each row, the sum of all rows of its group."""
    return np.column_stack([np.bincount(groups, column) for column in rows.T])[groups]


def _judged(line: AlignedLine, cases: Sequence[tuple[_Case, float]]) -> AlignedLine:
    if not cases:
        return line
    line = line._replace(evidence=max(case.evidence for case, _ in cases))
    if 1 - math.prod(1 - risk for _, risk in cases) <= _MOST_RISK:
        return line
    worst, highest = max(cases, key=lambda pair: pair[1])
    contested = (case for case, risk in cases if risk >= min(highest, _MOST_RISK))
    words = frozenset().union(*(case.comparison.words_at(case.difference) for case in contested))
    surplus = len(worst.difference.seen) - len(worst.difference.written)
    doubt = (
        Doubt.OTHER_WORDING
        if abs(surplus) < 2
        else Doubt.EXTRA_INK
        if surplus > 0
        else Doubt.MISSING_INK
    )
    return line._replace(doubt=line.doubt or doubt, contested_words=words)
