"""The LSTM, forward and back, with no Python between its steps. Its reference is `reference.lstm`.

The sequences of a group advance together, so each step is one small matrix product. All that does
not depend on the step before is one large product for the group.

Every array has one row per cell, in the order of the plan. n is the number of states, rounded up
to whole vectors; the extra states have zero weights and stay zero. The arrays outgrow the cache,
so the arithmetic of each step prefetches the rows of the next.
"""

import math
from typing import NamedTuple

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.arena import Arena, floats, integers
from ocrtrain.compiled.fixed_point import (
    add_rounded_outer_products,
    multiply_rounded,
    multiply_words,
    put_bounded,
    put_excess,
    start_bounded_rows,
)
from ocrtrain.compiled.functions import clip, logistic, tanh
from ocrtrain.compiled.jit import inlined, shared_kernel
from ocrtrain.compiled.layouts import Matrix, Stack, View
from ocrtrain.compiled.matmul import STAGING_SHAPE, add_outer_products, clear, copy_row, multiply
from ocrtrain.compiled.simd import (
    LANES,
    broadcast,
    load,
    prefetch,
    store,
    sum_of_lanes,
    where_greater,
)
from ocrtrain.engines.cpu.kernels.sampling import first_lot, is_taken, next_lot, row_size, scale_row
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, Plan
from ocrtrain.network.layers import CELL_LIMIT

# A few rows cost no more than one, so this many neighbours draw the same lot.
_ROWS_TO_A_LOT = 6


class Panels(NamedTuple):
    input: Stack  # of (1 + inputs, 4 n)
    hidden: Stack  # of (n, 4 n)


class Packed(NamedTuple):
    """The weights, as one kind of pass takes them."""

    states: int  # n
    onward: Panels
    back: Panels  # transposed, and without the bias
    # Whether they are in the words of `fixed_point`. Going forward, that takes an input of whole
    # vectors from -1 to 1. `onward.input` then has all the weights, for one product in each step.
    rounded_onward: bool
    rounded_back: bool
    # For these two, see `backward`.
    sure_from: float
    row_limit: float


class Trace(NamedTuple):
    """What the way forward leaves for the way back."""

    # (rows, 4 n): candidate, input, forget, output; going back, their gradients. It may have only
    # the rows of one step, if there is no way back.
    gates: Matrix
    cell: Matrix  # (rows, n)
    hidden: Matrix  # (rows, n): the result


class Gradients(NamedTuple):
    hidden: Matrix  # (rows, n), given
    values: Matrix  # like the input, in its own order; rows that get none are left as they are
    weights: Matrix  # (1 + inputs + n, 4 n), added to


class _Carried(NamedTuple):
    """The gradients that a step hands to the one before, for each live sequence of its group."""

    cell: Floats  # (GROUP_SIZE, n)
    hidden: Floats  # (GROUP_SIZE, n)


class _Rows(NamedTuple):
    """For each of a group's rows of gate gradients."""

    origins: Integers  # the row that it belongs to
    befores: Integers  # the row of the step before that, or -1


@shared_kernel
def product(
    c: View, a: Matrix, panels: Stack, rounded: bool, add: bool, turn: int, arena: Arena
) -> None:
    """c = or += a @ panels. Products with the same panels are fastest if `turn` counts them."""
    if rounded:
        multiply_rounded(c, a, panels, add, turn & 1 == 1, arena)
    else:
        multiply(c, a, panels, add, turn & 1 == 1)


@inlined
def empty_trace(rows: int, weights: Packed, goes_back: bool, arena: Arena) -> Trace:
    """In floats, the gates of all steps are begun at once, and so need their rows in any case."""
    n, kept = weights.states, rows if goes_back or not weights.rounded_onward else GROUP_SIZE
    return Trace(floats(arena, (kept, 4 * n)), floats(arena, (rows, n)), floats(arena, (rows, n)))


