"""The validation set: lines that are kept out of training, by which each round is judged."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from ocrtrain.book.reading import ReadBook
from ocrtrain.data.holdout import FEWEST_TO_SPLIT
from ocrtrain.labelling.labels import LabelKind, LineLabel
from ocrtrain.recognition.book_reader import counted
from ocrtrain.recognition.decoding import Reading
from ocrtrain.scoring.rates import Estimate, estimate_difference

_MOST_LINES = 100
# With fewer, two or three chance errors make a standard error, so it takes two to undo a round.
_FEW_LINES = 20
# The language model is counted from the earlier model's drafts, and so favours its habits. A rise
# of this much surprise, about one error in 400 characters, is therefore no sign of harm.
_HARMLESS_SURPRISE = 2.0


@dataclass(frozen=True)
class ValidationSet:
    # By line name.
    texts: dict[str, str]
    # The start model's readings of them.
    before: dict[str, str]
    # Otherwise the texts are pseudo-labels, which give no error rate.
    is_truth: bool

    def cer(self, readings: Mapping[str, str]) -> float | None:
        if not (self.is_truth and self.texts):
            return None
        return 100 * sum(self._edits(readings)) / sum(self._lengths())

    def has_more_errors(self, readings: Mapping[str, str]) -> bool:
        """Than the start model."""
        rise = estimate_difference(self._edits(self.before), self._edits(readings), self._lengths())
        return rise.low > 0 if len(self.texts) < _FEW_LINES else _is_clear(rise)

    def _edits(self, readings: Mapping[str, str]) -> list[int]:
        return [Levenshtein.distance(text, readings[name]) for name, text in self.texts.items()]

    def _lengths(self) -> list[int]:
        return [len(text) for text in self.texts.values()]


def held_back(labels: Sequence[LineLabel]) -> tuple[dict[str, str], bool]:
    """Some lines' texts by name, and whether they are truth. Of few true lines, none is taken."""
    whole = [label for label in labels if label.text and not label.doubtful_words]
    truths = {label.line.name: label.text for label in whole if label.kind == LabelKind.TRUTH}
    if len(truths) >= FEWEST_TO_SPLIT:
        return _some(truths, max(len(truths) // 20, min(len(truths) // 5, 20))), True
    pseudo = {
        label.line.name: label.text for label in labels if label.kind == LabelKind.PSEUDO_LABEL
    }
    return _some(pseudo, max(len(pseudo) // 20, min(len(pseudo) // 8, 40))), False


def surprise_added(book: ReadBook, readings: Mapping[str, Reading]) -> Estimate:
    """How much less likely these readings are than those in `book`, by its language model.

    It is in hundredths of a nat for each character. A misreading is nearly always less like the
    book than the right word is, so this rises and falls with the errors. A reading that is shorter
    is charged for what it leaves out.
    """
    before, after, lengths = [], [], []
    for number, read in enumerate(book.lines):
        if read.line.name in readings:
            around = book.language.surroundings(number)
            old, new = counted(read.alone).text, counted(readings[read.line.name]).text
            surprise = -book.language.log_chance(old, around)
            missing = (len(old) - len(new)) * surprise / max(1, len(old))
            before.append(surprise)
            after.append(missing - book.language.log_chance(new, around))
            lengths.append(max(1, len(old)))
    return estimate_difference(before, after, lengths) if lengths else Estimate(0, 0, 0)


def is_less_like_the_book(book: ReadBook, readings: Mapping[str, Reading]) -> bool:
    rise = surprise_added(book, readings)
    return rise.low > 0 and rise.value > _HARMLESS_SURPRISE


def _is_clear(rise: Estimate) -> bool:
    """Whether it is over about one standard error."""
    return rise.value > (rise.high - rise.value) / 2


def _some(texts: Mapping[str, str], count: int) -> dict[str, str]:
    """By a hash of the names, so that more truth leaves the choice much as it was."""
    names = sorted(texts, key=lambda name: zlib.crc32(name.encode(errors="replace")))
    return {name: texts[name] for name in names[: min(count, _MOST_LINES)]}
