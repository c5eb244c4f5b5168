"""The operations in plain numpy, in any precision. Tests hold the kernels to these."""

import functools
from collections.abc import Callable

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.engines.cpu.activations import ACTIVATIONS, logistic
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.operations import Backward, Dense, Lstm, Order, Result, Stem
from ocrtrain.network.layers import CELL_LIMIT, Layer


def dense(weights: Floats, values: Floats) -> tuple[Floats, Backward]:
    def backward(d_output: Floats) -> tuple[Floats, Floats]:
        return d_output @ weights[1:].T, np.vstack([d_output.sum(axis=0), values.T @ d_output])

    return weights[0] + values @ weights[1:], backward


def lstm(weights: Floats, grid: Grid, sampled: bool) -> tuple[Grid, Backward]:
    lines = [_lstm_over_line(weights, grid.values[cells]) for cells in grid.cells]
    values = np.concatenate([hidden.reshape(-1, hidden.shape[2]) for hidden, _ in lines])
    output = Grid.in_order(values, grid.shapes)

    def backward(d_output: Floats) -> tuple[Floats, Floats]:
        d_input, d_weights = np.zeros_like(grid.values), np.zeros_like(weights)
        for (_, back), source, target in zip(lines, grid.cells, output.cells, strict=True):
            d_input[source], d_line = back(d_output[target])
            d_weights += d_line
        return d_input, d_weights

    return output, backward


def _lstm_over_line(weights: Floats, x: Floats) -> tuple[Floats, Backward]:
    """(rows, steps, inputs) to (rows, steps, states)."""
    rows, steps, inputs = x.shape
    zero = np.zeros((rows, weights.shape[1] // 4), x.dtype)
    hidden, cell, outputs, history = zero, zero, [], []
    for t in range(steps):
        totals, back = dense(weights, np.hstack([x[:, t], hidden]))
        candidate, *gates = np.split(totals, 4, axis=1)
        g, (i, f, o) = np.tanh(candidate), map(logistic, gates)
        before, cell = cell, np.clip(f * cell + i * g, -CELL_LIMIT, CELL_LIMIT)
        hidden = o * np.tanh(cell)
        outputs.append(hidden)
        history.append((back, g, i, f, o, before, cell))

    def backward(d_output: Floats) -> tuple[Floats, Floats]:
        d_x, d_weights, d_hidden, d_cell = np.zeros_like(x), np.zeros_like(weights), zero, zero
        for t in reversed(range(steps)):
            back, g, i, f, o, before, cell = history[t]
            d_hidden = d_hidden + d_output[:, t]
            squashed = np.tanh(cell)
            d_cell = (d_cell + d_hidden * o * (1 - squashed**2)) * (np.abs(cell) < CELL_LIMIT)
            d_totals = [
                d_cell * i * (1 - g * g),
                d_cell * g * i * (1 - i),
                d_cell * before * f * (1 - f),
                d_hidden * squashed * o * (1 - o),
            ]
            d_both, d_step = back(np.hstack(d_totals))
            d_x[:, t], d_hidden, d_cell = d_both[:, :inputs], d_both[:, inputs:], d_cell * f
            d_weights += d_step
        return d_x, d_weights

    return np.stack(outputs, axis=1), backward


def ctc(probabilities: Floats, labels: Integers, null: int) -> float:
    """Textbook CTC (Graves et al., 2006), which Tesseract's decoder reads as it does its own."""
    states = np.full(2 * len(labels) + 1, null)
    states[1::2] = labels
    emitted = np.log(probabilities[:, states].astype(np.float64))
    forward = _paths_into(emitted, states)
    backward = _paths_into(emitted[::-1, ::-1], states[::-1])[::-1, ::-1]
    likelihood = np.logaddexp.reduce(forward[-1, -2:])
    shares = np.exp(forward + backward - emitted - likelihood)
    np.subtract.at(probabilities.T, states, shares.T.astype(probabilities.dtype))
    return float(-likelihood)


def _paths_into(emitted: Floats, states: Integers) -> Floats:
    """Log probability of all paths from the start up to and including each (step, state)."""
    paths = np.full(emitted.shape, -np.inf)
    paths[0, :2] = emitted[0, :2]
    may_skip = states[2:] != states[:-2]
    for t in range(1, len(emitted)):
        total = paths[t - 1].copy()
        total[1:] = np.logaddexp(total[1:], paths[t - 1, :-1])
        total[2:] = np.logaddexp(total[2:], np.where(may_skip, paths[t - 1, :-2], -np.inf))
        paths[t] = total + emitted[t]
    return paths


class ReferenceOperations:
    def dense(self, name: str, weights: Floats) -> Dense:
        return functools.partial(dense, weights)

    def lstm(self, name: str, weights: Floats) -> Lstm:
        return functools.partial(lstm, weights)

    def stem(self, name: str, weights: Floats, window: Layer, pool: Layer) -> Stem | None:
        return None

    def activate(self, kind: str, values: Floats) -> Floats:
        return ACTIVATIONS[kind].forward(values)

    def activate_back(self, kind: str, output: Floats, d_output: Floats) -> Floats:
        return ACTIVATIONS[kind].backward(output, d_output)

    def ctc(self, probabilities: Floats, labels: Integers, null: int) -> float:
        return ctc(probabilities, labels, null)

    def chain(self, order: Order) -> None:
        return None

    def run_pass(self, trip: Callable[[], Result]) -> Result:
        return trip()
