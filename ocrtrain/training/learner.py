"""Learns from one batch after another: stream, engine and optimiser."""

import itertools
import math
from dataclasses import replace
from typing import NamedTuple

from ocrtrain.data.stream import Example
from ocrtrain.engines.choose import training_engine
from ocrtrain.engines.interface import Array, Gradients
from ocrtrain.runtime.workers import Workers
from ocrtrain.training.optim.optimiser import Optimiser
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.setup.plan import RunPlan
from ocrtrain.training.tally import Measures, collapse, measure


class LineResult(NamedTuple):
    source: str
    truth: str
    codes_read: list[int]
    measures: Measures


class Update(NamedTuple):
    # Of all ranks.
    lines: list[LineResult]
    # False if loss or gradient was not finite, and nothing has changed.
    is_sound: bool
    # Some rank has been asked to stop.
    stopping: bool


class _Learnt(NamedTuple):
    examples: list[Example]
    found: Gradients


class Learner:
    def __init__(self, plan: RunPlan, workers: Workers, ranks: Ranks) -> None:
        options, model, recipe = plan.options, plan.model, plan.recipe
        self._recipe, self._ranks, self._null = recipe, ranks, model.alphabet.null
        self._workers = workers
        self.engine = training_engine(
            model, workers, options.device, recipe.first_trained, options.bf16
        )
        self.optimiser = Optimiser(
            self.engine,
            model.network,
            layer_steps=recipe.layer_steps,
            decaying=recipe.decaying,
            momentum=options.momentum,
            adam_beta=options.adam_beta,
        )
        if plan.arrays:
            self.optimiser.restore(plan.arrays, plan.state.position.optimiser_steps)
        else:
            self.optimiser.restart(model.weights)
        self._parts = plan.stream().parts(
            plan.state.position.lines, recipe.batching, workers, ranks.rank, ranks.size
        )

    def update(self, batch: range, step_share: float, *, wants_to_stop: bool) -> Update:
        """`batch` are the next positions in the stream."""
        gradients, learnt = self._gradients(batch)
        if not all(math.isfinite(loss) for _, found in learnt for loss in found.losses):
            gradients = {name: math.nan * matrix for name, matrix in gradients.items()}
        self._ranks.add_up(gradients)
        is_sound = self.optimiser.step(gradients, len(batch), step_share * self._recipe.step_scale)
        # As tasks these come after the optimiser's, which then work meanwhile.
        own_lines = list(itertools.chain.from_iterable(self._workers.map(self._results, learnt)))
        reports = self._ranks.gather((own_lines, wants_to_stop))
        return Update(
            lines=[line for some, _ in reports for line in some],
            is_sound=is_sound,
            stopping=any(stopping for _, stopping in reports),
        )

    def _gradients(self, batch: range) -> tuple[dict[str, Array], list[_Learnt]]:
        """Summed over this rank's lines, and how those fared."""
        sampled = batch.start >= self._recipe.exact_lines
        total: dict[str, Array] = {}
        learnt: list[_Learnt] = []
        for part in self._parts:
            if examples := part.before(batch.stop):
                found = self.engine.gradients([example.sample for example in examples], sampled)
                total = {k: total[k] + v if total else v for k, v in found.matrices.items()}
                learnt.append(_Learnt(examples, replace(found, matrices={})))
            if part.end >= batch.stop:
                break
        return total or self.optimiser.zeros(), learnt

    def _results(self, learnt: _Learnt) -> list[LineResult]:
        return [self._result(e, learnt.found, number) for number, e in enumerate(learnt.examples)]

    def _result(self, example: Example, found: Gradients, number: int) -> LineResult:
        read = collapse(found.best_codes[number], self._null)
        measures = measure(
            example.sample.labels.tolist(),
            read,
            rms=found.rms[number],
            delta=found.delta[number],
            loss=found.losses[number],
        )
        return LineResult(example.source, example.text, read, measures)
