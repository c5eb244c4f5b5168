"""Weights to start training from."""

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.network.layers import LSTMS, Layer, output_layer, walk


def initial_weights(
    network: Layer, null: int, random: np.random.Generator, weight_range: float | None = None
) -> Weights:
    """Scaled to each layer, or uniform in ±`weight_range` as in Tesseract if that is given."""
    weights = {}
    previous = network
    for name, layer in walk(network):
        if shape := layer.matrix_shape:
            if weight_range is not None:
                matrix = random.uniform(-weight_range, weight_range, shape)
            elif layer.kind in LSTMS:
                matrix = _lstm(layer, shape, random)
            else:
                matrix = _dense(layer, previous, random)
            weights[name] = matrix.astype(np.float32)
        previous = layer
    if weight_range is None:
        # Most steps are null. Left to learn that, the LSTMs saturate to stand in for a bias.
        weights[output_layer(network)[0]][0, null] = 4.0
    return weights


def _lstm(layer: Layer, shape: tuple[int, int], random: np.random.Generator) -> Floats:
    matrix = random.standard_normal(shape)
    matrix[0] = 0
    matrix[1 : 1 + layer.inputs] *= 2.0 / np.sqrt(layer.inputs)
    matrix[1 + layer.inputs :] *= 0.5 / np.sqrt(layer.states)
    if layer.kind == "SummLSTM":
        # The top of a column must be remembered until its bottom is reached.
        matrix[0, 2 * layer.states : 3 * layer.states] = 1.5
    return matrix


def _dense(layer: Layer, previous: Layer, random: np.random.Generator) -> Floats:
    matrix = random.standard_normal((layer.inputs, layer.outputs)) / np.sqrt(layer.inputs)
    if previous.kind == "Convolve":
        # Filters that ignore plain paper respond to edges from the first step.
        matrix = 1.5 * (matrix - 0.8 * matrix.mean(axis=0))
    elif layer.kind == "Softmax":
        matrix *= 5.0
    return np.vstack([np.zeros(layer.outputs), matrix])
