"""The LSTM, forward and back, with no Python between its steps.

n is the number of states, rounded up to whole vectors; the extra states have zero weights and
stay zero. Every array has one row per cell, in the order of the plan:

    sources  (rows, 1 + inputs + n)  1, the input, the previous hidden state
    gates    (rows, 4 n)             candidate, input, forget, output; going back, their gradients
    cell     (rows, n)
    hidden   (rows, n)

These outgrow the cache, so the arithmetic of each step prefetches the rows of the next.
"""

import math

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.functions import clip, logistic, tanh
from ocrtrain.compiled.jit import hot_kernel, inlined
from ocrtrain.compiled.matmul import STAGING_SHAPE, add_outer_products, copy_row, multiply, pack
from ocrtrain.compiled.simd import (
    LANES,
    broadcast,
    load,
    padded,
    prefetch,
    store,
    sum_of_lanes,
    where_greater,
)
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, plan_sequences
from ocrtrain.engines.cpu.operations import LstmBackward
from ocrtrain.network.layers import CELL_LIMIT

# In a sampled pass, rows from this multiple of the mean size on are always taken.
_SURE_FROM = 0.7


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

    def __call__(self, grid: Grid) -> tuple[Grid, LstmBackward]:
        inputs, states, n, scratch = self._inputs, self._states, padded(self._states), self._scratch
        plan, cells = plan_sequences(grid.cells)
        rows = len(plan.sources)
        sources, gates = scratch.empty(rows, 1 + inputs + n), scratch.empty(rows, 4 * n)
        cell, hidden = scratch.empty(rows, n), scratch.empty(rows, n)
        values = np.ascontiguousarray(grid.values)
        _forward(values, *plan, *self._forward, sources, gates, cell, hidden)

        def backward(d_output: Floats, sampled: bool) -> tuple[Floats, Floats]:
            d_hidden = np.pad(d_output, ((0, 0), (0, n - states))) if n > states else d_output
            d_input = scratch.zeros(*values.shape)
            d_weights = np.zeros((1 + inputs + n, 4 * n), np.float32)
            carried = scratch.empty(GROUP_SIZE, n), scratch.empty(GROUP_SIZE, n)
            notes = np.empty(GROUP_SIZE, np.int64), np.empty(rows, np.int64), scratch.empty(rows)
            spare = scratch.empty(rows, padded(inputs)), scratch.empty(*STAGING_SHAPE)
            given = np.ascontiguousarray(d_hidden), *plan, *self._backward, sources, gates, cell
            _backward(*given, d_input, d_weights, _SURE_FROM * sampled, *carried, *notes, *spare)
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
                _open_gates(gates, row, n, row + count)
                previous_row = before + i if before >= 0 else -1
                _update_cell(gates, cell, hidden, row, previous_row, row + count)


@inlined
def _open_gates(gates: Floats, row: int, n: int, after: int) -> None:
    for j in range(0, n, LANES):
        prefetch(gates, after, j)
        store(gates, row, j, tanh(load(gates, row, j)))
    for j in range(n, 4 * n, LANES):
        prefetch(gates, after, j)
        store(gates, row, j, logistic(load(gates, row, j)))


@inlined
def _update_cell(
    gates: Floats, cell: Floats, hidden: Floats, row: int, before: int, after: int
) -> None:
    n = cell.shape[1]
    for j in range(0, n, LANES):
        prefetch(cell, after, j)
        prefetch(hidden, after, j)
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
    sure_from: float,
    d_cell: Floats,
    d_fed_back: Floats,
    live: Integers,
    origins: Integers,
    sizes: Floats,
    d_inputs: Floats,
    staging: Floats,
) -> None:
    """Sequences that have no gradient are skipped, and the others' rows close up within a step.

    origins[row] is then the row that gates[row] belongs to, and sizes[row] is its norm.
    """
    for group in range(len(groups) - 2, -1, -1):  # The last group is the one still in the cache.
        first, last = groups[group], groups[group + 1]
        top, bottom = steps[first], steps[last]
        alive = _find_live(d_hidden, steps[first : last + 1], live)
        d_cell[:], d_fed_back[:], sizes[top:bottom] = 0, 0, 0
        for step in range(last - 1, first - 1, -1):
            start, count = steps[step], 0
            while count < alive and start + live[count] < steps[step + 1]:
                row, to = start + live[count], start + count
                before = steps[step - 1] + live[count] if step > first else -1
                origins[to] = row
                sizes[to] = _gate_gradients(
                    gates, cell, d_hidden, d_cell, d_fed_back, row, before, count, to
                )
                count += 1
            if step > first:
                d_gates = gates[start : start + count]
                multiply(d_fed_back[:count], d_gates, to_hidden, False, step % 2 == 1)
        end = _choose_rows(gates, sources, origins, sizes, top, bottom, sure_from)
        add_outer_products(d_weights, sources[top:end], gates[top:end], staging)
        multiply(d_inputs[: end - top], gates[top:end], to_input, False, False)
        for row in range(top, end):
            copy_row(d_values, source_rows[origins[row]], 0, d_inputs, row - top, d_values.shape[1])


