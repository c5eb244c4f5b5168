"""The CPU engine: each thread takes its share of a batch through the whole network."""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.data.batch import Batch
from ocrtrain.engines.cpu.layers import STEM, LayerByLayer, stem_layers
from ocrtrain.engines.cpu.operations import Operations, Prepared
from ocrtrain.engines.interface import Gradients, LineResult
from ocrtrain.network.layers import (
    LSTMS,
    Layer,
    Shape,
    activation_count,
    matrix_shapes,
    top_level,
    walk,
)
from ocrtrain.runtime.workers import Workers

# The activations that one thread may hold, as counted by `activation_count`.
VALUE_BUDGET = 40_000_000
_SUMMED_IN_ONE_TASK = 1_000_000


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
        self._network, self._operations, self._workers = network, operations, workers
        self._layers = dict(walk(network))
        self._prepared: dict[str, Future[Prepared]] = {}
        futures = self._prepared  # A cycle through `self` would keep the threads' memory.

        def prepared(name: str) -> Prepared:
            return workers.wait_for(futures[name])

        self._runner = operations.chain(network, null, prepared, minstd) or LayerByLayer(
            network, null, operations, prepared, minstd
        )
        # A gradient is one row with all the matrices that are trained. Each share has its own.
        self._layout: list[tuple[str, slice, tuple[int, int]]] = []
        self._size, self._dtype = 0, np.dtype(np.float32)
        for name, shape in matrix_shapes(network).items():
            if top_level(name) >= first_trained:
                start, self._size = self._size, self._size + math.prod(shape)
                self._layout.append((name, slice(start, self._size), shape))
        self._parts = np.empty((0, self._size), self._dtype)

    def array(self, values: Floats) -> Floats:
        return values.copy()

    def numpy(self, array: Floats) -> Floats:
        return array.copy()

    def load(self, weights: Mapping[str, Floats]) -> None:
        self.settle()
        for name, matrix in weights.items():
            self._dtype = matrix.dtype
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
            return dict(zip(lines, self._runner.read([batch[i] for i in lines]), strict=True))

        results: dict[int, Floats] = {}
        most = lines_read_at_once(self._workers.count)
        for part in self._workers.map(run, self._portions(batch, _widest_first(batch), most)):
            results |= part
        return [results[index] for index in range(len(batch))]

    def gradients(self, batch: Batch, sampled: bool = False) -> Gradients:
        results: dict[int, LineResult] = {}
        shares = _shares(batch, self._workers.count)
        if len(self._parts) < len(shares):
            self._parts = np.empty((len(shares), self._size), self._dtype)

        def learn(lines: list[int], gradient: Floats) -> Floats:
            found = self._runner.learn([batch[i] for i in lines], sampled, self._matrices(gradient))
            results.update(zip(lines, found, strict=True))
            return gradient

        def run(number: int) -> None:
            portions = self._portions(batch, shares[number])
            total = learn(next(portions), self._parts[number])
            for lines in portions:
                total += learn(lines, np.empty_like(total))

        # Shares are fixed and summed in order, so timing cannot change a single bit.
        self._workers.map(run, range(len(shares)))
        parts, total = self._parts[: len(shares)], np.empty(self._size, self._dtype)
        width = max(_SUMMED_IN_ONE_TASK // len(parts), 1)
        strips = [slice(left, left + width) for left in range(0, self._size, width)]
        self._workers.map(lambda strip: _sum(parts[:, strip], total[strip]), strips)
        lines = [results[index] for index in range(len(batch))]
        return Gradients.of_lines(self._matrices(total), lines)

    def _matrices(self, flat: Floats) -> Weights:
        return {name: flat[span].reshape(shape) for name, span, shape in self._layout}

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


def _sum(parts: Floats, total: Floats) -> None:
    with np.errstate(all="ignore"):  # The training loop deals with divergence.
        np.add.reduce(parts, out=total)
