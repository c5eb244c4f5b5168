"""The CPU engine: each thread takes its share of a batch through the whole network."""

import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.data.batch import Batch
from ocrtrain.engines.cpu.layers import STEM, Pass, Prepared, stem_layers
from ocrtrain.engines.cpu.operations import Operations
from ocrtrain.engines.interface import Gradients, LineResult
from ocrtrain.network.layers import LSTMS, Layer, Shape, activation_count, walk
from ocrtrain.runtime.workers import Workers

# The activations that one thread may hold, as counted by `activation_count`.
VALUE_BUDGET = 40_000_000


def lines_read_at_once(threads: int) -> int:
    """By each thread, which keeps the memory. More than six are no faster."""
    return min(max(16 // threads, 1), 6)


class CpuEngine:
    def __init__(
        self,
        network: Layer,
        null: int,
        operations: Operations,
        workers: Workers,
        first_trained: int = 0,
        minstd: bool = False,
    ) -> None:
        """Top-level layers before `first_trained` get no gradients. For `minstd` see noise.py."""
        self._network, self._null, self._operations = network, null, operations
        self._workers, self._first_trained, self._minstd = workers, first_trained, minstd
        self._layers = dict(walk(network))
        self._prepared: dict[str, Future[Prepared]] = {}

    def array(self, values: Floats) -> Floats:
        return values.copy()

    def numpy(self, array: Floats) -> Floats:
        return array.copy()

    def load(self, weights: Mapping[str, Floats]) -> None:
        self.settle()
        for name, matrix in weights.items():
            self._prepared[name] = self._workers.start(
                functools.partial(self._prepare, name), matrix
            )
        self.settle()

    def revise(self, name: str, weights: Floats, changes: Sequence[Callable[[], None]]) -> None:
        others = [self._workers.start(operator.call, change) for change in changes[:-1]]

        def finish(last: Callable[[], None]) -> Prepared:
            last()
            for other in others:
                self._workers.wait_for(other)
            return self._prepare(name, weights)

        self._prepared[name] = self._workers.start(finish, changes[-1])

    def settle(self) -> None:
        for future in self._prepared.values():
            self._workers.result(future)

    def _prepare(self, name: str, weights: Floats) -> Prepared:
        operations, stem = self._operations, stem_layers(self._network)
        if self._layers[name].kind in LSTMS:
            return Prepared(operations.lstm(name, weights))
        fused = None
        if stem and name == STEM:
            fused = operations.stem(name, weights, stem.window, stem.pool)
        return Prepared(operations.dense(name, weights), fused)

    def probabilities(self, batch: Batch) -> list[Floats]:
        def run(lines: list[int]) -> dict[int, Floats]:
            with self._pass(batch, lines, sampled=False) as trip:
                output = trip.forward()
                return {i: output.values[c[0]] for i, c in zip(lines, output.cells, strict=True)}

        results: dict[int, Floats] = {}
        most = lines_read_at_once(self._workers.count)
        for part in self._workers.map(run, self._portions(batch, _widest_first(batch), most)):
            results |= part
        return [results[index] for index in range(len(batch))]

    def gradients(self, batch: Batch, sampled: bool = False) -> Gradients:
        results: dict[int, LineResult] = {}

        def run(share: list[int]) -> Weights:
            portions = self._portions(batch, share)
            total = self._learn(batch, next(portions), sampled, results)
            for lines in portions:
                for name, gradient in self._learn(batch, lines, sampled, results).items():
                    total[name] += gradient
            return total

        # Shares are fixed and summed in order, so timing cannot change a single bit.
        parts = self._workers.map(run, _shares(batch, self._workers.count))
        names = sorted(parts[0], key=lambda name: -parts[0][name].size)
        sums = self._workers.map(_sum, ([part[name] for part in parts] for name in names))
        lines = [results[index] for index in range(len(batch))]
        return Gradients.of_lines(dict(zip(names, sums, strict=True)), lines)

    def _portions(self, batch: Batch, lines: list[int], most: int = 8) -> Iterator[list[int]]:
        """Cut `lines` into runs within the budget, so that no batch size exhausts memory."""
        portion: list[int] = []
        total = 0
        for index in lines:
            height, width, depth = batch[index].image.shape
            cost = width * _cost_per_column(self._network, height, depth)
            if portion and (total + cost > VALUE_BUDGET or len(portion) == most):
                yield portion
                portion, total = [], 0
            portion.append(index)
            total += cost
        if portion:
            yield portion

    @contextlib.contextmanager
    def _pass(self, batch: Batch, lines: list[int], sampled: bool) -> Iterator[Pass]:
        def prepared(name: str) -> Prepared:
            return self._workers.wait_for(self._prepared[name])

        chosen = [batch[index] for index in lines]
        trip = Pass(self._network, self._operations, prepared, chosen, self._minstd, sampled)
        try:
            with np.errstate(all="ignore"):  # The training loop deals with divergence.
                yield trip
        finally:
            trip.release()

    def _learn(
        self, batch: Batch, lines: list[int], sampled: bool, results: dict[int, LineResult]
    ) -> Weights:
        with self._pass(batch, lines, sampled) as trip:
            output = trip.forward()
            for index, cells in zip(lines, output.cells, strict=True):
                steps = output.values[cells[0, 0] : cells[0, -1] + 1]
                best_codes = steps.argmax(axis=1)
                loss = self._operations.ctc(steps, batch[index].labels, self._null)
                rms = float(np.sqrt(np.vdot(steps, steps) / steps.size))
                delta = np.count_nonzero(np.abs(steps) >= 0.5) / len(steps)
                results[index] = LineResult(loss, best_codes, rms, float(delta))
            return trip.backward(output.values, self._first_trained)


@functools.lru_cache(maxsize=64)
def _cost_per_column(network: Layer, height: int, depth: int) -> int:
    return activation_count(network, Shape(height, 1000, depth)) // 1000


def _pixels(batch: Batch, index: int) -> int:
    return int(batch[index].image.size)


def _widest_first(batch: Batch) -> list[int]:
    return sorted(range(len(batch)), key=lambda index: -_pixels(batch, index))


def _shares(batch: Batch, threads: int) -> list[list[int]]:
    """Deal the lines out so that the threads have about the same work."""
    shares: list[list[int]] = [[] for _ in range(min(threads, len(batch)))]
    loads = [0] * len(shares)
    for index in _widest_first(batch):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += _pixels(batch, index)
    return shares


def _sum(parts: list[Floats]) -> Floats:
    """In the first one's place."""
    return functools.reduce(operator.iadd, parts)
