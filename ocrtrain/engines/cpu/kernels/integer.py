"""Tesseract's arithmetic for int models, forward only, so that their scores are the true ones.

Weights and activations are whole numbers up to 127. Their sums of products are exact in float32
below 2 ** 24, so the float kernels do the multiplying. The reference is stock `tesseract` itself.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.compiled.jit import hot_kernel, inlined
from ocrtrain.compiled.matmul import multiply, pack
from ocrtrain.compiled.simd import padded
from ocrtrain.engines.cpu.activations import logistic
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.kernels.operations import CompiledOperations
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, Plan, plan_sequences
from ocrtrain.engines.cpu.operations import Backward, Dense, Lstm, Order, Stem
from ocrtrain.network.layers import CELL_LIMIT, Layer
from ocrtrain.network.model import int_weights, round_half_away

# Tesseract reads tanh and the logistic function from tables with 256 points per unit.
_POINTS = np.arange(4096) / 256
_TABLES = np.array([np.tanh(_POINTS), logistic(_POINTS)], np.float32)
_TANH, _LOGISTIC = 0, 1


class _Running(NamedTuple):
    """What an LSTM's step hands to the next, for each sequence of its group."""

    cell: Floats  # (GROUP_SIZE, states)
    fed_back: Floats  # (GROUP_SIZE, 4 states in whole vectors): the gates' recurrent part


def _to_int(values: Floats) -> Floats:
    return np.clip(round_half_away(values * 127), -127, 127)


def _no_way_back(*_: object) -> NoReturn:
    raise NotImplementedError("int models are trained as float ones")


class IntegerOperations(CompiledOperations):
    def __init__(self, scales: Weights) -> None:
        super().__init__()
        self._scales = scales

    def chain(self, order: Order) -> None:
        return None

    def _split(self, name: str, weights: Floats) -> tuple[Floats, Floats]:
        whole = int_weights(weights, self._scales[name])
        whole[0] *= 127  # The bias meets an input of 1, which is 127.
        return whole, self._scales[name] / np.float32(127)

    def dense(self, name: str, weights: Floats) -> Dense:
        whole, scale = self._split(name, weights)
        product = super().dense(name, whole)
        return lambda values: (product(_to_int(values))[0] * scale, _no_way_back)

    def stem(self, name: str, weights: Floats, window: Layer, pool: Layer) -> Stem:
        whole, scale = self._split(name, weights)
        product = super().stem(name, whole, window, pool)

        def run(
            images: Sequence[Floats], noise: Sequence[Floats]
        ) -> tuple[Grid, Callable[[Floats], Floats]]:
            grid, _ = product(list(map(_to_int, images)), list(map(_to_int, noise)))
            return Grid(grid.values * scale, grid.cells), _no_way_back

        return run

    def lstm(self, name: str, weights: Floats) -> Lstm:
        whole, scale = self._split(name, weights)
        states = weights.shape[1] // 4
        from_input, from_hidden = super().dense(name, whole[:-states]), pack(whole[-states:])

        def run(grid: Grid, sampled: bool) -> tuple[Grid, Backward]:
            plan, cells = plan_sequences(grid.cells, self._scratch.arena)
            totals, _ = from_input(_to_int(grid.values[plan.sources]))
            hidden = self._scratch.empty(len(totals), states)
            running = _Running(
                cell=self._scratch.empty(GROUP_SIZE, states),
                fed_back=self._scratch.empty(GROUP_SIZE, padded(4 * states)),
            )
            _lstm(totals, plan, from_hidden, scale, running, hidden)
            return Grid(hidden / np.float32(127), cells), _no_way_back

        return run

    def activate(self, kind: str, values: Floats) -> Floats:
        if kind not in ("Tanh", "Logistic"):
            return super().activate(kind, values)
        result = values.copy()
        _look_up_all(result.reshape(-1), _TANH if kind == "Tanh" else _LOGISTIC)
        return result


@inlined
def _look_up(x: np.float32, table: int) -> np.float32:
    position = abs(x) * np.float32(256)
    y = np.float32(1)
    if position < 4095:
        index = int(position)
        low, high = _TABLES[table, index], _TABLES[table, index + 1]
        y = low + (high - low) * (position - np.float32(index))
    mirrored = np.float32(table) - y  # -y for tanh, 1 - y for the logistic function
    return y if x >= 0 else mirrored


@hot_kernel
def _look_up_all(values: Floats, table: int) -> None:
    for i in range(len(values)):
        values[i] = _look_up(values[i], table)


@hot_kernel
def _lstm(
    totals: Floats,
    plan: Plan,
    from_hidden: Floats,
    scale: Floats,
    running: _Running,
    hidden: Floats,
) -> None:
    """From the input's part of the gates, `totals` (rows, 4 states), to `hidden` (rows, states).

    Both hold whole numbers. `scale` (4 states,) turns a gate's total into its true value.
    """
    steps, groups = plan.steps, plan.groups
    cell, fed_back = running.cell, running.fed_back
    n, limit = cell.shape[1], np.float32(CELL_LIMIT)
    for group in range(len(groups) - 1):
        cell[:], fed_back[:] = 0, 0
        for step in range(groups[group], groups[group + 1]):
            start, count = steps[step], steps[step + 1] - steps[step]
            if step > groups[group]:
                previous = hidden[steps[step - 1] : steps[step - 1] + count]
                multiply(
                    fed_back[:count], previous, from_hidden, add=False, last_first=step % 2 == 1
                )
            for i in range(count):
                gates = totals[start + i]
                for j in range(4 * n):
                    total = (gates[j] + fed_back[i, j]) * scale[j]
                    gates[j] = _look_up(total, _TANH if j < n else _LOGISTIC)
                for j in range(n):
                    c = cell[i, j] * gates[2 * n + j] + gates[j] * gates[n + j]
                    cell[i, j] = min(max(c, -limit), limit)
                    h = _look_up(cell[i, j], _TANH) * gates[3 * n + j] * np.float32(127)
                    hidden[start + i, j] = np.trunc(h + np.copysign(np.float32(0.5), h))
