"""Learns from one batch after another: stream, engine and optimiser."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.data.stream import Example
from ocrtrain.engines.choose import training_engine
from ocrtrain.engines.interface import Array, Gradients, LineResult
from ocrtrain.network.model import Model
from ocrtrain.recognition.decoding import spell_codes
from ocrtrain.runtime.workers import Workers
from ocrtrain.training.measures import BCER, collapse, measure
from ocrtrain.training.optim.optimiser import Optimiser
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.recipe import Recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.screening import Judged, Screen, mean_confidence
from ocrtrain.training.state import StartingPoint


class LearntLine(NamedTuple):
    source: str
    truth: str
    codes_read: list[int]
    judged: Judged


class Update(NamedTuple):
    # The lines that were trained on, by all ranks, and a row of `Measures` for each.
    lines: list[LearntLine]
    measures: Floats
    # False if loss or gradient was not finite, and nothing has changed.
    is_sound: bool
    # Some rank has been asked to stop.
    stopping: bool


class _Report(NamedTuple):
    """What one rank tells the others."""

    lines: list[LearntLine]
    measures: Floats
    left_out: list[Judged]
    wants_to_stop: bool


class Learner:
    def __init__(
        self,
        model: Model,
        samples: Samples,
        recipe: Recipe,
        start: StartingPoint,
        screen: Screen,
        workers: Workers,
        ranks: Ranks,
    ) -> None:
        self._recipe, self._ranks, self._alphabet = recipe, ranks, model.alphabet
        self._screen, self._keeps_all = screen, recipe.keep_mismatches
        self.engine = training_engine(
            model.as_float(), workers, recipe.device, recipe.first_trained, recipe.bf16
        )
        self.optimiser = Optimiser(
            self.engine,
            model.network,
            layer_steps=recipe.layer_steps,
            decaying=recipe.decaying,
            momentum=recipe.momentum,
            adam_beta=recipe.adam_beta,
        )
        if start.arrays:
            self.optimiser.restore(start.arrays, start.position.optimiser_steps)
        else:
            self.optimiser.restart(model.weights)
        self._parts = recipe.stream(model, samples).parts(
            start.position.lines, recipe.batching, workers, ranks.rank, ranks.size
        )

    def update(self, batch: range, step_share: float, *, wants_to_stop: bool) -> Update:
        """`batch` are the next positions in the stream."""
        found, examples, own_left_out = self._gradients(batch)
        gradients = found.matrices
        if not math.isfinite(sum(line.loss for line in found.lines)):
            gradients = {name: math.nan * matrix for name, matrix in gradients.items()}
        self._ranks.add_up(gradients)
        is_sound = self.optimiser.step(gradients, len(batch), step_share * self._recipe.step_scale)
        # The optimiser has only queued its tasks, so the lines are measured while those run.
        own = _Report(*self._results(examples, found.lines), own_left_out, wants_to_stop)
        reports = self._ranks.gather(own)
        lines = [line for report in reports for line in report.lines]
        if is_sound:
            self._screen.note(line.judged for line in lines)
            self._screen.note(judged for report in reports for judged in report.left_out)
        measures = np.concatenate([report.measures for report in reports])
        return Update(lines, measures, is_sound, any(report.wants_to_stop for report in reports))

    def _gradients(self, batch: range) -> tuple[Gradients, list[Example], list[Judged]]:
        """The gradient summed over this rank's lines, those lines, and the ones left out."""
        sampled = batch.start >= self._recipe.exact_lines
        total: dict[str, Array] = {}
        results: list[LineResult] = []
        learnt: list[Example] = []
        left_out: list[Judged] = []
        for part in self._parts:
            found, kept, mismatches = self._screened_pass(part.before(batch.stop), sampled)
            total |= {k: total[k] + v if total else v for k, v in found.matrices.items()}
            results += found.lines
            learnt += kept
            left_out += mismatches
            if part.end >= batch.stop:
                break
        return Gradients(total or self.optimiser.zeros(), results), learnt, left_out

    def _screened_pass(
        self, examples: list[Example], sampled: bool
    ) -> tuple[Gradients, list[Example], list[Judged]]:
        """A pass forward and back over the examples whose text may be right; those; the others."""
        if self._keeps_all:
            return self._pass(examples, sampled), examples, []
        # Lines that were left out before are only read, which costs a third of a pass.
        suspects = list(filter(self._screen.was_left_out, examples))
        outputs = self.engine.probabilities([e.sample for e in suspects], sampled)
        verdicts = {
            id(example): self._judge(example, output.argmax(axis=1), output)
            for example, output in zip(suspects, outputs, strict=True)
        }
        kept = [example for example in examples if not verdicts.get(id(example))]
        found = self._pass(kept, sampled)
        for example, line in zip(kept, found.lines, strict=True):
            if self._screen.doubts(example, line.loss) and id(example) not in verdicts:
                verdicts[id(example)] = self._judge(example, line.best_codes)
        # The engine gives only the sum of the gradients, so the pass is made again.
        if len(sound := [e for e in kept if not verdicts.get(id(e))]) < len(kept):
            found = self._pass(sound, sampled)
        return found, sound, list(filter(None, verdicts.values()))

    def _pass(self, examples: Sequence[Example], sampled: bool) -> Gradients:
        samples = [example.sample for example in examples]
        return self.engine.gradients(samples, sampled) if samples else Gradients({}, [])

    def _judge(
        self, example: Example, best_codes: Integers, output: Floats | None = None
    ) -> Judged | None:
        reading = spell_codes(self._alphabet, collapse(best_codes, self._alphabet.null))
        confidence = functools.partial(self._confidence, example, output)
        return self._screen.judge(example, reading, confidence)

    def _confidence(self, example: Example, output: Floats | None) -> float:
        if output is None:
            [output] = self.engine.probabilities([example.sample], rounded=True)
        return mean_confidence(output, self._alphabet.null)

    def _results(
        self, examples: Sequence[Example], results: Sequence[LineResult]
    ) -> tuple[list[LearntLine], Floats]:
        labels = [example.sample.labels for example in examples]
        readings, rows = measure(results, labels, self._alphabet.null, self._alphabet.classes)
        lines = [
            LearntLine(each.source, each.text, read, self._screen.trained_on(each, read, bcer))
            for each, read, bcer in zip(examples, readings, rows[:, BCER].tolist(), strict=True)
        ]
        return lines, rows