@inlined
def _open_gates(gates: Floats, row: int, n: int, after: int) -> None:
    for j in range(0, n, LANES):
        prefetch(gates, after, j)
        store(gates, row, j, tanh(load(gates, row, j)))
    for j in range(n, 4 * n, LANES):
        prefetch(gates, after, j)
        store(gates, row, j, logistic(load(gates, row, j)))


@inlined
def _update_cell(trace: Trace, gate_row: int, row: int, before: int, after: int) -> None:
    gates, cell, hidden = trace
    n = hidden.shape[1]
    for j in range(0, n, LANES):
        prefetch(cell, after, j)
        prefetch(hidden, after, j)
        c = load(gates, gate_row, j) * load(gates, gate_row, n + j)
        if before >= 0:
            c = clip(c + load(gates, gate_row, 2 * n + j) * load(cell, before, j), CELL_LIMIT)
        store(cell, row, j, c)
        store(hidden, row, j, load(gates, gate_row, 3 * n + j) * tanh(c))


@inlined
def _begin_gates(
    values: Matrix, rows: Integers, panels: Stack, gates: Matrix, arena: Arena
) -> None:
    """Fill `gates` with the part that comes from the bias and from values[rows]."""
    mark, inputs = arena.used[0], values.shape[1]
    sources = floats(arena, (len(rows), 1 + inputs))
    for i in range(len(rows)):
        sources[i, 0] = 1
        copy_row(sources, i, 1, values, rows[i], inputs)
    multiply(gates, sources, panels, add=False, last_first=False)
    arena.used[0] = mark


@shared_kernel
def forward(values: Matrix, plan: Plan, weights: Packed, trace: Trace, arena: Arena) -> None:
    """From `values` (any rows, inputs), fill `trace`."""
    gates, hidden, steps, panels = trace.gates, trace.hidden, plan.steps, weights.onward
    mark, rounded, factor = arena.used[0], weights.rounded_onward, 0.0
    # For each sequence: a 1, its input, and its last hidden state.
    words = floats(arena, (GROUP_SIZE, panels.input.shape[1]))
    for group in range(len(plan.groups) - 1):
        first, last = plan.groups[group], plan.groups[group + 1]
        top, bottom = steps[first], steps[last]
        if rounded:
            factor = start_bounded_rows(words)
        else:
            _begin_gates(values, plan.sources[top:bottom], panels.input, gates[top:bottom], arena)
        for step in range(first, last):
            start, count = steps[step], steps[step + 1] - steps[step]
            before = steps[step - 1] if step > first else -1
            gate_start = start if len(gates) == len(hidden) else 0
            totals = gates[gate_start : gate_start + count]
            if rounded:
                for i in range(count):
                    put_bounded(words, i, 1, values, plan.sources[start + i], factor)
                    put_excess(words, i, is_left=True)
                multiply_words(totals, words[:count], panels.input, False, step & 1 == 1)
            elif before >= 0:
                previous = hidden[before : before + count]
                multiply(totals, previous, panels.hidden, add=True, last_first=step & 1 == 1)
            for i in range(count):
                row, gate_row = start + i, gate_start + i
                _open_gates(gates, gate_row, weights.states, after=gate_row + count)
                _update_cell(
                    trace,
                    gate_row,
                    row,
                    before=before + i if before >= 0 else -1,
                    after=row + count,
                )
                if rounded:
                    put_bounded(words, i, 1 + values.shape[1], hidden, row, factor)
    arena.used[0] = mark


