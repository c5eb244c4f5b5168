"""CTC in the log domain, vectorised across the states of the label sequence.

Each row is shifted so that its best state is near 0, which keeps float32 precise on long lines.
Rows have a vector of impossible states on either side, so that neighbours need no bounds checks.
"""

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.functions import exp, log, maximum
from ocrtrain.compiled.jit import hot_kernel, inlined
from ocrtrain.compiled.simd import LANES, Vector, broadcast, largest_lane, load, padded, store

_IMPOSSIBLE = -1e30
# Near the least float32 that `log` can take.
_LEAST_PROBABILITY = 2e-38


def ctc(probabilities: Floats, labels: Integers, null: int) -> float:
    states = np.full(2 * len(labels) + 1, null)
    states[1::2] = labels
    shape = len(probabilities), padded(len(states)) + 2 * LANES
    # Adding skips[0, s] forbids or allows the jump into state s over the null before it.
    skips = np.full((1, shape[1]), _IMPOSSIBLE, np.float32)
    skips[0, LANES + 2 : LANES + len(states)][states[2:] != states[:-2]] = 0
    emitted, forward = np.empty((2, *shape), np.float32)
    spare = np.full((3, shape[1]), _IMPOSSIBLE, np.float32)
    return float(_loss_and_gradient(probabilities, states, skips, emitted, forward, spare))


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


@hot_kernel
def _loss_and_gradient(
    probabilities: Floats,
    states: Integers,
    skips: Floats,
    emitted: Floats,
    forward: Floats,
    spare: Floats,
) -> float:
    steps, end = len(probabilities), emitted.shape[1] - LANES
    last = LANES + len(states) - 1
    _take_logs(probabilities, states, emitted)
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
    likelihood += float(np.logaddexp(forward[steps - 1, last], forward[steps - 1, last - 1]))

    # spare[0]: paths from after step t to the end. spare[1]: the same with step t's output.
    spare[0, last] = spare[0, last - 1] = 0
    for t in range(steps - 1, -1, -1):
        for s in range(LANES, end, LANES):
            store(spare, 1, s, load(spare, 0, s) + load(emitted, t, s))
            store(spare, 2, s, load(spare, 0, s) + load(forward, t, s))
        peak, shift = _largest(spare, 2), _largest(spare, 1)
        for s in range(LANES, end, LANES):
            store(spare, 2, s, exp(load(spare, 2, s) - peak))
            skipping = load(spare, 1, s + 2) + load(skips, 0, s + 2)
            store(spare, 0, s, _log_sum(load(spare, 1, s), load(spare, 1, s + 1), skipping) - shift)
        nulls = labels = np.float32(0)
        for s in range(0, len(states), 2):
            nulls += spare[2, LANES + s]
            labels += spare[2, LANES + s + 1]
        scale = np.float32(1) / (nulls + labels)
        probabilities[t, states[0]] -= nulls * scale
        for s in range(1, len(states), 2):
            probabilities[t, states[s]] -= spare[2, LANES + s] * scale
    return -likelihood
