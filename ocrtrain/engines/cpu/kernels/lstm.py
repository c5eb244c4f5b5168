"""The LSTM, forward and back, with no Python between its steps.

n is the number of states, rounded up to whole vectors; the extra states have zero weights and
stay zero. Every array has one row per cell, in the order of the plan:

    sources  (rows, 1 + inputs + n)  1, the input, the previous hidden state
    gates    (rows, 4 n)             candidate, input, forget, output; going back, their gradients
    cell     (rows, n)
    hidden   (rows, n)
"""

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.functions import clip, logistic, tanh
from ocrtrain.compiled.jit import hot_kernel, inlined
from ocrtrain.compiled.matmul import STAGING_SHAPE, add_outer_products, copy_row, multiply, pack
from ocrtrain.compiled.simd import LANES, broadcast, load, padded, store, where_greater
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, plan_sequences
from ocrtrain.engines.cpu.operations import Backward
from ocrtrain.network.layers import CELL_LIMIT


class CompiledLstm:
    def __init__(self, weights: Floats, scratch: Scratch) -> None:
        self._states = states = weights.shape[1] // 4
        self._inputs = inputs = weights.shape[0] - 1 - states
        if extra := padded(states) - states:
            by_gate = np.pad(weights.reshape(-1, 4, states), ((0, extra), (0, 0), (0, extra)))
            weights = by_gate.reshape(len(by_gate), -1)
        self._forward = pack(weights[: 1 + inputs]), pack(weights[1 + inputs :])
        self._backward = pack(weights[1 : 1 + inputs].T), pack(weights[1 + inputs :].T)
        self._scratch = scratch

    def __call__(self, grid: Grid) -> tuple[Grid, Backward]:
        inputs, states, n, scratch = self._inputs, self._states, padded(self._states), self._scratch
        plan, cells = plan_sequences(grid.cells)
        rows = len(plan.sources)
        sources, gates = scratch.empty(rows, 1 + inputs + n), scratch.empty(rows, 4 * n)
        cell, hidden = scratch.empty(rows, n), scratch.empty(rows, n)
        values = np.ascontiguousarray(grid.values)
        _forward(values, *plan, *self._forward, sources, gates, cell, hidden)

        def backward(d_output: Floats) -> tuple[Floats, Floats]:
            d_hidden = np.pad(d_output, ((0, 0), (0, n - states))) if n > states else d_output
            d_input = (scratch.zeros if len(values) > rows else scratch.empty)(*values.shape)
            d_weights = np.zeros((1 + inputs + n, 4 * n), np.float32)
            spare = (
                scratch.empty(GROUP_SIZE, n),
                scratch.empty(rows, padded(inputs)),
                scratch.empty(*STAGING_SHAPE),
            )
            d_hidden = np.ascontiguousarray(d_hidden)
            _backward(
                d_hidden, *plan, *self._backward, sources, gates, cell, d_input, d_weights, *spare
            )
            used = d_weights.reshape(-1, 4, n)[: 1 + inputs + states, :, :states]
            return d_input, used.reshape(len(used), -1)

        return Grid(hidden[:, :states], cells), backward


@hot_kernel
def _forward(
    values: Floats,
    source_rows: Integers,
    steps: Integers,
    groups: Integers,
    from_input: Floats,
    from_hidden: Floats,
    sources: Floats,
    gates: Floats,
    cell: Floats,
    hidden: Floats,
) -> None:
    inputs, n = values.shape[1], cell.shape[1]
    for group in range(len(groups) - 1):
        first, last = groups[group], groups[group + 1]
        top, bottom = steps[first], steps[last]
        for row in range(top, bottom):
            sources[row, 0] = 1
            copy_row(sources, row, 1, values, source_rows[row], inputs)
        multiply(gates[top:bottom], sources[top:bottom, : 1 + inputs], from_input, False, False)
        for step in range(first, last):
            start, count = steps[step], steps[step + 1] - steps[step]
            before = steps[step - 1] if step > first else -1
            if before >= 0:
                previous = hidden[before : before + count]
                multiply(gates[start : start + count], previous, from_hidden, True, step % 2 == 1)
            for i in range(count):
                row = start + i
                for j in range(0, n, LANES):
                    old_hidden = load(hidden, before + i, j) if before >= 0 else broadcast(0.0)
                    store(sources, row, 1 + inputs + j, old_hidden)
                _open_gates(gates, row, n)
                _update_cell(gates, cell, hidden, row, before + i if before >= 0 else -1)