@inlined
def _gate_gradients(
    trace: Trace, d_hidden: Floats, carried: _Carried, row: int, before: int, slot: int, to: int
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
        store(carried.hidden, slot, j, broadcast(0.0))
        squares = squares + (d_g * d_g + d_i * d_i + d_f * d_f + d_o * d_o)
    return math.sqrt(sum_of_lanes(squares))


@inlined
def _pass_on(
    d_gates: Floats,
    rows: _Rows,
    values: Floats,
    plan: Plan,
    weights: Packed,
    trace: Trace,
    gradients: Gradients,
    arena: Arena,
) -> None:
    """From the chosen rows of gate gradients to the weights and the input."""
    mark, count, inputs, n = arena.used[0], len(d_gates), values.shape[1], weights.states
    input_width = -(-inputs // LANES) * LANES
    sources = floats(arena, (count, input_width + n + LANES))
    for i in range(count):
        for j in range(n + input_width - LANES, sources.shape[1], LANES):
            store(sources, i, j, broadcast(0.0))
        sources[i, 0], before = 1, rows.befores[i]
        copy_row(sources, i, 1, values, plan.sources[rows.origins[i]], inputs)
        for j in range(0, n, LANES):
            old_hidden = load(trace.hidden, before, j) if before >= 0 else broadcast(0.0)
            store(sources, i, 1 + inputs + j, old_hidden)
    if weights.rounded_back:
        add_rounded_outer_products(gradients.weights, sources, d_gates, arena)
    else:
        known = sources[:, : len(gradients.weights)]
        add_outer_products(gradients.weights, known, d_gates, floats(arena, STAGING_SHAPE))
    d_inputs = sources[:, :input_width]
    product(
        d_inputs, d_gates, weights.back.input, weights.rounded_back, add=False, turn=0, arena=arena
    )
    for i in range(count):
        copy_row(gradients.values, plan.sources[rows.origins[i]], 0, d_inputs, i, inputs)
    arena.used[0] = mark


@shared_kernel
def backward(
    values: Matrix, plan: Plan, weights: Packed, trace: Trace, gradients: Gradients, arena: Arena
) -> None:
    """From the gradient of the hidden states to those of the input and the weights.

    Only some rows of gate gradients go on, to the step before, the input and the weights: see
    sampling.py. The threshold is `sure_from` times the mean size of the given rows. The gradient of
    the cells goes back through every step. A row that is larger than `row_limit` is shrunk to that.
    """
    mark, steps, n, most = arena.used[0], plan.steps, weights.states, plan.steps[plan.groups[1]]
    carried = _Carried(floats(arena, (GROUP_SIZE, n)), floats(arena, (GROUP_SIZE, n)))
    rows = _Rows(integers(arena, (most,)), integers(arena, (most,)))
    fed_back, gates, rounded = floats(arena, (GROUP_SIZE, n)), trace.gates, weights.rounded_back
    # The last group is the one that is still in the cache.
    for group in range(len(plan.groups) - 2, -1, -1):
        first, last = plan.groups[group], plan.groups[group + 1]
        top, bottom, mean_given = steps[first], steps[last], 0.0
        for row in range(top, bottom):
            mean_given += row_size(gradients.hidden, row) / (bottom - top)
        clear(carried.cell)
        clear(carried.hidden)
        threshold = weights.sure_from * mean_given
        lot = first_lot(mean_given)
        # The rows that are taken fill `gates` from the bottom, where it is no longer needed.
        taken = bottom
        for step in range(last - 1, first - 1, -1):
            start, count, end = steps[step], steps[step + 1] - steps[step], taken
            for slot in range(count - 1, -1, -1):
                if (count - 1 - slot) % _ROWS_TO_A_LOT == 0:
                    lot = next_lot(lot)
                row, before = start + slot, steps[step - 1] + slot if step > first else -1
                size = _gate_gradients(
                    trace, gradients.hidden, carried, row, before, slot=slot, to=taken - 1
                )
                if size > weights.row_limit:
                    scale_row(gates, taken - 1, weights.row_limit / size)
                    size = weights.row_limit
                if is_taken(gates, taken - 1, size, threshold, lot):
                    taken -= 1
                    rows.origins[taken - top], rows.befores[taken - top] = row, before
            if step > first and taken < end:
                d_gates, back = gates[taken:end], weights.back.hidden
                product(fed_back[: end - taken], d_gates, back, rounded, False, step, arena)
                for i in range(end - taken):
                    slot = rows.origins[taken - top + i] - start
                    copy_row(carried.hidden, slot, 0, fed_back, i, n)
        chosen = _Rows(rows.origins[taken - top :], rows.befores[taken - top :])
        _pass_on(gates[taken:bottom], chosen, values, plan, weights, trace, gradients, arena)
    arena.used[0] = mark
