"""The LSTM, forward and back, with no Python between its steps. Its reference is `reference.lstm`.

The sequences of a group advance together, so each step is one small matrix product. All that does
not depend on the step before is one large product for the group.

Every array has one row per cell, in the order of the plan. n is the number of states, rounded up
to whole vectors; the extra states have zero weights and stay zero. The arrays outgrow the cache,
so the arithmetic of each step prefetches the rows of the next.
"""

import math
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.functions import clip, logistic, tanh
from ocrtrain.compiled.jit import hot_kernel, inlined
from ocrtrain.compiled.matmul import (
    STAGING_SHAPE,
    add_outer_products,
    clear,
    copy_row,
    multiply,
    pack,
    rounded,
)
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
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, Plan, plan_sequences
from ocrtrain.engines.cpu.operations import Backward
from ocrtrain.network.layers import CELL_LIMIT

# In a sampled pass, rows from this multiple of the mean size on are always taken.
_SURE_FROM = 0.7


class _Panels(NamedTuple):
    """The packed weights. Going back they are transposed, and lack the bias."""

    input: Floats  # of (1 + inputs, 4 n)
    hidden: Floats  # of (n, 4 n)


class _Trace(NamedTuple):
    """What the way forward leaves for the way back."""

    sources: Floats  # (rows, 1 + inputs + n): 1, the input, the previous hidden state
    gates: Floats  # (rows, 4 n): candidate, input, forget, output; going back, their gradients
    cell: Floats  # (rows, n)


class _Gradients(NamedTuple):
    hidden: Floats  # (rows, n), given
    values: Floats  # like the input, in its own order
    weights: Floats  # (1 + inputs + n, 4 n)


class _Carried(NamedTuple):
    """The gradients that a step hands to the one before, for each live sequence of its group."""

    cell: Floats  # (GROUP_SIZE, n)
    hidden: Floats  # (GROUP_SIZE, n)


class _Workspace(NamedTuple):
    live: Integers  # (GROUP_SIZE,): the sequences of a group that have any gradient
    origins: Integers  # (rows,): the row that each row of gate gradients belongs to
    sizes: Floats  # (rows,): the norm of each row of gate gradients
    d_inputs: Floats  # (rows, inputs in whole vectors)
    staging: Floats  # STAGING_SHAPE


class CompiledLstm:
    def __init__(self, weights: Floats, scratch: Scratch) -> None:
        self._states = states = weights.shape[1] // 4
        self._inputs = inputs = weights.shape[0] - 1 - states
        if extra := padded(states) - states:
            by_gate = np.pad(weights.reshape(-1, 4, states), ((0, extra), (0, 0), (0, extra)))
            weights = by_gate.reshape(len(by_gate), -1)
        from_input, from_hidden = weights[: 1 + inputs], weights[1 + inputs :]
        self._exact = (
            _Panels(input=pack(from_input), hidden=pack(from_hidden)),
            _Panels(input=pack(from_input[1:].T), hidden=pack(from_hidden.T)),
        )
        self._rounded = [panels._replace(hidden=rounded(panels.hidden)) for panels in self._exact]
        self._scratch = scratch

    def __call__(self, grid: Grid, sampled: bool) -> tuple[Grid, Backward]:
        onward, back = self._rounded if sampled else self._exact
        inputs, states, scratch = self._inputs, self._states, self._scratch
        plan, cells = plan_sequences(grid.cells)
        rows, n = len(plan.sources), padded(states)
        trace = _Trace(
            sources=scratch.empty(rows, 1 + inputs + n),
            gates=scratch.empty(rows, 4 * n),
            cell=scratch.empty(rows, n),
        )
        hidden = scratch.empty(rows, n)
        values = np.ascontiguousarray(grid.values)
        _forward(values, plan, onward, trace, hidden)

        def backward(d_output: Floats) -> tuple[Floats, Floats]:
            d_hidden = np.pad(d_output, ((0, 0), (0, n - states))) if n > states else d_output
            gradients = _Gradients(
                hidden=np.ascontiguousarray(d_hidden),
                values=scratch.empty(*values.shape),
                weights=np.empty((1 + inputs + n, 4 * n), np.float32),
            )
            carried = _Carried(
                cell=scratch.empty(GROUP_SIZE, n), hidden=scratch.empty(GROUP_SIZE, n)
            )
            workspace = _Workspace(
                live=np.empty(GROUP_SIZE, np.int64),
                origins=np.empty(rows, np.int64),
                sizes=scratch.empty(rows),
                d_inputs=scratch.empty(rows, padded(inputs)),
                staging=scratch.empty(*STAGING_SHAPE),
            )
            sure_from = _SURE_FROM if sampled else 0.0
            _backward(plan, back, trace, gradients, carried, workspace, sure_from)
            used = gradients.weights.reshape(-1, 4, n)[: 1 + inputs + states, :, :states]
            return gradients.values, used.reshape(len(used), -1)

        return Grid(hidden[:, :states], cells), backward


