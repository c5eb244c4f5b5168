"""The activations of dense layers, each with its gradient in terms of its output."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats


class Activation(NamedTuple):
    forward: Callable[[Floats], Floats]
    # From the output and its gradient to the gradient of the input.
    backward: Callable[[Floats, Floats], Floats]


def logistic(x: Floats) -> Floats:
    result: Floats = 0.5 * np.tanh(0.5 * x) + 0.5
    return result


def softmax(x: Floats) -> Floats:
    result: Floats = x - x.max(axis=1, keepdims=True)
    np.exp(np.maximum(result, -80, out=result), out=result)
    result /= result.sum(axis=1, keepdims=True)
    return result


_SOFTMAX = Activation(softmax, lambda y, dy: y * (dy - (y * dy).sum(axis=1, keepdims=True)))
ACTIVATIONS = {
    "Tanh": Activation(np.tanh, lambda y, dy: dy * (1 - y * y)),
    "Logistic": Activation(logistic, lambda y, dy: dy * y * (1 - y)),
    "Relu": Activation(lambda x: np.maximum(x, 0), lambda y, dy: dy * (y > 0)),
    "Linear": Activation(lambda x: x, lambda y, dy: dy),
    "LinLogistic": Activation(lambda x: np.clip(x, 0, 1), lambda y, dy: dy * ((y > 0) & (y < 1))),
    "LinTanh": Activation(lambda x: np.clip(x, -1, 1), lambda y, dy: dy * (np.abs(y) < 1)),
    "Softmax": _SOFTMAX,
    "SoftmaxNoCTC": _SOFTMAX,
}
