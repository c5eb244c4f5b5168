"""Keeps a run from learning texts that cannot be their image's.

Every sample is judged when it comes up, by what the network reads in it then. So a wrong text is
left out the first time that it is seen, and a line that was left out in error comes back as soon
as the network reads it. Only lines with a high loss are looked at, which costs a clean run little.
"""

import functools
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Floats
from ocrtrain.data.corpus import Corpus
from ocrtrain.data.stream import Example
from ocrtrain.scoring.evaluation import Evaluation, LineScore
from ocrtrain.scoring.mismatches import TextAndReading, letters_of
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.training.state import Mismatch, ScreenState

# A wrong text costs about 4 for each of its characters, and one that is half wrong over 1.
_DOUBTFUL_LOSS = 1.0
# A line counts as read well if at most this percentage of its characters is missing or extra.
_READ_WELL_BCER = 40
# The network's confidence counts only while it reads this share of the recent lines well,
_LEAST_READ_WELL, _RECENT_LINES = 0.3, 32
# and only against a text of which it has read this share of the characters in such lines.
_LEAST_FAMILIAR = 0.9
# In a larger set, a reading is compared with the texts of so many lines to either side only.
_MOST_COMPARED, _NEIGHBOURS = 3000, 3
_COMMON_FROM = 3


class Judged(NamedTuple):
    """What one sample adds to the state. Ranks exchange these, so that their states stay equal."""

    key: str
    # None if it was trained on.
    mismatch: Mismatch | None
    # None if that says nothing about the network, since the text is known to be another line's.
    is_read_well: bool | None
    new_codes: tuple[int, ...] = ()


class OtherTexts:
    """The texts with which a line's reading is compared, as `letters_of` gives them.

    Texts that many lines have are not among them: an unsure network falls back on those.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def near(self, number: int) -> Sequence[str]:
        """`number` is the line's in the intake, which also has the lines that are held out."""
        if len(self._corpus.intake) <= _MOST_COMPARED:
            return self._all
        return self._of(range(number - _NEIGHBOURS, number + _NEIGHBOURS + 1))

    @functools.cached_property
    def _all(self) -> list[str]:
        return self._of(range(len(self._corpus.intake)))

    @functools.cached_property
    def _is_common(self) -> NDArray[np.bool_]:
        table, is_common = self._corpus.table, np.zeros(len(self._corpus.intake), bool)
        _, text_of_line, counts = np.unique(
            table["text_hash"], return_inverse=True, return_counts=True
        )
        is_common[table["number"]] = counts[text_of_line] >= _COMMON_FROM
        return is_common

    def _of(self, numbers: range) -> list[str]:
        intake = self._corpus.intake
        wanted = (n for n in numbers if 0 <= n < len(intake) and not self._is_common[n])
        return [letters_of(intake[number].text) for number in wanted]


class Screen:
    def __init__(self, state: ScreenState, alphabet: Alphabet, training: Corpus | None) -> None:
        """`state` is changed in place, by `note` alone."""
        self._state, self._alphabet, self._training = state, alphabet, training
        self._others = OtherTexts(training) if training else None
        self._familiar = set(state.familiar)

    def was_left_out(self, example: Example) -> bool:
        return example.key in self._state.left_out

    def doubts(self, example: Example, loss: float) -> bool:
        """Whether a sample is worth judging. An empty text is one that says there is no text."""
        return example.key is not None and loss > _DOUBTFUL_LOSS * len(example.sample.labels) > 0

    def judge(
        self, example: Example, reading: str, confidence: Callable[[], float]
    ) -> Judged | None:
        """None if the sample is to be trained on. `confidence` may cost a pass of the network."""
        pair = TextAndReading(example.text, reading)
        if example.key is None or not pair.differ_much():
            return None
        mismatch = Mismatch(example.source, example.text, reading)
        if pair.fits_another(self._near(example)):
            return Judged(example.key, mismatch, is_read_well=None)
        labels, was_left_out = example.sample.labels.tolist(), self.was_left_out(example)
        if self.rules_out(pair, labels, confidence, was_left_out=was_left_out):
            return Judged(example.key, mismatch, is_read_well=False)
        return None

    def _near(self, example: Example) -> Sequence[str]:
        if self._others is None or example.number is None:
            return ()
        return self._others.near(example.number)

    def mismatches_in(
        self, corpus: Corpus, evaluation: Evaluation, earlier: Container[int] = ()
    ) -> dict[int, Mismatch]:
        """Judges lines that have been scored, by index. `earlier` are those found last time."""
        is_same_source = self._training is not None and self._training.intake is corpus.intake
        others = self._others if self._others and is_same_source else OtherTexts(corpus)

        def is_mismatch(index: int, score: LineScore) -> bool:
            pair = TextAndReading(score.truth, score.reading)
            if not pair.differ_much():
                return False
            if pair.fits_another(others.near(int(corpus.table["number"][index]))):
                return True
            labels = self._alphabet.encode(score.truth) or []
            return self.rules_out(
                pair, labels, lambda: score.confidence, was_left_out=index in earlier
            )

        return {
            index: Mismatch(score.source, score.truth, score.reading)
            for index, score in enumerate(evaluation.scores)
            if is_mismatch(index, score)
        }

    def rules_out(
        self,
        pair: TextAndReading,
        labels: Sequence[int],
        confidence: Callable[[], float],
        *,
        was_left_out: bool,
    ) -> bool:
        """Whether the network is fit to judge this text, and contradicts it."""
        if self._state.share_read_well < _LEAST_READ_WELL:
            return False
        if was_left_out and pair.are_unrelated():
            return True
        familiar = sum(code in self._familiar for code in labels)
        if not labels or familiar < _LEAST_FAMILIAR * len(labels):
            return False
        return pair.contradict(confidence=1) and pair.contradict(confidence())

    def trained_on(self, example: Example, read: Sequence[int], bcer: float) -> Judged:
        is_read_well = bcer <= _READ_WELL_BCER
        new: tuple[int, ...] = ()
        if is_read_well and not self._familiar.issuperset(read):
            new = tuple(set(read).intersection(example.sample.labels.tolist()) - self._familiar)
        return Judged(example.key or "", None, is_read_well, new)

    def note(self, samples: Iterable[Judged]) -> None:
        state = self._state
        for key, mismatch, is_read_well, new_codes in samples:
            if mismatch:
                state.left_out[key] = mismatch
            else:
                state.left_out.pop(key, None)
            if is_read_well is not None:
                state.share_read_well += (is_read_well - state.share_read_well) / _RECENT_LINES
            self._familiar.update(new_codes)
        if len(self._familiar) > len(state.familiar):
            state.familiar = sorted(self._familiar)


def mean_confidence(output: Floats, null: int) -> float:
    """Over the codes that greedy decoding reads, the highest probability that each reaches."""
    best = output.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(output.max(axis=1), starts)[best[starts] != null]
    return float(peaks.mean()) if len(peaks) else 0.0
