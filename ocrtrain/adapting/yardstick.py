"""Lines that are kept out of training, by which each round is measured."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.book import BookLine
from ocrtrain.adapting.guessing import Guess
from ocrtrain.scoring.rates import estimate_difference

FEWEST_TO_HOLD_BACK = 20

_MOST_LINES = 100
# Without truth: in this share of the characters, a model may depart from its start's sure readings.
_MOST_DRIFT = 0.04


@dataclass(frozen=True)
class Yardstick:
    # By line name.
    texts: dict[str, str]
    # The start model's readings of them.
    before: dict[str, str]
    # Otherwise they are the start model's surest guesses, which show drift but no error rate.
    is_truth: bool

    def cer(self, readings: Mapping[str, str]) -> float | None:
        if not (self.is_truth and self.texts):
            return None
        return 100 * sum(self._edits(readings)) / sum(self._lengths())

    def is_worse(self, readings: Mapping[str, str]) -> bool:
        """Than the start model, and by more than chance explains."""
        if not self.texts:
            return False
        change = estimate_difference(
            self._edits(self.before), self._edits(readings), self._lengths()
        )
        if self.is_truth:
            return change.value > (change.high - change.value) / 2  # about one standard error
        return change.value > 100 * _MOST_DRIFT

    def _edits(self, readings: Mapping[str, str]) -> list[int]:
        return [Levenshtein.distance(text, readings[name]) for name, text in self.texts.items()]

    def _lengths(self) -> list[int]:
        return [len(text) for text in self.texts.values()]


def held_back_truth(book: Sequence[BookLine]) -> dict[str, str]:
    truths = {line.name: line.truth for line in book if line.truth}
    if len(truths) < FEWEST_TO_HOLD_BACK:
        return {}
    return _some(truths, max(len(truths) // 20, min(len(truths) // 5, 20)))


def held_back_guesses(guesses: Mapping[str, Guess]) -> dict[str, str]:
    sure = {name: guess.text for name, guess in guesses.items() if guess.agreement == 1}
    return _some(sure, min(len(sure) // 3, 12))


def _some(texts: Mapping[str, str], count: int) -> dict[str, str]:
    """By a hash of the names, so that more truth leaves the choice much as it was."""
    names = sorted(texts, key=lambda name: zlib.crc32(name.encode(errors="replace")))
    return {name: texts[name] for name in names[: min(count, _MOST_LINES)]}
