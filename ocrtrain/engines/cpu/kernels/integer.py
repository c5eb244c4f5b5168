"""Tesseract's arithmetic for int models, forward only, so that their scores are the true ones.

Weights and activations are whole numbers up to 127, so their products as the words of `fixed_point`
are exact. The reference is stock `tesseract` itself.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.compiled.arena import Arena, floats
from ocrtrain.compiled.fixed_point import exact_word_panels, multiply_words, put_excess, start_rows
from ocrtrain.compiled.functions import clip
from ocrtrain.compiled.jit import hot_kernel, inlined
from ocrtrain.compiled.layouts import Matrix, Stack
from ocrtrain.compiled.matmul import clear
from ocrtrain.compiled.simd import (
    LANES,
    Vector,
    absolute,
    interpolate,
    load,
    load_first,
    padded,
    round_half_away,
    store,
    unfused_product,
    where_greater,
)
from ocrtrain.compiled.words import store_items
from ocrtrain.engines.cpu.activations import logistic
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.kernels.operations import CompiledOperations
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, Plan, plan_sequences
from ocrtrain.engines.cpu.operations import Backward, Dense, Lstm, Order, Stem
from ocrtrain.network.layers import CELL_LIMIT, Layer
from ocrtrain.network.model import int_weights

_POINTS, _POINTS_PER_UNIT = 4096, 256


class _Tables(NamedTuple):
    """Tesseract reads these functions from tables. Both are as `simd.interpolate` takes them."""

    tanh: Matrix
    logistic: Matrix


def _table(function: Callable[[Floats], Floats]) -> Floats:
    values = function(np.arange(_POINTS) / _POINTS_PER_UNIT).astype(np.float32)
    table = np.stack([values, np.diff(values, append=values[-1])], axis=1)
    table[-1] = 1, 0
    return table


_TABLES = _Tables(_table(np.tanh), _table(logistic))


def _no_way_back(*_: object) -> NoReturn:
    raise NotImplementedError("int models are trained as float ones")


def _in_vectors(matrix: Floats) -> Floats:
    """With columns of zeros, up to whole vectors."""
    extra = padded(matrix.shape[1]) - matrix.shape[1]
    return np.ascontiguousarray(np.pad(matrix, ((0, 0), (0, extra))) if extra else matrix)


def _word_panels(bias: Floats, weights: Sequence[Floats], scale: Floats) -> Floats:
    """For rows that hold the bias's input and then that of each of `weights`, in whole vectors."""
    return exact_word_panels(np.vstack([_in_vectors(part.T).T for part in (bias, *weights)]), scale)


class IntegerOperations(CompiledOperations):
    def __init__(self, scales: Weights) -> None:
        super().__init__()
        self._scales = scales

    def chain(self, order: Order) -> None:
        return None

    def _split(self, name: str, weights: Floats) -> tuple[Floats, Floats]:
        return int_weights(weights, self._scales[name]), self._scales[name] / np.float32(127)

    def dense(self, name: str, weights: Floats) -> Dense:
        whole, scale = self._split(name, weights)
        panels = _word_panels(whole[:1], [whole[1:]], scale)

        def run(values: Floats) -> tuple[Floats, Backward]:
            totals = self._scratch.empty(len(values), padded(len(scale)))
            _dense(_in_vectors(values), panels, totals, self._scratch.arena)
            return totals[:, : len(scale)], _no_way_back

        return run

    def stem(self, name: str, weights: Floats, window: Layer, pool: Layer) -> Stem:
        """Its sums are small enough to be exact in float32."""
        whole, scale = self._split(name, weights)
        whole[0] *= 127  # The bias meets an input of 1, which is 127.
        product = super().stem(name, whole, window, pool)

        def run(
            images: Sequence[Floats], noise: Sequence[Floats]
        ) -> tuple[Grid, Callable[[Floats], Floats]]:
            grid, _ = product(*([self._map(_to_ints, x) for x in some] for some in (images, noise)))
            return Grid(grid.values * scale, grid.cells), _no_way_back

        return run

    def lstm(self, name: str, weights: Floats) -> Lstm:
        whole, scale = self._split(name, weights)
        states = weights.shape[1] // 4
        gates = _in_vectors(np.vstack([whole, scale]).reshape(-1, states))
        rows = gates.reshape(len(whole) + 1, -1)
        panels = _word_panels(rows[:1], [rows[1 : -1 - states], rows[-1 - states : -1]], rows[-1])

        def run(grid: Grid, sampled: bool) -> tuple[Grid, Backward]:
            plan, cells = plan_sequences(grid.cells, self._scratch.arena)
            hidden = self._scratch.empty(len(plan.sources), padded(states))
            _lstm(_in_vectors(grid.values), plan, panels, _TABLES, hidden, self._scratch.arena)
            return Grid(hidden[:, :states], cells), _no_way_back

        return run

    def activate(self, kind: str, values: Floats) -> Floats:
        if kind == "Tanh":
            return self._map(_look_up_all, values, _TABLES.tanh, 0.0)
        if kind == "Logistic":
            return self._map(_look_up_all, values, _TABLES.logistic, 1.0)
        return super().activate(kind, values)

    def _map(self, kernel: Callable[..., None], values: Floats, *more: object) -> Floats:
        """`kernel` changes a copy of the values, which it gets as one row."""
        row = self._scratch.empty(1, values.size)
        result = row.reshape(values.shape)
        result[:] = values
        kernel(row, *more)
        return result