@inlined
def _open_gates(gates: Floats, row: int, n: int) -> None:
    for j in range(0, n, LANES):
        store(gates, row, j, tanh(load(gates, row, j)))
    for j in range(n, 4 * n, LANES):
        store(gates, row, j, logistic(load(gates, row, j)))


@inlined
def _update_cell(gates: Floats, cell: Floats, hidden: Floats, row: int, before: int) -> None:
    n = cell.shape[1]
    for j in range(0, n, LANES):
        c = load(gates, row, j) * load(gates, row, n + j)
        if before >= 0:
            c = clip(c + load(gates, row, 2 * n + j) * load(cell, before, j), CELL_LIMIT)
        store(cell, row, j, c)
        store(hidden, row, j, load(gates, row, 3 * n + j) * tanh(c))


@hot_kernel
def _backward(
    d_hidden: Floats,
    source_rows: Integers,
    steps: Integers,
    groups: Integers,
    to_input: Floats,
    to_hidden: Floats,
    sources: Floats,
    gates: Floats,
    cell: Floats,
    d_values: Floats,
    d_weights: Floats,
    d_cell: Floats,
    d_inputs: Floats,
    staging: Floats,
) -> None:
    for group in range(len(groups) - 2, -1, -1):  # The last group is the one still in the cache.
        first, last = groups[group], groups[group + 1]
        top, bottom = steps[first], steps[last]
        d_cell[:] = 0
        for step in range(last - 1, first - 1, -1):
            start, count = steps[step], steps[step + 1] - steps[step]
            before = steps[step - 1] if step > first else -1
            for i in range(count):
                earlier = before + i if before >= 0 else -1
                _gate_gradients(gates, cell, d_hidden, d_cell, start + i, earlier, i)
            if before >= 0:
                previous = d_hidden[before : before + count]
                multiply(previous, gates[start : start + count], to_hidden, True, step % 2 == 1)
        add_outer_products(d_weights, sources[top:bottom], gates[top:bottom], staging)
        multiply(d_inputs[: bottom - top], gates[top:bottom], to_input, False, False)
        for row in range(top, bottom):
            copy_row(d_values, source_rows[row], 0, d_inputs, row - top, d_values.shape[1])


@inlined
def _gate_gradients(
    gates: Floats, cell: Floats, d_hidden: Floats, d_cell: Floats, row: int, before: int, slot: int
) -> None:
    """Replace a row of gates by the gradients of their totals, and carry d_cell a step back."""
    n = cell.shape[1]
    for j in range(0, n, LANES):
        g, i = load(gates, row, j), load(gates, row, n + j)
        f, o = load(gates, row, 2 * n + j), load(gates, row, 3 * n + j)
        c, d_h = load(cell, row, j), load(d_hidden, row, j)
        old_c = load(cell, before, j) if before >= 0 else broadcast(0.0)
        squashed = tanh(c)
        d_c = load(d_cell, slot, j) + d_h * o * (1.0 - squashed * squashed)
        d_c = where_greater(CELL_LIMIT * CELL_LIMIT, c * c, d_c, 0.0)
        store(gates, row, j, d_c * i * (1.0 - g * g))
        store(gates, row, n + j, d_c * g * i * (1.0 - i))
        store(gates, row, 2 * n + j, d_c * old_c * f * (1.0 - f))
        store(gates, row, 3 * n + j, d_h * squashed * o * (1.0 - o))
        store(d_cell, slot, j, d_c * f)
