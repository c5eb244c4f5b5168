"""What the layers share that pass on only a sample of their small gradients.

A row whose size is a share p of a threshold is taken once in 1 / p times, and magnified by 1 / p.
So the expected gradient stays the same, and large rows are never left out.
"""

import math

from ocrtrain.arrays import Floats
from ocrtrain.compiled.jit import inlined
from ocrtrain.compiled.simd import LANES, broadcast, load, store, sum_of_lanes
from ocrtrain.engines.noise import MINSTD_FACTOR, MODULUS


@inlined
def row_size(matrix: Floats, row: int) -> float:
    """Its Euclidean norm. The matrix is whole vectors wide."""
    squares = broadcast(0.0)
    for j in range(0, matrix.shape[1], LANES):
        squares = squares + load(matrix, row, j) * load(matrix, row, j)
    return math.sqrt(sum_of_lanes(squares))


@inlined
def scale_row(matrix: Floats, row: int, factor: float) -> None:
    for j in range(0, matrix.shape[1], LANES):
        store(matrix, row, j, load(matrix, row, j) * factor)


@inlined
def first_lot(mean_size: float) -> int:
    """Any number serves as a seed, as long as it differs from call to call."""
    return 1 + int(math.log(mean_size + 1e-30) * 1e8) % (MODULUS - 1)


@inlined
def next_lot(lot: int) -> int:
    return lot * MINSTD_FACTOR % MODULUS


@inlined
def is_taken(matrix: Floats, row: int, size: float, threshold: float, lot: int) -> bool:
    """If so, a small row is magnified in place."""
    if size <= threshold * (lot / MODULUS):
        return False
    if size < threshold:
        scale_row(matrix, row, threshold / size)
    return True
