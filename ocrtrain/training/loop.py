"""The training loop. It steps and evaluates, writes nothing, and tells a listener what happens."""

import copy
import functools
import logging
import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ocrtrain.data.line import Rejection
from ocrtrain.errors import DataError, TrainingError
from ocrtrain.network.model import Model
from ocrtrain.recognition.decoding import spell_codes
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.training import events
from ocrtrain.training.evaluator import Evaluator
from ocrtrain.training.learner import Learner, LearntLine
from ocrtrain.training.measures import DELTA
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.recipe import Recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.screening import Screen
from ocrtrain.training.selection import Selection
from ocrtrain.training.state import Mismatch, StartingPoint
from ocrtrain.training.tally import Tally

_PROGRESS_LINES = 100
_MOST_ROLLBACKS = 10
# One line can make a gradient overflow. Only so many batches in a row mean ruined weights.
_UNSOUND_IN_A_ROW = 3
# An eval CER this many points above the best means that the weights are ruined.
_DIVERGED = 50
# A run is refused if it leaves out more than this share of its lines, once it has seen so many.
_MOST_LEFT_OUT, _LINES_TO_TELL = 0.8, 32
# If it leaves out this share, and has made between so many passes, it reads all lines at its end.
_SUSPICIOUS_SHARE, _FEW_PASSES = 0.01, (0.5, 4)

log = logging.getLogger(__name__)


class _Scoring(NamedTuple):
    evaluator: Evaluator
    selection: Selection