@inlined
def _to_int(x: Vector) -> Vector:
    return clip(round_half_away(x * 127.0), 127.0)


@inlined
def _look_up(x: Vector, table: Matrix, twice_at_zero: float) -> Vector:
    position = absolute(x) * _POINTS_PER_UNIT
    y = interpolate(table, where_greater(_POINTS - 1, position, position, _POINTS - 1))
    return where_greater(0.0, x, twice_at_zero - y, y)


@hot_kernel
def _to_ints(row: Matrix) -> None:
    for j in range(0, row.shape[1], LANES):
        store(row, 0, j, _to_int(load_first(row, 0, j, row.shape[1] - j)))


@hot_kernel
def _look_up_all(row: Matrix, table: Matrix, twice_at_zero: float) -> None:
    for j in range(0, row.shape[1], LANES):
        store(row, 0, j, _look_up(load_first(row, 0, j, row.shape[1] - j), table, twice_at_zero))


@inlined
def _put_input(words: Matrix, to: int, values: Matrix, row: int) -> None:
    """It completes the row, so a hidden state must be there already."""
    for j in range(0, values.shape[1], LANES):
        store_items(words, to, LANES + j, _to_int(load(values, row, j)), True)
    put_excess(words, to, is_left=True)


@hot_kernel
def _dense(values: Matrix, panels: Stack, totals: Matrix, arena: Arena) -> None:
    words = floats(arena, (len(values), panels.shape[1]))
    start_rows(words, 127.0, 1.0)
    for row in range(len(values)):
        _put_input(words, row, values, row)
    multiply_words(totals, words, panels, add=False, last_first=False)


@hot_kernel
def _lstm(
    values: Matrix, plan: Plan, panels: Stack, tables: _Tables, hidden: Matrix, arena: Arena
) -> None:
    """From `values` (any rows, inputs) to `hidden` (rows, n), both in whole vectors."""
    steps, groups, inputs, n = plan.steps, plan.groups, values.shape[1], hidden.shape[1]
    gates, cell = floats(arena, (GROUP_SIZE, 4 * n)), floats(arena, (GROUP_SIZE, n))
    words = floats(arena, (GROUP_SIZE, panels.shape[1]))
    for group in range(len(groups) - 1):
        start_rows(words, 127.0, 1.0)
        clear(cell)
        for step in range(groups[group], groups[group + 1]):
            start, count = steps[step], steps[step + 1] - steps[step]
            for i in range(count):
                _put_input(words, i, values, plan.sources[start + i])
            multiply_words(gates[:count], words[:count], panels, False, step & 1 == 1)
            for i in range(count):
                for j in range(0, n, LANES):
                    store(gates, i, j, _look_up(load(gates, i, j), tables.tanh, 0.0))
                for j in range(n, 4 * n, LANES):
                    store(gates, i, j, _look_up(load(gates, i, j), tables.logistic, 1.0))
                for j in range(0, n, LANES):
                    kept = unfused_product(load(cell, i, j), load(gates, i, 2 * n + j))
                    added = unfused_product(load(gates, i, j), load(gates, i, n + j))
                    store(cell, i, j, clip(kept + added, CELL_LIMIT))
                for j in range(0, n, LANES):
                    store(gates, i, j, _look_up(load(cell, i, j), tables.tanh, 0.0))
                for j in range(0, n, LANES):
                    h = _to_int(load(gates, i, j) * load(gates, i, 3 * n + j))
                    store_items(words, i, LANES + inputs + j, h, True)
                    store(hidden, start + i, j, h / 127.0)
