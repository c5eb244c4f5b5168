"""The training loop."""

import functools
import logging
import math
import threading
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from ocrtrain.data.stream import Part, Stream
from ocrtrain.engines.interface import Array, Engine
from ocrtrain.errors import TrainingError
from ocrtrain.formats.checkpoint import Checkpoint
from ocrtrain.network.model import Model
from ocrtrain.recognition.decoding import spell_codes
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.training import events
from ocrtrain.training.judge import Judge, replaces
from ocrtrain.training.optim.optimiser import Optimiser
from ocrtrain.training.outputs import Outputs
from ocrtrain.training.recipe import Recipe
from ocrtrain.training.state import Best, RunState
from ocrtrain.training.tally import Measures, Tally, collapse, measure
from ocrtrain.training.team import Team

_PROGRESS_LINES = 100
_MOST_ROLLBACKS = 10
# An eval CER this many points above the best means that the weights are ruined.
_DIVERGED = 50
# A killed run loses at most this share of its time, within these bounds in seconds.
_UNSAVED_SHARE, _LEAST_UNSAVED, _MOST_UNSAVED = 0.05, 1, 120

# A line's source, its truth, the codes that were read, and how well.
_Trained = tuple[str, str, list[int], Measures]

log = logging.getLogger(__name__)


@dataclass
class Trainer:
    state: RunState
    # The best model so far or, before the first evaluation, the one that the run started from.
    chosen: Model
    recipe: Recipe
    stream: Stream
    engine: Engine
    optimiser: Optimiser
    tally: Tally
    judge: Judge
    outputs: Outputs
    workers: Workers
    team: Team
    emit: events.Listener
    stop: threading.Event
    # That of `chosen`, if it was made in this process.
    evaluation: Evaluation | None = None

    def run(self) -> bool:
        """Returns whether the run reached its end, rather than being asked to stop."""
        state, team = self.state, self.team
        parts = self.stream.parts(
            state.lines, self.recipe.batch_size, self.workers, team.rank, team.size
        )
        self._saved_at = self._ticked_at = time.monotonic()
        self._stopping = False
        self.emit(events.Started(state.lines, state.schedule.end))
        while True:
            if self._evaluation_is_due():
                self._evaluate()
            if self._is_over() or self._stopping:
                break
            if self._saving_is_due():
                self.save()
            self._update(parts)
        self.save()
        return self._is_over()

    def _is_over(self) -> bool:
        best, target = self.state.best, self.recipe.target_error_rate
        reached = best is not None and target is not None and best.cer <= target
        return reached or self.state.schedule.is_over(self.state.lines)

    def _update(self, parts: Iterator[Part]) -> None:
        state, start = self.state, self.state.lines
        share = state.schedule.rate(start, self.recipe.batch_size) / 2**state.rollbacks
        gradients, end, trained = self._gradients(parts)
        self.team.add_up(gradients)
        reports = self.team.gather((trained, self.stop.is_set()))
        self._stopping = any(stopping for _, stopping in reports)
        lines = [line for part, _ in reports for line in part]
        state.lines = end
        sound = all(math.isfinite(measures[-1]) for *_, measures in lines)
        if sound and self.optimiser.step(gradients, end - start, share * self.recipe.step_scale):
            self.tally.add(measures for *_, measures in lines)
            state.imperfect_lines += sum(measures[1] > 0 for *_, measures in lines)
        else:
            self._roll_back("The loss is no longer finite")
        reading = functools.partial(spell_codes, self.chosen.alphabet)
        examples = [
            (source, text, functools.partial(reading, read)) for source, text, read, _ in lines
        ]
        self.emit(events.Trained(end, state.schedule.end, examples))
        if end // _PROGRESS_LINES > start // _PROGRESS_LINES or state.schedule.is_over(end):
            rms, delta, bcer, bwer, loss = self.tally.means()
            rate = self.recipe.learning_rate * share**2
            self._record(
                "train",
                events.Progress(end, state.imperfect_lines, rms, delta, bcer, bwer, loss, rate),
            )

    def _gradients(self, parts: Iterator[Part]) -> tuple[dict[str, Array], int, list[_Trained]]:
        """Of the next batch; where it ends; and how this rank's lines fared."""
        size, null = self.recipe.batch_size, self.chosen.alphabet.null
        end = self.state.lines - self.state.lines % size + size
        end = min(end, self.state.schedule.end or end)
        sampled = self.state.lines >= self.recipe.exact_lines
        total: dict[str, Array] = {}
        trained: list[_Trained] = []
        for part in parts:
            examples = part.before(end)
            if examples:
                result = self.engine.gradients([example.sample for example in examples], sampled)
                total = {k: total[k] + v if total else v for k, v in result.matrices.items()}
                for example, codes, *figures in zip(
                    examples,
                    result.best_codes,
                    result.rms,
                    result.delta,
                    result.losses,
                    strict=True,
                ):
                    read = collapse(codes, null)
                    measures = measure(example.sample.labels.tolist(), read, *figures)
                    trained.append((example.source, example.text, read, measures))
            if part.end >= end:
                break
        return total or self.optimiser.zeros(), end, trained

    def _record(self, kind: str, event: events.Progress | events.Evaluated) -> None:
        now = time.monotonic()
        self.state.seconds += now - self._ticked_at
        self._ticked_at = now
        row = {key: round(v, 6) if isinstance(v, float) else v for key, v in asdict(event).items()}
        self.state.history.append({"kind": kind, **row, "seconds": round(self.state.seconds, 2)})
        self.emit(event)

    def _evaluation_is_due(self) -> bool:
        state, interval = self.state, self.recipe.eval_interval
        at_end = state.schedule.is_over(state.lines) and state.evaluated_at < state.lines
        return at_end or state.lines // interval > state.evaluated_at // interval

    def _evaluate(self) -> None:
        state = self.state
        if not self.optimiser.is_finite():
            self._roll_back("The weights are no longer finite")
        model = replace(self.chosen, weights=self.optimiser.averaged())
        try:
            evaluation = self.judge.evaluate(model)
        except Exception as error:
            self.save()
            raise TrainingError(
                f"The evaluation at line {state.lines:,} failed: {error}\nThe training so far is "
                f"safe in {self.outputs.checkpoint}. The same command resumes with this evaluation."
            ) from error
        self.engine.load(self.optimiser.current)
        state.evaluated_at, saved = state.lines, None
        if replaces(state.best, evaluation, state.schedule.is_over(state.lines)):
            self.chosen, self.evaluation = model, evaluation
            state.best = Best(
                state.lines, evaluation.cer, [score.edits for score in evaluation.scores]
            )
            ending = f"_{evaluation.cer:.3f}_{state.imperfect_lines}_{state.lines}.checkpoint"
            saved = str(self.outputs.write_best(model, ending, state.kept))
        elif state.best and state.best.cer < _DIVERGED < evaluation.cer - state.best.cer:
            self._roll_back(f"The eval CER has jumped to {evaluation.cer:.1f} %")
        if state.schedule.observe(state.lines, evaluation.cer):
            log.info(
                "The eval error has stopped falling. Cooling down until line %s.",
                f"{state.schedule.end:,}",
            )
        rates = evaluation.cer, evaluation.wer, evaluation.bcer, evaluation.bwer
        self._record("eval", events.Evaluated(state.lines, state.imperfect_lines, *rates, saved))

    def _roll_back(self, cause: str) -> None:
        state = self.state
        state.rollbacks += 1
        self.optimiser.restart(self.chosen.weights)
        if state.rollbacks > _MOST_ROLLBACKS:
            raise TrainingError(
                f"{cause} at line {state.lines:,}, although the steps were halved "
                f"{_MOST_ROLLBACKS} times. Try a much lower --learning_rate, or a network without "
                "linear or relu layers."
            )
        log.warning(
            "%s at line %s. Going back to the weights of line %s, with steps half as long.",
            *(cause, f"{state.lines:,}", f"{state.best.lines if state.best else 0:,}"),
        )

    def _saving_is_due(self) -> bool:
        state = self.state
        whole_run = state.seconds * (state.schedule.end or state.lines) / max(1, state.lines)
        allowed = min(max(_UNSAVED_SHARE * whole_run, _LEAST_UNSAVED), _MOST_UNSAVED)
        return time.monotonic() - self._saved_at >= allowed

    def save(self) -> None:
        """Changes nothing that later steps depend on, since it goes by the clock."""
        if self.outputs.writes and self.optimiser.is_finite():
            self.state.optimiser_steps = self.optimiser.steps
            arrays = self.optimiser.export() | {"tally": {"recent": self.tally.array()}}
            self.outputs.write_checkpoint(Checkpoint(self.chosen, self.state.to_json(), arrays))
            self.outputs.write_metrics(self.state.history)
        self._saved_at = time.monotonic()