class Loop:
    def __init__(
        self,
        model: Model,
        samples: Samples,
        recipe: Recipe,
        start: StartingPoint,
        workers: Workers,
        ranks: Ranks,
        listener: events.LoopListener,
    ) -> None:
        self._recipe, self._lines, self._origin = recipe, samples, start.origin
        self._workers, self._ranks, self._emit = workers, ranks, listener
        self._at = copy.deepcopy(start.position)
        self._at.schedule.set_limit(recipe.limit, self._at.lines)
        if recipe.keep_mismatches:
            self._at.screen.left_out.clear()
        self._screen = Screen(self._at.screen, model.alphabet, samples.training)
        self._learner = Learner(model, samples, recipe, start, self._screen, workers, ranks)
        self._scoring: _Scoring | None = None
        if samples.evaluation is not None:
            screen = None if recipe.keep_mismatches else self._screen
            self._scoring = _Scoring(
                Evaluator(samples.evaluation, workers, ranks),
                Selection(samples, start.origin, self._at, screen),
            )
        elif recipe.limit is None:
            raise ValueError("a run without eval lines needs a limit")
        self._tally = Tally(start.arrays["tally"]["recent"] if start.arrays else None)
        # The best model so far or, while there is none, the start model. After resuming, its
        # evaluation is not known until it is made again.
        self._chosen = model
        self._evaluation: Evaluation | None = None
        self._unsound_in_a_row = 0

    def run(self, stop: threading.Event) -> events.Ended:
        self._emit(events.Started(self._at.lines, self._at.schedule.end, self._lines.kind.value))
        stopping = False
        while True:
            if self._scoring and self._evaluation_is_due():
                self._evaluate(*self._scoring)
            is_last = stopping or self._is_over()
            self._offer_checkpoint(is_last=is_last)
            if is_last:
                ended = self._end(*self._scoring) if self._scoring else self._end_with_last_model()
                self._emit(ended)
                return ended
            stopping = self._update(wants_to_stop=stop.is_set())

    def _is_over(self) -> bool:
        best, target = self._at.best, self._recipe.target_cer
        reached = best is not None and target is not None and best.cer <= target
        return reached or self._at.schedule.is_over(self._at.lines)

    def _update(self, *, wants_to_stop: bool) -> bool:
        """Returns whether any rank wants to stop."""
        at, batching = self._at, self._recipe.batching
        start, size = at.lines, batching.size_at(at.lines)
        end = min(batching.end_of(start), at.schedule.end or batching.end_of(start))
        step_share = at.schedule.rate(start, size) / 2**at.rollbacks
        step_share *= self._recipe.step_share_at(self._tally.means().bcer)
        update = self._learner.update(range(start, end), step_share, wants_to_stop=wants_to_stop)
        at.lines = end
        self._unsound_in_a_row = 0 if update.is_sound else self._unsound_in_a_row + 1
        if update.is_sound:
            self._tally.add(update.measures)
            at.imperfect_lines += int(np.count_nonzero(update.measures[:, DELTA]))
        elif self._unsound_in_a_row < _UNSOUND_IN_A_ROW:
            log.warning("The gradient at line %s is not finite. That batch is skipped.", f"{end:,}")
        else:
            self._roll_back("The loss is no longer finite")
        self._require_matching_lines()
        examples = list(map(self._example, update.lines))
        self._emit(events.Trained(end, at.schedule.end, at.schedule.earliest_end(end), examples))
        if end // _PROGRESS_LINES > start // _PROGRESS_LINES or at.schedule.is_over(end):
            means, rate = self._tally.means()._asdict(), self._recipe.learning_rate * step_share**2
            self._emit(events.Progress(end, at.imperfect_lines, **means, learning_rate=rate))
        return update.stopping

    def _require_matching_lines(self) -> None:
        left_out, lines = self._at.screen.left_out, self._at.lines
        seen = min(lines, len(self._lines.training)) if self._lines.training else lines
        if lines >= _LINES_TO_TELL and len(left_out) > _MOST_LEFT_OUT * seen:
            raise DataError(
                f"{len(left_out):,} of the first {seen:,} lines have a text that cannot be their "
                "image's. Check whether the texts have slipped against the images, as they do "
                "when one line is missing from a list."
                + "".join(f"\n  {r.source}: {r.detail}" for r in _rejections(left_out.values())[:5])
            )

    def _example(self, line: LearntLine) -> events.TrainedLine:
        reading = functools.partial(spell_codes, self._chosen.alphabet, line.codes_read)
        return events.TrainedLine(line.source, line.truth, reading)

    def _evaluation_is_due(self) -> bool:
        at, interval = self._at, self._recipe.eval_interval
        at_end = at.schedule.is_over(at.lines) and at.evaluated_at < at.lines
        return at_end or at.lines // interval > at.evaluated_at // interval

    def _evaluate(self, evaluator: Evaluator, selection: Selection) -> None:
        at, engine, optimiser = self._at, self._learner.engine, self._learner.optimiser
        if not optimiser.is_finite():
            self._roll_back("The weights are no longer finite")
        model = self._present_model()
        try:
            evaluation = evaluator.evaluate(model, engine)
        except Exception as error:
            self._offer_checkpoint(is_last=True)
            raise TrainingError(
                f"The evaluation at line {at.lines:,} failed: {error}\nThe training so far is "
                "safe in the checkpoint. The same command resumes with this evaluation."
            ) from error
        engine.load(optimiser.current)
        at.evaluated_at = at.lines
        is_final = at.schedule.is_over(at.lines)
        selection.note_mismatches(evaluation)
        counted, to_beat = selection.counted(evaluation), selection.cer_to_beat()
        if is_best := selection.accepts(evaluation, is_final=is_final):
            self._chosen, self._evaluation = model, evaluation
        elif to_beat is not None and to_beat < _DIVERGED < counted.cer - to_beat:
            self._roll_back(f"The {self._lines.kind.value} has jumped to {counted.cer:.1f} %")
        if at.schedule.observe(at.lines, counted.cer):
            measure, end = self._lines.kind.value, f"{at.schedule.end:,}"
            log.info("The %s has stopped falling. Cooling down until line %s.", measure, end)
        self._emit(
            events.Scored(
                lines=at.lines,
                imperfect_lines=at.imperfect_lines,
                model=model,
                evaluation=counted,
                counted=selection.counted_lines(),
                is_best=is_best,
                is_final=is_final,
                start_cer=selection.start_cer(),
            )
        )

    def _present_model(self) -> Model:
        model = replace(self._chosen, weights=self._learner.optimiser.averaged(), scales=None)
        return model.as_int() if self._recipe.as_int else model

    def _roll_back(self, cause: str) -> None:
        at = self._at
        at.rollbacks, self._unsound_in_a_row = at.rollbacks + 1, 0
        self._learner.optimiser.restart(self._chosen.weights)
        if at.rollbacks > _MOST_ROLLBACKS:
            raise TrainingError(
                f"{cause} at line {at.lines:,}, although the steps were halved "
                f"{_MOST_ROLLBACKS} times. Try a much lower --learning_rate, or a network without "
                "linear or relu layers."
            )
        log.warning(
            "%s at line %s. Going back to the weights of line %s, with steps half as long.",
            cause,
            f"{at.lines:,}",
            f"{at.best.lines if at.best else 0:,}",
        )

    def _offer_checkpoint(self, *, is_last: bool) -> None:
        self._emit(events.Resumable(self._at.lines, self._at.schedule.end, self._snapshot, is_last))

    def _snapshot(self) -> events.Snapshot | None:
        optimiser = self._learner.optimiser
        if not optimiser.is_finite():
            return None
        return events.Snapshot(
            model=self._chosen,
            position=replace(copy.deepcopy(self._at), optimiser_steps=optimiser.steps),
            arrays=optimiser.export() | {"tally": {"recent": self._tally.array()}},
        )

    def _end_with_last_model(self) -> events.Ended:
        at, optimiser = self._at, self._learner.optimiser
        if not optimiser.is_finite():
            self._roll_back("The weights are no longer finite")
        return events.Ended(
            lines=at.lines,
            finished=self._is_over(),
            model=self._present_model(),
            chosen_at=at.lines,
            evaluation=None,
            cer=None,
            start_cer=None,
            counted=[],
            mismatches=_rejections(at.screen.left_out.values()),
            counted_mismatches=[],
        )

    def _end(self, evaluator: Evaluator, selection: Selection) -> events.Ended:
        at, finished = self._at, self._is_over()
        model, evaluation = self._chosen, self._evaluation
        if finished and not at.best:
            model = replace(model, noise_seed=self._origin.start_noise_seed)
            model = model.as_int() if self._origin.start_is_int or self._recipe.as_int else model
            evaluation = evaluator.evaluate(model)
        elif finished and evaluation is None:
            evaluation = evaluator.evaluate(model, self._learner.engine)
        evaluation, counted = (
            evaluation and selection.counted(evaluation),
            selection.counted_lines(),
        )
        in_eval, are_counted = at.eval_mismatches, set(counted)
        uncounted = (each for index, each in in_eval.items() if index not in are_counted)
        overlooked = self._overlooked(model) if finished else []
        return events.Ended(
            lines=at.lines,
            finished=finished,
            model=model,
            chosen_at=at.best.lines if at.best else 0,
            evaluation=evaluation,
            cer=at.best.cer if at.best else evaluation.cer if evaluation else None,
            start_cer=selection.start_cer(),
            counted=counted,
            mismatches=_rejections([*overlooked, *at.screen.left_out.values(), *uncounted]),
            counted_mismatches=_rejections(in_eval[i] for i in in_eval.keys() & are_counted),
        )

    def _overlooked(self, model: Model) -> list[Mismatch]:
        """A short run does not come to every line, or does so before its network can tell."""
        training, (least, most) = self._lines.training, _FEW_PASSES
        if not training or not least <= self._at.lines / len(training) < most:
            return []
        if len(self._at.screen.left_out) < _SUSPICIOUS_SHARE * len(training):
            return []
        evaluation = Evaluator(training, self._workers, self._ranks).evaluate(model)
        return list(self._screen.mismatches_in(training, evaluation).values())


def _rejections(mismatches: Iterable[Mismatch]) -> list[Rejection]:
    """One for each source, in the order of their names."""
    by_source = {each.source: each for each in mismatches}
    return [by_source[source].rejection() for source in sorted(by_source)]
