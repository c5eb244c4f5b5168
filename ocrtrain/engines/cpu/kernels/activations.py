"""The two activations that every official network has, on (rows, outputs).

Values are copied into rows of whole vectors first. The reference is ../activations.py.
"""

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled import functions
from ocrtrain.compiled.jit import hot_kernel, shared_kernel
from ocrtrain.compiled.layouts import Matrix, View
from ocrtrain.compiled.matmul import copy_row
from ocrtrain.compiled.simd import LANES, broadcast, largest_lane, load, padded, store, sum_of_lanes


def tanh(values: Floats) -> Floats:
    result = np.empty((1, padded(values.size)), np.float32)
    _tanh(result, np.ascontiguousarray(values).reshape(1, -1))
    return result[0, : values.size].reshape(values.shape)


def tanh_back(output: Floats, d_output: Floats) -> Floats:
    d_input = np.empty(output.shape, np.float32)
    _tanh_back(d_input.ravel(), output.ravel(), d_output.ravel())
    return d_input


def softmax(values: Floats) -> Floats:
    result = np.empty(values.shape, np.float32)
    softmax_into(result, values, np.empty((1, padded(values.shape[1])), np.float32))
    return result


@hot_kernel
def _tanh(row: Floats, values: Floats) -> None:
    store(row, 0, row.shape[1] - LANES, broadcast(0.0))
    copy_row(row, 0, 0, values, 0, values.shape[1])
    for j in range(0, row.shape[1], LANES):
        store(row, 0, j, functions.tanh(load(row, 0, j)))


@hot_kernel
def _tanh_back(d_input: Floats, output: Floats, d_output: Floats) -> None:
    for i in range(len(output)):
        d_input[i] = d_output[i] * (np.float32(1) - output[i] * output[i])


@shared_kernel
def softmax_into(result: Matrix, values: View, spare: Matrix) -> None:
    """`spare` is one row of whole vectors. Its padding is -inf, which adds next to nothing."""
    classes, width = values.shape[1], spare.shape[1]
    for row in range(len(values)):
        for j in range(classes, width):
            spare[0, j] = -np.inf
        copy_row(spare, 0, 0, values, row, classes)
        largest, total = load(spare, 0, 0), broadcast(0.0)
        for j in range(LANES, width, LANES):
            largest = functions.maximum(largest, load(spare, 0, j))
        peak = largest_lane(largest)
        for j in range(0, width, LANES):
            power = functions.exp(load(spare, 0, j) - peak)
            store(spare, 0, j, power)
            total = total + power
        scale = 1 / sum_of_lanes(total)
        for j in range(0, width, LANES):
            store(spare, 0, j, load(spare, 0, j) * scale)
        copy_row(result, row, 0, spare, 0, classes)


COMPILED_ACTIVATIONS = {"Tanh": tanh, "Softmax": softmax, "SoftmaxNoCTC": softmax}
