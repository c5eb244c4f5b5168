"""One update of a block of weights by Muon, on any engine's arrays.

Muon steps along the momentum with all its singular values set near 1, so that weak directions
of the gradient are followed as fast as strong ones.
"""

from typing import NamedTuple

import numpy as np

from ocrtrain.engines.interface import Array


class MuonStep(NamedTuple):
    gradient_weight: float
    momentum: float
    # The share of each weight that decay leaves.
    kept: float
    # The singular values of the change.
    size: float
    # The share of the way by which the average moves to the new weights.
    averaging: float
    # Keller Jordan's quintic, which drives singular values towards 1, and how often it is applied.
    polynomial: tuple[float, float, float] = (3.4445, -4.7750, 2.0315)
    iterations: int = 4


class MuonBlock(NamedTuple):
    """Some rows of a matrix. All are changed in place."""

    current: Array
    average: Array
    first: Array  # the momentum


def update(identity: Array, block: MuonBlock, gradient: Array, step: MuonStep) -> None:
    """`identity` has the size of the block's shorter side."""
    current, average, first = block
    gradient = gradient * step.gradient_weight
    first += (1 - step.momentum) * (gradient - first)
    ahead = gradient + step.momentum * (first - gradient)  # Nesterov's momentum
    current *= step.kept
    current -= orthogonalise(ahead, identity, step)
    average += step.averaging * (current - average)


def orthogonalise(matrix: Array, identity: Array, step: MuonStep) -> Array:
    """`matrix` with its singular values brought near `step.size`, by Newton-Schulz iteration.

    Each iteration multiplies the matrix by a polynomial of its Gram matrix. Iterating on the small
    Gram matrix alone, and applying the product once, does the same in two thirds of the time.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T, identity, step).T
    matrix = matrix / (squares(matrix) ** 0.5 + 1e-30)
    gram = matrix @ matrix.T
    # A tighter bound on the largest singular value than the matrix's own norm.
    bound = squares(gram) ** 0.5 + 1e-30
    gram, product = gram / bound, identity
    a, b, c = step.polynomial
    for remaining in reversed(range(step.iterations)):
        factor = a * identity + b * gram + c * (gram @ gram.T)
        product = factor if product is identity else factor @ product
        if remaining:
            gram = factor @ gram @ factor
    return (product * (step.size / bound**0.5)) @ matrix


def squares(matrix: Array) -> Array:
    """The sum of squares, as an array: on a GPU, making it a number would wait for the device."""
    flat = matrix.reshape(-1)
    with np.errstate(all="ignore"):
        return flat @ flat
