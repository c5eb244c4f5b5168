"""One update of a matrix by Adam, on any engine's arrays."""

import math
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.availability import kernel_if_possible
from ocrtrain.engines.interface import Array


class AdamBlock(NamedTuple):
    """All are changed in place."""

    current: Array
    average: Array
    # The two moments.
    first: Array
    second: Array


class AdamStep(NamedTuple):
    gradient_weight: float
    momentum: float
    beta: float
    # The typical change of a weight, corrected for the moments' start at zero.
    size: float
    # The share of the way by which the average moves to the new weights.
    averaging: float


def update(block: AdamBlock, gradient: Array, step: AdamStep) -> None:
    current, average, first, second = block
    gradient = gradient * step.gradient_weight
    first += (1 - step.momentum) * (gradient - first)
    second += (1 - step.beta) * (gradient * gradient - second)
    current -= step.size * first / (second**0.5 + 1e-8)
    average += step.averaging * (current - average)


@kernel_if_possible
def update_compiled(block: AdamBlock, gradient: Floats, step: AdamStep) -> None:
    """Does what `update` does, in one call without the GIL instead of fifteen calls of numpy."""
    current, average, first, second = block
    for i in range(current.shape[0]):
        for j in range(current.shape[1]):
            weighted = gradient[i, j] * np.float32(step.gradient_weight)
            first[i, j] += np.float32(1 - step.momentum) * (weighted - first[i, j])
            second[i, j] += np.float32(1 - step.beta) * (weighted * weighted - second[i, j])
            root = math.sqrt(second[i, j]) + np.float32(1e-8)
            current[i, j] -= np.float32(step.size) * first[i, j] / root
            average[i, j] += np.float32(step.averaging) * (current[i, j] - average[i, j])
