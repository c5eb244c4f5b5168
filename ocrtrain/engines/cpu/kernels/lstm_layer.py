"""An LSTM's weights, packed for the kernels of lstm.py, and the layer that calls those."""

import functools
import math
import threading

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.fixed_point import (
    empty_word_panels,
    length_in_words,
    round_columns,
    round_rows,
)
from ocrtrain.compiled.jit import shared_kernel
from ocrtrain.compiled.layouts import Matrix
from ocrtrain.compiled.matmul import empty_panels, fill_panels
from ocrtrain.compiled.simd import padded
from ocrtrain.compiled.words import WORDS_ARE_FASTER
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.kernels.lstm import Gradients, Packed, Panels, Trace, backward, forward
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.kernels.sequences import plan_sequences
from ocrtrain.engines.cpu.operations import Backward

# A sampled pass always takes a row that would feed back this multiple of the mean given gradient.
# The noise of leaving out others is then still far below that of choosing a batch.
_SURE_FROM = 1.6
# On a line that it cannot read, an official model's gradient may grow with every step back, until
# it drowns those of the other lines or overflows. So a sampled pass limits the norm of each step's
# gate gradients. Ordinary errors seldom reach this, and a limit of 1 already slows the learning.
_ROW_LIMIT = 4.0


class CompiledLstm:
    """Exact and sampled passes each have their own packed weights, which are filled on demand."""

    def __init__(self, shape: tuple[int, ...], scratch: Scratch) -> None:
        self._states = states = shape[1] // 4
        self._inputs, self._scratch = shape[0] - 1 - states, scratch
        self._packed = functools.cache(functools.partial(_empty, self._inputs, padded(states)))
        self._filled: dict[tuple[bool, bool], Packed] = {}
        self._last_kind: tuple[bool, bool] | None = None
        self._filling = threading.Lock()

    def load(self, weights: Floats) -> None:
        if extra := padded(self._states) - self._states:
            by_gate = np.pad(weights.reshape(-1, 4, self._states), ((0, extra), (0, 0), (0, extra)))
            weights = by_gate.reshape(len(by_gate), -1)
        self._weights = weights if weights.flags.carray else weights.copy()
        self._filled.clear()
        # The layers are loaded side by side, so this is the best time to pack for the next pass.
        if self._last_kind:
            self.packed(*self._last_kind)

    def packed(self, sampled: bool, in_chain: bool) -> Packed:
        """In a chain, the input is whole vectors of values from -1 to 1."""
        with self._filling:
            self._last_kind = kind = sampled, in_chain
            if kind not in self._filled:
                packed, (rows, columns) = self._packed(*kind), self._weights.shape
                spare = np.empty((rows + 1, length_in_words(columns)), np.float32)
                _pack(self._weights, packed, spare[:rows])
                sure_from = _SURE_FROM / _recurrent_gain(self._weights) if sampled else 0.0
                self._filled[kind] = packed._replace(sure_from=sure_from)
            return self._filled[kind]

    def __call__(self, grid: Grid, sampled: bool) -> tuple[Grid, Backward]:
        weights, arena = self.packed(sampled, in_chain=False), self._scratch.arena
        inputs, states, empty = self._inputs, self._states, self._scratch.empty
        plan, cells = plan_sequences(grid.cells, arena)
        rows, n = len(plan.sources), weights.states
        trace = Trace(gates=empty(rows, 4 * n), cell=empty(rows, n), hidden=empty(rows, n))
        values = np.ascontiguousarray(grid.values)
        forward(values, plan, weights, trace, arena)

        def go_back(d_output: Floats) -> tuple[Floats, Floats]:
            d_hidden = np.pad(d_output, ((0, 0), (0, n - states))) if n > states else d_output
            gradients = Gradients(
                hidden=np.ascontiguousarray(d_hidden),
                values=empty(*values.shape),
                weights=empty(1 + inputs + n, 4 * n),
            )
            gradients.values[:], gradients.weights[:] = 0, 0
            backward(values, plan, weights, trace, gradients, arena)
            used = gradients.weights.reshape(-1, 4, n)[: 1 + inputs + states, :, :states]
            return gradients.values, used.reshape(len(used), -1)

        return Grid(trace.hidden[:, :states], cells), go_back


def _recurrent_gain(weights: Floats) -> float:
    """By how much a gradient grows on its way back by one step, and at least 1.

    It is under 3 in models that ocrtrain has made, and up to 15 in the official ones.
    """
    recurrent = weights[-weights.shape[1] // 4 :].ravel()
    return max(1.0, float(np.vdot(recurrent, recurrent) / weights.shape[1]) ** 0.5)


def _empty(inputs: int, n: int, sampled: bool, in_chain: bool) -> Packed:
    rounded = sampled and WORDS_ARE_FASTER
    empty = empty_word_panels if rounded else empty_panels
    if rounded and in_chain:
        onward = Panels(input=empty(1 + inputs + n, 4 * n), hidden=empty_panels(0, 1))
    else:
        onward = Panels(input=empty_panels(1 + inputs, 4 * n), hidden=empty_panels(n, 4 * n))
    return Packed(
        states=n,
        onward=onward,
        back=Panels(input=empty(4 * n, inputs), hidden=empty(4 * n, n)),
        rounded_onward=rounded and in_chain,
        rounded_back=rounded,
        sure_from=0.0,
        row_limit=_ROW_LIMIT if sampled else math.inf,
    )


@shared_kernel
def _pack(weights: Matrix, packed: Packed, spare: Matrix) -> None:
    """`spare` has room for the rows of `weights` in words."""
    middle, rows = len(weights) - packed.states, weights
    if packed.rounded_onward:
        round_columns(packed.onward.input, weights, is_left=False)
    else:
        fill_panels(packed.onward.input, weights[:middle])
        fill_panels(packed.onward.hidden, weights[middle:])
    if packed.rounded_back:
        round_rows(spare, weights, is_left=False)
        rows = spare
    fill_panels(packed.back.input, rows[1:middle].T)
    fill_panels(packed.back.hidden, rows[middle:].T)
