"""Learns from one batch after another: stream, engine and optimiser."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ocrtrain.arrays import Floats, Integers
from ocrtrain.data.stream import Example
from ocrtrain.engines.choose import training_engine
from ocrtrain.engines.interface import Array, Gradients
from ocrtrain.network.model import Model
from ocrtrain.recognition.decoding import spell_codes
from ocrtrain.runtime.workers import Workers
from ocrtrain.training.optim.optimiser import Optimiser
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.recipe import Recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.screening import Judged, Screen, mean_confidence
from ocrtrain.training.state import StartingPoint
from ocrtrain.training.tally import Measures, collapse, measure


class LearntLine(NamedTuple):
    source: str
    truth: str
    codes_read: list[int]
    measures: Measures
    judged: Judged


class Update(NamedTuple):
    # The lines that were trained on, by all ranks.
    lines: list[LearntLine]
    # False if loss or gradient was not finite, and nothing has changed.
    is_sound: bool
    # Some rank has been asked to stop.
    stopping: bool


class _Learnt(NamedTuple):
    examples: list[Example]
    found: Gradients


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
        self._workers = workers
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
        gradients, learnt, own_left_out = self._gradients(batch)
        if not all(math.isfinite(loss) for _, found in learnt for loss in found.losses):
            gradients = {name: math.nan * matrix for name, matrix in gradients.items()}
        self._ranks.add_up(gradients)
        is_sound = self.optimiser.step(gradients, len(batch), step_share * self._recipe.step_scale)
        # The optimiser has only queued its tasks, so the lines are measured while those run.
        own_lines = list(itertools.chain.from_iterable(self._workers.map(self._results, learnt)))
        reports = self._ranks.gather((own_lines, own_left_out, wants_to_stop))
        lines = [line for some, _, _ in reports for line in some]
        if is_sound:
            self._screen.note(line.judged for line in lines)
            self._screen.note(judged for _, left_out, _ in reports for judged in left_out)
        return Update(lines, is_sound, stopping=any(stopping for _, _, stopping in reports))

    def _gradients(self, batch: range) -> tuple[dict[str, Array], list[_Learnt], list[Judged]]:
        """The gradient summed over this rank's lines, how those fared, and the ones left out."""
        sampled = batch.start >= self._recipe.exact_lines
        total: dict[str, Array] = {}
        learnt: list[_Learnt] = []
        left_out: list[Judged] = []
        for part in self._parts:
            screened, mismatches = self._screened_pass(part.before(batch.stop), sampled)
            left_out += mismatches
            if screened:
                examples, found = screened
                total = {k: total[k] + v if total else v for k, v in found.matrices.items()}
                learnt.append(_Learnt(examples, replace(found, matrices={})))
            if part.end >= batch.stop:
                break
        return total or self.optimiser.zeros(), learnt, left_out

    def _screened_pass(
        self, examples: list[Example], sampled: bool
    ) -> tuple[_Learnt | None, list[Judged]]:
        """A pass forward and back over the examples whose text may be right; and the others."""
        if self._keeps_all:
            return self._pass(examples, sampled), []
        # Lines that were left out before are only read, which costs a third of a pass.
        suspects = list(filter(self._screen.was_left_out, examples))
        outputs = self.engine.probabilities([e.sample for e in suspects], sampled)
        verdicts = {
            id(example): self._judge(example, output.argmax(axis=1), output)
            for example, output in zip(suspects, outputs, strict=True)
        }
        kept = [example for example in examples if not verdicts.get(id(example))]
        if learnt := self._pass(kept, sampled):
            found = learnt.found
            for example, loss, codes in zip(kept, found.losses, found.best_codes, strict=True):
                if id(example) not in verdicts and self._screen.doubts(example, loss):
                    verdicts[id(example)] = self._judge(example, codes)
            # The engine gives only the sum of the gradients, so the pass is made again.
            if len(sound := [e for e in kept if not verdicts.get(id(e))]) < len(kept):
                learnt = self._pass(sound, sampled)
        return learnt, list(filter(None, verdicts.values()))

    def _pass(self, examples: Sequence[Example], sampled: bool) -> _Learnt | None:
        if not examples:
            return None
        samples = [example.sample for example in examples]
        return _Learnt(list(examples), self.engine.gradients(samples, sampled))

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

    def _results(self, learnt: _Learnt) -> list[LearntLine]:
        return [self._result(e, learnt.found, number) for number, e in enumerate(learnt.examples)]

    def _result(self, example: Example, found: Gradients, number: int) -> LearntLine:
        read = collapse(found.best_codes[number], self._alphabet.null)
        measures = measure(
            example.sample.labels.tolist(),
            read,
            rms=found.rms[number],
            delta=found.delta[number],
            loss=found.losses[number],
        )
        judged = self._screen.trained_on(example, read, measures.bcer)
        return LearntLine(example.source, example.text, read, measures, judged)
