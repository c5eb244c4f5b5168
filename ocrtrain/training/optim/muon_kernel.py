"""The compiled counterpart of muon.py: one call without the GIL instead of sixty of numpy.

Every square matrix here is symmetric, so only half of each product is computed. All rows are
padded with zeros to whole vectors.
"""

import math
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.jit import hot_kernel, inlined, shared_kernel
from ocrtrain.compiled.layouts import Matrix
from ocrtrain.compiled.matmul import (
    PANEL_WIDTH,
    STAGING_SHAPE,
    add_outer_products,
    aligned_empty,
    clear,
)
from ocrtrain.compiled.simd import LANES, broadcast, load, padded, store, sum_of_lanes
from ocrtrain.training.optim.muon import MuonBlock, MuonStep


class _Workspace(NamedTuple):
    ahead: Floats  # (rows, columns): Nesterov's momentum, with a norm of 1
    tall: Floats  # (longer side, shorter side): `ahead` itself, or its transpose
    change: Floats  # (rows, columns)
    squares: Floats  # (4, shorter side, shorter side)
    staging: Floats  # STAGING_SHAPE


class Updater:
    """Takes the place of `muon.update` for one block, and keeps the memory that it works in."""

    def __init__(self, rows: int, columns: int) -> None:
        side = min(rows, columns)
        ahead, change = aligned_empty(2, rows, padded(columns))
        self._workspace = _Workspace(
            ahead=ahead,
            tall=aligned_empty(columns, padded(rows)) if rows < columns else ahead,
            change=change,
            squares=aligned_empty(4, side, padded(side)),
            staging=aligned_empty(*STAGING_SHAPE),
        )
        # Only the padding needs it, which nothing else writes to.
        ahead[:] = self._workspace.tall[:] = 0

    def __call__(self, block: MuonBlock, gradient: Floats, step: MuonStep) -> None:
        _update(block, np.ascontiguousarray(gradient), step, self._workspace)


@shared_kernel
def _scale(to: Matrix, matrix: Matrix, factor: float) -> None:
    for i in range(matrix.shape[0]):
        for j in range(0, matrix.shape[1], LANES):
            store(to, i, j, load(matrix, i, j) * factor)


@shared_kernel
def _normalise(matrix: Matrix) -> float:
    """Divide by the norm, and return that."""
    total = broadcast(0.0)
    for i in range(matrix.shape[0]):
        for j in range(0, matrix.shape[1], LANES):
            total = total + load(matrix, i, j) * load(matrix, i, j)
    norm = math.sqrt(sum_of_lanes(total)) + 1e-30
    _scale(matrix, matrix, 1 / norm)
    return norm


@shared_kernel
def _symmetric_product(c: Matrix, a: Matrix, b: Matrix, staging: Matrix) -> None:
    """c = a.T @ b, known to be symmetric: the upper half is computed, and then mirrored."""
    side = len(c)
    clear(c)
    for left in range(0, side, PANEL_WIDTH):
        strip, above = slice(left, left + PANEL_WIDTH), slice(0, min(side, left + PANEL_WIDTH))
        add_outer_products(c[above, strip], a[:, above], b[:, strip], staging)
    for i in range(side):
        for j in range(i):
            c[i, j] = c[j, i]


@inlined
def _newton_schulz(tall: Floats, step: MuonStep, squares: Floats, staging: Floats) -> None:
    """Make squares[0] the matrix by which to multiply `tall`, whose norm is 1."""
    product, gram, factor, spare = squares[0], squares[1], squares[2], squares[3]
    a, b, c = step.polynomial
    _symmetric_product(gram, tall, tall, staging)
    bound = _normalise(gram)
    for iteration in range(step.iterations):
        _symmetric_product(factor, gram, gram, staging)
        for i in range(len(gram)):
            for j in range(0, gram.shape[1], LANES):
                store(factor, i, j, b * load(gram, i, j) + c * load(factor, i, j))
            factor[i, i] += a
        if iteration < step.iterations - 1:
            _symmetric_product(spare, factor, gram, staging)
            _symmetric_product(gram, spare, factor, staging)
        if iteration:
            _symmetric_product(spare, factor, product, staging)
            _scale(product, spare, 1)
        else:
            _scale(product, factor, step.size / math.sqrt(bound))


@hot_kernel
def _update(block: MuonBlock, gradient: Floats, step: MuonStep, workspace: _Workspace) -> None:
    current, average, first = block
    ahead, tall, change, squares, staging = workspace
    rows, columns = current.shape
    weight, momentum = np.float32(step.gradient_weight), np.float32(step.momentum)
    clear(change)
    for i in range(rows):
        for j in range(columns):
            weighted = gradient[i, j] * weight
            first[i, j] = weighted + momentum * (first[i, j] - weighted)
            ahead[i, j] = weighted + momentum * (first[i, j] - weighted)
    _normalise(ahead)
    if rows < columns:
        for j in range(columns):
            for i in range(rows):
                tall[j, i] = ahead[i, j]
    _newton_schulz(tall, step, squares, staging)
    product = squares[0]
    if rows < columns:
        add_outer_products(change, product[:, :rows], ahead, staging)
    else:
        add_outer_products(change, ahead[:, :columns].T, product, staging)
    kept, averaging = np.float32(step.kept), np.float32(step.averaging)
    for i in range(rows):
        for j in range(columns):
            current[i, j] = kept * current[i, j] - change[i, j]
            average[i, j] += averaging * (current[i, j] - average[i, j])
