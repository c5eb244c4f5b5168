"""A dense layer on packed weights. Its reference is `reference.dense`.

The weights are (1 + inputs, outputs), bias first. A column of ones before the values (rows, inputs)
makes the bias part of the one product, and its gradient part of the weights'.
"""

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.fixed_point import empty_word_panels, round_columns
from ocrtrain.compiled.matmul import STAGING_SHAPE, add_outer_products, multiply, pack
from ocrtrain.compiled.simd import padded
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.operations import Backward


class CompiledDense:
    def __init__(self, weights: Floats, scratch: Scratch, before: "CompiledDense | None") -> None:
        """`before` is the same layer with its last weights."""
        self._inputs, self._outputs = weights.shape[0] - 1, weights.shape[1]
        self.onward, self.back = pack(weights), pack(weights[1:].T)
        self._weights, self._scratch = weights, scratch
        self._rounded: Floats | None = None
        # The layers are loaded side by side, so this is the best time to round for the next pass.
        if before and before._rounded is not None:
            self.rounded()

    def rounded(self) -> Floats:
        """`onward` in the words of `fixed_point`."""
        if self._rounded is None:
            in_vectors = np.zeros((len(self._weights), padded(self._outputs)), np.float32)
            in_vectors[:, : self._outputs] = self._weights
            self._rounded = empty_word_panels(*self._weights.shape)
            round_columns(self._rounded, in_vectors, is_left=False)
        return self._rounded

    def __call__(self, values: Floats) -> tuple[Floats, Backward]:
        inputs, outputs, scratch = self._inputs, self._outputs, self._scratch
        rows = len(values)
        sources = scratch.empty(rows, 1 + inputs)
        sources[:, 0], sources[:, 1:] = 1, values
        totals = scratch.empty(rows, padded(outputs))
        multiply(totals, sources, self.onward, add=False, last_first=False)

        def backward(d_output: Floats) -> tuple[Floats, Floats]:
            d_totals = scratch.empty(rows, padded(outputs))
            d_totals[:, :outputs], d_totals[:, outputs:] = d_output, 0
            d_input = scratch.empty(rows, padded(inputs))
            multiply(d_input, d_totals[:, :outputs], self.back, add=False, last_first=False)
            d_weights = np.zeros((1 + inputs, padded(outputs)), np.float32)
            add_outer_products(d_weights, sources, d_totals, scratch.empty(*STAGING_SHAPE))
            return d_input[:, :inputs], d_weights[:, :outputs]

        return totals[:, :outputs], backward
