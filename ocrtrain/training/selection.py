"""Decides which of a run's models is kept. The start model of a fine-tuning run competes too."""

from collections.abc import Sequence
from dataclasses import replace

from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.scoring.rates import estimate_difference
from ocrtrain.training.samples import EvalKind, Samples
from ocrtrain.training.screening import Screen
from ocrtrain.training.state import Best, Origin, Position


class Selection:
    """It keeps its state in `position`: the best model's errors, and the eval lines in doubt."""

    def __init__(
        self, samples: Samples, origin: Origin, position: Position, screen: Screen | None
    ) -> None:
        """Without a `screen`, no eval line is doubted."""
        if samples.evaluation is None:
            raise ValueError("models cannot be chosen without eval lines")
        self._at, self._corpus = position, samples.evaluation
        self._start_edits, self._start_cer = origin.start_edits, origin.start_cer
        are_rendered = samples.training is None and not samples.evaluation_is_given
        self._screen = None if are_rendered else screen
        self._counts_all = samples.evaluation_is_given
        self._start_competes = (
            origin.fine_tuning and bool(origin.start_edits) and samples.kind != EvalKind.TEACHER
        )
        # The eval lines cannot show what it is worth to have learnt a character that they lack.
        self._has_unmeasured_gain = not self._corpus.characters.keys() >= set(origin.new_characters)

    def note_mismatches(self, evaluation: Evaluation) -> None:
        """Judge the eval lines as the training lines are judged. The best CER changes with them."""
        at = self._at
        earlier, at.eval_mismatches = at.eval_mismatches, {}
        if self._screen:
            at.eval_mismatches = self._screen.mismatches_in(self._corpus, evaluation, earlier)
        if best := self._at.best:
            self._at.best = replace(best, cer=self._cer_of(best.edits))

    def counted_lines(self) -> list[int]:
        """The eval lines from which error rates are taken."""
        every = list(range(len(self._corpus)))
        if self._counts_all:
            return every
        return [index for index in every if index not in self._at.eval_mismatches] or every

    def counted(self, evaluation: Evaluation) -> Evaluation:
        return replace(evaluation, scores=[evaluation.scores[i] for i in self.counted_lines()])

    def start_cer(self) -> float | None:
        return self._cer_of(self._start_edits) if self._start_edits else self._start_cer

    def cer_to_beat(self) -> float | None:
        if self._at.best:
            return self._at.best.cer
        return self.start_cer() if self._start_competes else None

    def accepts(self, evaluation: Evaluation, *, is_final: bool) -> bool:
        """Whether this model is the one to keep from now on. If so, it is noted as the best.

        The final model has learnt most, so it wins over an earlier one unless it is worse by more
        than noise. But no model wins that is worse than the start.
        """
        edits, best = [score.edits for score in evaluation.scores], self._at.best
        if best and self._is_worse(edits, best.edits, allow_noise=is_final):
            return False
        allow_noise = is_final and self._has_unmeasured_gain
        if self._start_competes and self._is_worse(edits, self._start_edits, allow_noise):
            return False
        self._at.best = Best(self._at.lines, self._cer_of(edits), edits)
        return True

    def _is_worse(self, edits: Sequence[int], other: Sequence[int], allow_noise: bool) -> bool:
        counted = self.counted_lines()
        difference = estimate_difference(
            [other[i] for i in counted], [edits[i] for i in counted], self._lengths(counted)
        )
        return (difference.low if allow_noise else difference.value) > 0

    def _cer_of(self, edits: Sequence[int]) -> float:
        counted = self.counted_lines()
        return 100 * sum(edits[index] for index in counted) / sum(self._lengths(counted))

    def _lengths(self, indices: list[int]) -> list[int]:
        lengths: list[int] = self._corpus.table["length"][indices].tolist()
        return lengths
