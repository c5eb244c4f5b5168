"""CTC in the log domain, vectorised across states. Its reference is `reference.ctc`.

The states are the labels with a null before, between and after them. Each row is shifted so that
its best state is near 0, which keeps float32 precise on long lines. Rows have a vector of
impossible states on either side, so that neighbours need no bounds checks.
"""

import math
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.arena import Arena, floats, integers
from ocrtrain.compiled.functions import exp, log, maximum
from ocrtrain.compiled.jit import inlined, shared_kernel
from ocrtrain.compiled.layouts import Indices, Matrix
from ocrtrain.compiled.simd import LANES, Vector, broadcast, largest_lane, load, store

_IMPOSSIBLE = -1e30
# Near the least float32 that `log` can take.
_LEAST_PROBABILITY = 2e-38
# The rows of `_Lattice.backward`. At one step, the paths to the end from after it, the same with
# its own output, and whole paths through it.
_AFTER, _FROM, _THROUGH = range(3)


class _Lattice(NamedTuple):
    """Log probabilities. State s is in column LANES + s."""

    skips: Floats  # (1, columns): adding it allows or forbids the jump into s over a null
    emitted: Floats  # (steps, columns): of the state's code
    forward: Floats  # (steps, columns): of the paths from the start, up to and with the state
    backward: Floats  # (3, columns)


@inlined
def _empty_lattice(steps: int, states: Integers, arena: Arena) -> _Lattice:
    columns = (-(-len(states) // LANES) + 2) * LANES
    skips, backward = floats(arena, (1, columns)), floats(arena, (3, columns))
    skips[:], backward[:] = _IMPOSSIBLE, _IMPOSSIBLE
    for s in range(2, len(states)):
        if states[s] != states[s - 2]:
            skips[0, LANES + s] = 0
    return _Lattice(
        skips, floats(arena, (steps, columns)), floats(arena, (steps, columns)), backward
    )


@inlined
def _log_sum(a: Vector, b: Vector, c: Vector) -> Vector:
    top = maximum(maximum(a, b), c)
    return top + log(exp(a - top) + exp(b - top) + exp(c - top))


@inlined
def _largest(rows: Floats, row: int) -> float:
    best = broadcast(_IMPOSSIBLE)
    for s in range(LANES, rows.shape[1] - LANES, LANES):
        best = maximum(best, load(rows, row, s))
    result: float = largest_lane(best)
    return result


@inlined
def _take_logs(probabilities: Floats, states: Integers, emitted: Floats) -> None:
    end = LANES + len(states)
    for t in range(len(probabilities)):
        for s in range(len(states)):
            emitted[t, LANES + s] = probabilities[t, np.uintp(states[s])]
        for s in range(LANES, end, LANES):
            store(emitted, t, s, log(maximum(broadcast(_LEAST_PROBABILITY), load(emitted, t, s))))
        for s in range(LANES):
            emitted[t, s] = _IMPOSSIBLE
        for s in range(end, emitted.shape[1]):
            emitted[t, s] = _IMPOSSIBLE


@inlined
def _go_forward(lattice: _Lattice, last: int) -> float:
    """The log likelihood of the labels. `last` is the column of the last state."""
    skips, emitted, forward = lattice.skips, lattice.emitted, lattice.forward
    steps, end = len(emitted), emitted.shape[1] - LANES
    forward[:] = _IMPOSSIBLE
    forward[0, LANES], forward[0, LANES + 1] = emitted[0, LANES], emitted[0, LANES + 1]
    likelihood = 0.0
    for t in range(1, steps):
        shift = _largest(forward, t - 1)
        likelihood += shift
        for s in range(LANES, end, LANES):
            skipping = load(forward, t - 1, s - 2) + load(skips, 0, s)
            paths = _log_sum(load(forward, t - 1, s), load(forward, t - 1, s - 1), skipping)
            store(forward, t, s, paths - shift + load(emitted, t, s))
    ending, before = forward[steps - 1, last], forward[steps - 1, last - 1]
    return float(likelihood + max(ending, before) + math.log1p(math.exp(-abs(ending - before))))


@inlined
def _step_back(lattice: _Lattice, t: int) -> None:
    """Make _THROUGH the states' weights at step t, no longer as logs, and move _AFTER to t - 1."""
    rows, end = lattice.backward, lattice.backward.shape[1] - LANES
    for s in range(LANES, end, LANES):
        store(rows, _FROM, s, load(rows, _AFTER, s) + load(lattice.emitted, t, s))
        store(rows, _THROUGH, s, load(rows, _AFTER, s) + load(lattice.forward, t, s))
    peak, shift = _largest(rows, _THROUGH), _largest(rows, _FROM)
    for s in range(LANES, end, LANES):
        store(rows, _THROUGH, s, exp(load(rows, _THROUGH, s) - peak))
        skipping = load(rows, _FROM, s + 2) + load(lattice.skips, 0, s + 2)
        paths = _log_sum(load(rows, _FROM, s), load(rows, _FROM, s + 1), skipping)
        store(rows, _AFTER, s, paths - shift)


@shared_kernel
def ctc(probabilities: Matrix, labels: Indices, null: int, arena: Arena) -> float:
    """Return the loss, and turn `probabilities` (steps, classes) into its gradient."""
    mark = arena.used[0]
    states = integers(arena, (2 * len(labels) + 1,))
    for s in range(len(states)):
        states[s] = labels[s // 2] if s % 2 else null
    lattice = _empty_lattice(len(probabilities), states, arena)
    last = LANES + len(states) - 1
    _take_logs(probabilities, states, lattice.emitted)
    likelihood = _go_forward(lattice, last)
    lattice.backward[_AFTER, last] = lattice.backward[_AFTER, last - 1] = 0
    through = lattice.backward[_THROUGH, LANES:]
    for t in range(len(probabilities) - 1, -1, -1):
        _step_back(lattice, t)
        nulls = others = np.float32(0)
        for s in range(0, len(states), 2):
            nulls += through[s]
            others += through[s + 1]
        scale = np.float32(1) / (nulls + others)
        probabilities[t, states[0]] -= nulls * scale
        for s in range(1, len(states), 2):
            probabilities[t, states[s]] -= through[s] * scale
    arena.used[0] = mark
    return -likelihood
