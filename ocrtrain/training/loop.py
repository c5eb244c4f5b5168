"""The training loop. It steps and evaluates, writes nothing, and tells a listener what happens."""

import copy
import functools
import logging
import threading
from dataclasses import replace

from ocrtrain.errors import TrainingError
from ocrtrain.recognition.decoding import spell_codes
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.training import events
from ocrtrain.training.evaluator import Evaluator, replaces
from ocrtrain.training.learner import Learner, LineResult
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.setup.plan import RunPlan
from ocrtrain.training.state import Best
from ocrtrain.training.tally import Tally

_PROGRESS_LINES = 100
_MOST_ROLLBACKS = 10
# An eval CER this many points above the best means that the weights are ruined.
_DIVERGED = 50

log = logging.getLogger(__name__)


class Loop:
    def __init__(
        self, plan: RunPlan, workers: Workers, ranks: Ranks, listener: events.LoopListener
    ) -> None:
        self._recipe, self._target_cer = plan.recipe, plan.options.target_error_rate
        self._emit = listener
        self._learner = Learner(plan, workers, ranks)
        self._evaluator = Evaluator(plan.lines.evaluation, workers, ranks)
        self._tally = Tally(plan.arrays["tally"]["recent"] if plan.arrays else None)
        self._at = copy.deepcopy(plan.state.position)
        # The best model so far, or the start; and its evaluation, if this process made one.
        self._chosen = plan.model
        self._evaluation: Evaluation | None = None

    def run(self, stop: threading.Event) -> events.Ended:
        self._emit(events.Started(self._at.lines, self._at.schedule.end))
        stopping = False
        while True:
            if self._evaluation_is_due():
                self._evaluate()
            is_last = stopping or self._is_over()
            self._offer_checkpoint(is_last=is_last)
            if is_last:
                return self._end()
            stopping = self._update(wants_to_stop=stop.is_set())

    def _is_over(self) -> bool:
        best, target = self._at.best, self._target_cer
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
        if update.is_sound:
            self._tally.add(line.measures for line in update.lines)
            at.imperfect_lines += sum(line.measures.delta > 0 for line in update.lines)
        else:
            self._roll_back("The loss is no longer finite")
        examples = list(map(self._example, update.lines))
        self._emit(events.Trained(end, at.schedule.end, at.schedule.earliest_end(end), examples))
        if end // _PROGRESS_LINES > start // _PROGRESS_LINES or at.schedule.is_over(end):
            means, rate = self._tally.means()._asdict(), self._recipe.learning_rate * step_share**2
            self._emit(events.Progress(end, at.imperfect_lines, **means, learning_rate=rate))
        return update.stopping

    def _example(self, line: LineResult) -> events.Example:
        reading = functools.partial(spell_codes, self._chosen.alphabet, line.codes_read)
        return events.Example(line.source, line.truth, reading)

    def _evaluation_is_due(self) -> bool:
        at, interval = self._at, self._recipe.eval_interval
        at_end = at.schedule.is_over(at.lines) and at.evaluated_at < at.lines
        return at_end or at.lines // interval > at.evaluated_at // interval

    def _evaluate(self) -> None:
        at, engine, optimiser = self._at, self._learner.engine, self._learner.optimiser
        if not optimiser.is_finite():
            self._roll_back("The weights are no longer finite")
        model = replace(self._chosen, weights=optimiser.averaged())
        try:
            evaluation = self._evaluator.evaluate(model, engine)
        except Exception as error:
            self._offer_checkpoint(is_last=True)
            raise TrainingError(
                f"The evaluation at line {at.lines:,} failed: {error}\nThe training so far is "
                "safe in the checkpoint. The same command resumes with this evaluation."
            ) from error
        engine.load(optimiser.current)
        at.evaluated_at = at.lines
        is_best = replaces(at.best, evaluation, is_final=at.schedule.is_over(at.lines))
        if is_best:
            self._chosen, self._evaluation = model, evaluation
            at.best = Best(at.lines, evaluation.cer, [score.edits for score in evaluation.scores])
        elif at.best and at.best.cer < _DIVERGED < evaluation.cer - at.best.cer:
            self._roll_back(f"The eval CER has jumped to {evaluation.cer:.1f} %")
        if at.schedule.observe(at.lines, evaluation.cer):
            end = f"{at.schedule.end:,}"
            log.info("The eval error has stopped falling. Cooling down until line %s.", end)
        self._emit(events.Scored(at.lines, at.imperfect_lines, model, evaluation, is_best))

    def _roll_back(self, cause: str) -> None:
        at = self._at
        at.rollbacks += 1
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

    def _end(self) -> events.Ended:
        finished, best, evaluation = self._is_over(), self._at.best, self._evaluation
        if finished and best and evaluation is None:
            evaluation = self._evaluator.evaluate(self._chosen, self._learner.engine)
        ended = events.Ended(self._at.lines, finished, self._chosen, best, evaluation)
        self._emit(ended)
        return ended