@hot_kernel
def _forward(values: Floats, plan: Plan, panels: _Panels, trace: _Trace, hidden: Floats) -> None:
    """From `values` (any rows, inputs), fill `trace` and `hidden` (rows, n)."""
    sources, gates, steps = trace.sources, trace.gates, plan.steps
    inputs, n = values.shape[1], hidden.shape[1]
    for group in range(len(plan.groups) - 1):
        first, last = plan.groups[group], plan.groups[group + 1]
        top, bottom = steps[first], steps[last]
        for row in range(top, bottom):
            sources[row, 0] = 1
            copy_row(sources, row, 1, values, plan.sources[row], inputs)
        known = sources[top:bottom, : 1 + inputs]
        multiply(gates[top:bottom], known, panels.input, add=False, last_first=False)
        for step in range(first, last):
            start, count = steps[step], steps[step + 1] - steps[step]
            before = steps[step - 1] if step > first else -1
            if before >= 0:
                totals, previous = gates[start : start + count], hidden[before : before + count]
                multiply(totals, previous, panels.hidden, add=True, last_first=step % 2 == 1)
            for i in range(count):
                row = start + i
                for j in range(0, n, LANES):
                    old_hidden = load(hidden, before + i, j) if before >= 0 else broadcast(0.0)
                    store(sources, row, 1 + inputs + j, old_hidden)
                _open_gates(gates, row, n, after=row + count)
                previous_row = before + i if before >= 0 else -1
                _update_cell(trace, hidden, row, before=previous_row, after=row + count)


@inlined
def _open_gates(gates: Floats, row: int, n: int, after: int) -> None:
    for j in range(0, n, LANES):
        prefetch(gates, after, j)
        store(gates, row, j, tanh(load(gates, row, j)))
    for j in range(n, 4 * n, LANES):
        prefetch(gates, after, j)
        store(gates, row, j, logistic(load(gates, row, j)))


@inlined
def _update_cell(trace: _Trace, hidden: Floats, row: int, before: int, after: int) -> None:
    gates, cell, n = trace.gates, trace.cell, hidden.shape[1]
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
    plan: Plan,
    panels: _Panels,
    trace: _Trace,
    gradients: _Gradients,
    carried: _Carried,
    workspace: _Workspace,
    sure_from: float,
) -> None:
    """From the gradient of the hidden states to those of the input and the weights.

    Sequences that have no gradient are skipped, and the others' rows close up within a step.
    """
    gates, steps = trace.gates, plan.steps
    live, origins, sizes = workspace.live, workspace.origins, workspace.sizes
    clear(gradients.values)
    clear(gradients.weights)
    # The last group is the one that is still in the cache.
    for group in range(len(plan.groups) - 2, -1, -1):
        first, last = plan.groups[group], plan.groups[group + 1]
        top, bottom = steps[first], steps[last]
        alive = _find_live(gradients.hidden, steps[first : last + 1], live)
        clear(carried.cell)
        clear(carried.hidden)
        sizes[top:bottom] = 0
        for step in range(last - 1, first - 1, -1):
            start, count = steps[step], 0
            while count < alive and start + live[count] < steps[step + 1]:
                row, to = start + live[count], start + count
                before = steps[step - 1] + live[count] if step > first else -1
                origins[to] = row
                sizes[to] = _gate_gradients(
                    trace, gradients.hidden, carried, row=row, before=before, slot=count, to=to
                )
                count += 1
            if step > first:
                fed_back, d_gates = carried.hidden[:count], gates[start : start + count]
                multiply(fed_back, d_gates, panels.hidden, add=False, last_first=step % 2 == 1)
        end = _choose_rows(trace, workspace, top, bottom, sure_from)
        chosen, d_inputs = gates[top:end], workspace.d_inputs[: end - top]
        add_outer_products(gradients.weights, trace.sources[top:end], chosen, workspace.staging)
        multiply(d_inputs, chosen, panels.input, add=False, last_first=False)
        for row in range(top, end):
            target = plan.sources[origins[row]]
            copy_row(gradients.values, target, 0, d_inputs, row - top, gradients.values.shape[1])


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
    trace: _Trace, d_hidden: Floats, carried: _Carried, row: int, before: int, slot: int, to: int
) -> float:
    """Put the gradients of a row's totals in gates[to], carry the cell's back, give their norm."""
    gates, cell = trace.gates, trace.cell
    n, squares = cell.shape[1], broadcast(0.0)
    for j in range(0, n, LANES):
        for gate in range(4):
            prefetch(gates, before, gate * n + j)
        prefetch(d_hidden, before, j)
        prefetch(cell, 2 * before - row, j)
        g, i = load(gates, row, j), load(gates, row, n + j)
        f, o = load(gates, row, 2 * n + j), load(gates, row, 3 * n + j)
        c, d_h = load(cell, row, j), load(d_hidden, row, j) + load(carried.hidden, slot, j)
        old_c = load(cell, before, j) if before >= 0 else broadcast(0.0)
        squashed = tanh(c)
        d_c = load(carried.cell, slot, j) + d_h * o * (1.0 - squashed * squashed)
        d_c = where_greater(CELL_LIMIT * CELL_LIMIT, c * c, d_c, 0.0)
        d_g, d_i = d_c * i * (1.0 - g * g), d_c * g * i * (1.0 - i)
        d_f, d_o = d_c * old_c * f * (1.0 - f), d_h * squashed * o * (1.0 - o)
        store(gates, to, j, d_g)
        store(gates, to, n + j, d_i)
        store(gates, to, 2 * n + j, d_f)
        store(gates, to, 3 * n + j, d_o)
        store(carried.cell, slot, j, d_c * f)
        squares = squares + (d_g * d_g + d_i * d_i + d_f * d_f + d_o * d_o)
    return math.sqrt(sum_of_lanes(squares))


@inlined
def _choose_rows(
    trace: _Trace, workspace: _Workspace, top: int, bottom: int, sure_from: float
) -> int:
    """Move the rows that will count up to `top`, and return where they end.

    A row whose size is a share p of the threshold is taken once in 1 / p times, and magnified
    by 1 / p. So the expected gradient stays the same, and large rows are never left out.
    """
    gates, sources = trace.gates, trace.sources
    origins, sizes = workspace.origins, workspace.sizes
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