@inlined
def _find_live(d_hidden: Floats, steps: Integers, live: Integers) -> int:
    """List the sequences of a group that have any gradient. Returns how many there are."""
    count = 0
    for sequence in range(steps[1] - steps[0]):
        for step in range(len(steps) - 2, -1, -1):
            row, squares = steps[step] + sequence, broadcast(0.0)
            if row < steps[step + 1]:
                for j in range(0, d_hidden.shape[1], LANES):
                    squares = squares + load(d_hidden, row, j) * load(d_hidden, row, j)
            if sum_of_lanes(squares) != 0:
                live[count] = sequence
                count += 1
                break
    return count


@inlined
def _gate_gradients(
    gates: Floats,
    cell: Floats,
    d_hidden: Floats,
    d_cell: Floats,
    d_fed_back: Floats,
    row: int,
    before: int,
    slot: int,
    to: int,
) -> float:
    """Put the gradients of a row's totals in gates[to], carry d_cell back, and give their norm."""
    n, squares = cell.shape[1], broadcast(0.0)
    for j in range(0, n, LANES):
        for gate in range(4):
            prefetch(gates, before, gate * n + j)
        prefetch(d_hidden, before, j)
        prefetch(cell, 2 * before - row, j)
        g, i = load(gates, row, j), load(gates, row, n + j)
        f, o = load(gates, row, 2 * n + j), load(gates, row, 3 * n + j)
        c, d_h = load(cell, row, j), load(d_hidden, row, j) + load(d_fed_back, slot, j)
        old_c = load(cell, before, j) if before >= 0 else broadcast(0.0)
        squashed = tanh(c)
        d_c = load(d_cell, slot, j) + d_h * o * (1.0 - squashed * squashed)
        d_c = where_greater(CELL_LIMIT * CELL_LIMIT, c * c, d_c, 0.0)
        d_g, d_i = d_c * i * (1.0 - g * g), d_c * g * i * (1.0 - i)
        d_f, d_o = d_c * old_c * f * (1.0 - f), d_h * squashed * o * (1.0 - o)
        store(gates, to, j, d_g)
        store(gates, to, n + j, d_i)
        store(gates, to, 2 * n + j, d_f)
        store(gates, to, 3 * n + j, d_o)
        store(d_cell, slot, j, d_c * f)
        squares = squares + (d_g * d_g + d_i * d_i + d_f * d_f + d_o * d_o)
    return math.sqrt(sum_of_lanes(squares))


@inlined
def _choose_rows(
    gates: Floats,
    sources: Floats,
    origins: Integers,
    sizes: Floats,
    top: int,
    bottom: int,
    sure_from: float,
) -> int:
    """Move the rows that will count up to `top`, and return where they end.

    A row whose size is a share p of the threshold is taken once in 1 / p times, and magnified
    by 1 / p. So the expected gradient stays the same, and large rows are never left out.
    """
    total, count = 0.0, 0
    for row in range(top, bottom):
        total, count = total + sizes[row], count + (sizes[row] != 0)
    threshold, credit, end = sure_from * total / max(count, 1), 0.5, top
    for row in range(top, bottom):
        if sizes[row] == 0:
            continue
        share = sizes[row] / threshold if sizes[row] < threshold else 1.0
        credit += share
        if credit >= 1:
            for j in range(0, gates.shape[1], LANES):
                store(gates, end, j, load(gates, row, j) * (1 / share))
            copy_row(sources, end, 0, sources, origins[row], sources.shape[1])
            origins[end] = origins[row]
            credit, end = credit - 1, end + 1
    return end
