"""From a line's image to one vector for each column: the stem, tanh, and an LSTM down the columns.

That LSTM's trace would be most of a pass's memory, and only some columns get a gradient. So it is
not kept: on the way back, those columns go forward again, a group at a time and within the cache.
"""

from typing import NamedTuple

import numpy as np

from ocrtrain.compiled.arena import Arena, floats, integers
from ocrtrain.compiled.functions import tanh
from ocrtrain.compiled.jit import inlined, shared_kernel
from ocrtrain.compiled.layouts import Indices, Matrix, Row, Stack
from ocrtrain.compiled.matmul import clear, copy_row
from ocrtrain.compiled.simd import LANES, load, store
from ocrtrain.engines import noise
from ocrtrain.engines.cpu.kernels import lstm, stem
from ocrtrain.engines.cpu.kernels.sampling import row_size
from ocrtrain.engines.cpu.kernels.sequences import GROUP_SIZE, Plan


class Weights(NamedTuple):
    stem: stem.Filters
    lstm: lstm.Packed


class Line(NamedTuple):
    image: Stack  # (channels, height, width)
    noise_seed: int
    minstd: bool
    # (2, pooled cells, filters): the LSTM's input, and the stem's winners. `forward` fills it.
    kept: Stack


_inside = inlined(noise.places_inside)


@inlined
def _draw(values: Row, sample_iteration: int, minstd: bool) -> None:
    """The compiled counterpart of `EdgeNoise`."""
    modulus = np.uint64(noise.MODULUS)
    state = np.uint64(sample_iteration) * np.uint64(noise.SEED_FACTOR)
    if minstd:
        state = max(state % modulus, np.uint64(1))
    for i in range(-1, len(values)):
        if minstd:
            state = drawn = state * np.uint64(noise.MINSTD_FACTOR) % modulus
        else:
            state = state * np.uint64(noise.FACTOR) + np.uint64(noise.TERM)
            drawn = state >> np.uint64(33)
        if i >= 0:
            values[i] = drawn * (2 / noise.MODULUS) - 1


@inlined
def _with_noise(line: Line, filters: stem.Filters, arena: Arena) -> stem.Line:
    channels, height, width = line.image.shape
    down, across = filters.window
    inside = _inside(height, down) * _inside(width, across)
    values = floats(arena, (channels * (height * down * width * across - inside),))
    _draw(values, line.noise_seed, line.minstd)
    return stem.Line(line.image, values)


@inlined
def _run_down(
    values: Matrix,
    width: int,
    columns: Indices,
    weights: lstm.Packed,
    goes_back: bool,
    arena: Arena,
) -> tuple[Plan, lstm.Trace]:
    """`values` has the cells of a line row by row."""
    height, count = len(values) // width, len(columns)
    plan = Plan(
        sources=integers(arena, (height * count,)),
        steps=integers(arena, (height + 1,)),
        groups=integers(arena, (2,)),
    )
    plan.steps[0], plan.groups[0], plan.groups[1] = 0, 0, height
    for y in range(height):
        plan.steps[y + 1] = (y + 1) * count
        for i in range(count):
            plan.sources[y * count + i] = y * width + columns[i]
    trace = lstm.empty_trace(height * count, weights, goes_back, arena)
    lstm.forward(values, plan, weights, trace, arena)
    return plan, trace


@shared_kernel
def forward(line: Line, weights: Weights, summaries: Matrix, arena: Arena) -> None:
    """Fill `summaries` (columns, states)."""
    mark, values, (width, states) = arena.used[0], line.kept[0], summaries.shape
    stem.forward(_with_noise(line, weights.stem, arena), weights.stem, values, line.kept[1], arena)
    for cell in range(len(values)):
        for j in range(0, values.shape[1], LANES):
            store(values, cell, j, tanh(load(values, cell, j)))
    columns = integers(arena, (width,))
    for x in range(width):
        columns[x] = x
    for first in range(0, width, GROUP_SIZE):
        group, before = columns[first : first + GROUP_SIZE], arena.used[0]
        _, trace = _run_down(values, width, group, weights.lstm, goes_back=False, arena=arena)
        last_step = len(trace.hidden) - len(group)
        for i in range(len(group)):
            copy_row(summaries, group[i], 0, trace.hidden, last_step + i, states)
        arena.used[0] = before
    arena.used[0] = mark


@inlined
def _list_nonzero(matrix: Matrix, rows: Indices) -> int:
    count = 0
    for row in range(len(matrix)):
        rows[count] = row
        count += row_size(matrix, row) != 0
    return count


@shared_kernel
def backward(
    line: Line, weights: Weights, d_summaries: Matrix, d_stem: Matrix, d_lstm: Matrix, arena: Arena
) -> None:
    """Add to the gradients of the two layers' weights."""
    mark, values, (width, states) = arena.used[0], line.kept[0], d_summaries.shape
    d_values, columns = floats(arena, values.shape), integers(arena, (width,))
    clear(d_values)
    count = _list_nonzero(d_summaries, columns)
    for first in range(0, count, GROUP_SIZE):
        group, before = columns[first : min(first + GROUP_SIZE, count)], arena.used[0]
        plan, trace = _run_down(values, width, group, weights.lstm, goes_back=True, arena=arena)
        d_hidden = floats(arena, trace.hidden.shape)
        clear(d_hidden)
        for i in range(len(group)):
            copy_row(d_hidden, len(d_hidden) - len(group) + i, 0, d_summaries, group[i], states)
        gradients = lstm.Gradients(hidden=d_hidden, values=d_values, weights=d_lstm)
        lstm.backward(values, plan, weights.lstm, trace, gradients, arena)
        arena.used[0] = before
    for cell in range(len(values)):
        for j in range(0, values.shape[1], LANES):
            slope = 1.0 - load(values, cell, j) * load(values, cell, j)
            store(d_values, cell, j, load(d_values, cell, j) * slope)
    noisy = _with_noise(line, weights.stem, arena)
    stem.backward(noisy, weights.stem, d_values, line.kept[1], d_stem, arena)
    arena.used[0] = mark
