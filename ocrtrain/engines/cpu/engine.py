"""The CPU engine: each thread takes its share of a batch through the whole network."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.data.batch import Batch
from ocrtrain.engines.cpu.layers import STEM, LayersJob, matrices_in, stem_layers
from ocrtrain.engines.cpu.operations import Job, Operations, Order, Prepared, Result
from ocrtrain.engines.interface import Gradients, OnLine, ignore_line
from ocrtrain.network.layers import (
    LSTMS,
    Layer,
    Shape,
    activation_count,
    matrix_shapes,
    top_level,
    walk,
    weight_count,
)
from ocrtrain.runtime.workers import Task, Workers

# The activations that one thread may hold, as counted by `activation_count`.
VALUE_BUDGET = 40_000_000
_SUMMED_IN_ONE_TASK = 1_000_000


def lines_read_at_once(threads: int) -> int:
    """By each thread, which keeps the memory. More than six are no faster."""
    return min(max(32 // threads, 1), 6)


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
        self._layers, self._shapes = dict(walk(network)), matrix_shapes(network)
        self._cost_per_column = functools.cache(functools.partial(_cost_per_column, network))
        self._null, self._first_trained, self._minstd = null, first_trained, minstd
        self._prepared: dict[str, Task[Prepared]] = {}
        # For each thread, the gradient of its share: all the network's matrices, end to end.
        self._parts = np.empty((0, weight_count(network)), np.float32)
        self._frozen_weights = sum(map(weight_count, network.children[:first_trained]))

    def array(self, values: Floats) -> Floats:
        return values.copy()

    def numpy(self, array: Floats) -> Floats:
        return array.copy()

    def load(self, weights: Mapping[str, Floats]) -> None:
        self.settle()
        for name, matrix in weights.items():
            self._parts = self._parts.astype(matrix.dtype, copy=False)  # Tests use float64.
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
        self._when_prepared()

    def _when_prepared(self) -> dict[str, Prepared]:
        return {name: self._workers.result(task) for name, task in self._prepared.items()}

    def _prepare(self, name: str, weights: Floats) -> Prepared:
        operations, stem = self._operations, stem_layers(self._network)
        if self._layers[name].kind in LSTMS:
            return Prepared(operations.lstm(name, weights))
        fused = None
        if stem and name == STEM:
            fused = operations.stem(name, weights, stem.window, stem.pool)
        return Prepared(operations.dense(name, weights), fused)

    def probabilities(
        self, batch: Batch, rounded: bool = False, on_line: OnLine = ignore_line
    ) -> list[Floats]:
        if not batch:
            return []
        order = _widest_first(batch)
        lines = [batch[index] for index in order]
        portions = self._portions(lines, range(len(lines)), lines_read_at_once(self._workers.count))
        job = self._job(lines, sampled=rounded)

        def read(portion: range) -> list[Floats]:
            outputs = job.read(portion)
            for number, output in zip(portion, outputs, strict=True):
                on_line(order[number], output)
            return outputs

        return _unsorted(itertools.chain.from_iterable(self._workers.map(read, portions)), order)

    def gradients(self, batch: Batch, sampled: bool = False) -> Gradients:
        shares = _shares(batch, self._workers.count)
        order = list(itertools.chain.from_iterable(shares))
        lines = [batch[index] for index in order]
        bounds = itertools.pairwise(itertools.accumulate(map(len, shares), initial=0))
        portions = [list(self._portions(lines, range(*share))) for share in bounds]
        if len(self._parts) < len(shares):
            self._parts = np.empty((len(shares), self._parts.shape[1]), self._parts.dtype)
        job, parts = self._job(lines, sampled), self._parts[: len(shares)]

        def learn(share: tuple[list[range], Floats]) -> None:
            (first, *others), total = share
            job.learn(first, total)
            for portion in others:
                job.learn(portion, more := np.empty_like(total))
                total[self._frozen_weights :] += more[self._frozen_weights :]

        # Shares are fixed and summed in order, so timing cannot change a single bit.
        self._workers.map(learn, zip(portions, parts, strict=True))
        return Gradients(self._add_up(parts), _unsorted(job.results(), order))

    def _job(self, batch: Batch, sampled: bool) -> Job:
        order = Order(
            batch=batch,
            network=self._network,
            prepared=self._when_prepared,
            null=self._null,
            first_trained=self._first_trained,
            minstd=self._minstd,
            sampled=sampled,
        )
        return self._operations.chain(order) or LayersJob(order, self._operations)

    def _add_up(self, parts: Floats) -> Weights:
        total, width = np.empty_like(parts[0]), max(_SUMMED_IN_ONE_TASK // len(parts), 1)
        strips = [slice(at, at + width) for at in range(self._frozen_weights, len(total), width)]
        self._workers.map(lambda strip: _sum(parts[:, strip], total[strip]), strips)
        matrices = matrices_in(total, self._shapes).items()
        return {name: part for name, part in matrices if top_level(name) >= self._first_trained}

    def _portions(self, batch: Batch, lines: range, most: int = 8) -> Iterator[range]:
        """Cut `lines` into runs within the budget, so that no batch size exhausts memory."""
        start, total = lines.start, 0
        for index in lines:
            height, width, depth = batch[index].image.shape
            cost = width * self._cost_per_column(height, depth)
            if index > start and (total + cost > VALUE_BUDGET or index - start == most):
                yield range(start, index)
                start, total = index, 0
            total += cost
        yield range(start, lines.stop)


def _cost_per_column(network: Layer, height: int, depth: int) -> int:
    return activation_count(network, Shape(height, 1000, depth)) // 1000


def _unsorted(values: Iterable[Result], order: list[int]) -> list[Result]:
    by_index = dict(zip(order, values, strict=True))
    return [by_index[index] for index in range(len(order))]


def _widest_first(batch: Batch) -> list[int]:
    return sorted(range(len(batch)), key=lambda index: -batch[index].image.size)


def _shares(batch: Batch, threads: int) -> list[list[int]]:
    """Deal the lines out so that the threads have about the same work."""
    shares: list[list[int]] = [[] for _ in range(min(threads, len(batch)))]
    loads = [0] * len(shares)
    for index in _widest_first(batch):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += batch[index].image.size
    return shares


def _sum(parts: Floats, total: Floats) -> None:
    with np.errstate(all="ignore"):  # The training loop deals with divergence.
        np.add.reduce(parts, out=total)
