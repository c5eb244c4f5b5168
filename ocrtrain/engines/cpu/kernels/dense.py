"""A dense layer on packed weights. Its reference is `reference.dense`.

The weights are (1 + inputs, outputs), bias first. A column of ones before the values (rows, inputs)
makes the bias part of the one product, and its gradient part of the weights'.
"""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.fixed_point import empty_word_panels, round_columns
from ocrtrain.compiled.jit import shared_kernel
from ocrtrain.compiled.layouts import Matrix, Stack
from ocrtrain.compiled.matmul import (
    STAGING_SHAPE,
    add_outer_products,
    empty_panels,
    fill_panels,
    multiply,
)
from ocrtrain.compiled.simd import padded
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.operations import Backward


class Packed(NamedTuple):
    onward: Stack
    rounded: Stack  # the same, in the words of `fixed_point`
    back: Stack  # transposed, and without the bias


class CompiledDense:
    def __init__(self, shape: tuple[int, ...], scratch: Scratch) -> None:
        self._inputs, self._outputs = inputs, outputs = shape[0] - 1, shape[1]
        self._scratch = scratch
        self.packed = Packed(
            onward=empty_panels(1 + inputs, outputs),
            rounded=empty_word_panels(1 + inputs, outputs),
            back=empty_panels(outputs, inputs),
        )
        self._in_vectors = np.zeros((1 + inputs, padded(outputs)), np.float32)

    def load(self, weights: Floats) -> None:
        self._in_vectors[:, : self._outputs] = weights
        _pack(self._in_vectors, self._outputs, self.packed)

    def __call__(self, values: Floats) -> tuple[Floats, Backward]:
        inputs, outputs, scratch = self._inputs, self._outputs, self._scratch
        rows = len(values)
        sources = scratch.empty(rows, 1 + inputs)
        sources[:, 0], sources[:, 1:] = 1, values
        totals = scratch.empty(rows, padded(outputs))
        multiply(totals, sources, self.packed.onward, add=False, last_first=False)

        def backward(d_output: Floats) -> tuple[Floats, Floats]:
            d_totals = scratch.empty(rows, padded(outputs))
            d_totals[:, :outputs], d_totals[:, outputs:] = d_output, 0
            d_input = scratch.empty(rows, padded(inputs))
            multiply(d_input, d_totals[:, :outputs], self.packed.back, add=False, last_first=False)
            d_weights = np.zeros((1 + inputs, padded(outputs)), np.float32)
            add_outer_products(d_weights, sources, d_totals, scratch.empty(*STAGING_SHAPE))
            return d_input[:, :inputs], d_weights[:, :outputs]

        return totals[:, :outputs], backward


@shared_kernel
def _pack(in_vectors: Matrix, outputs: int, packed: Packed) -> None:
    fill_panels(packed.onward, in_vectors)
    round_columns(packed.rounded, in_vectors, is_left=False)
    fill_panels(packed.back, in_vectors[1:, :outputs].T)
