"""Matrix products on weights that are packed once per update instead of once per call.

Unlike BLAS these reach the processor's peak with only four rows, which is what an LSTM step has.
The width of every result is a whole number of vectors. The reference is numpy's `@`.
"""

import math

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.jit import inlined, shared_kernel
from ocrtrain.compiled.layouts import Given, Matrix, Stack, View
from ocrtrain.compiled.simd import LANES, load, padded, store
from ocrtrain.compiled.tile import TILE_ROWS, TILE_VECTORS, multiply_tile

PANEL_WIDTH = TILE_VECTORS * LANES
# Rows that are taken at a time, so that they stay in the cache while all panels go by.
ROW_BLOCK = 48
STAGING_SHAPE = (192, PANEL_WIDTH)


def aligned_empty(*shape: int) -> Floats:
    """float32 that starts on a cache line, so that no vector straddles two."""
    count = math.prod(shape)
    spare = np.empty(count + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + count].reshape(shape)


def empty_panels(rows: int, columns: int, widest: int = PANEL_WIDTH) -> Floats:
    count = -(-columns // widest)
    return aligned_empty(count, rows, padded(-(-columns // count)))


def pack(matrix: Floats) -> Floats:
    """(k, n) to (panels, k, width): strips of columns, each contiguous, padded with zeros."""
    panels = empty_panels(*matrix.shape)
    fill_panels(panels, matrix)
    return panels


@shared_kernel
def fill_panels(panels: Stack, matrix: Given) -> None:
    count, rows, width = panels.shape
    for panel in range(count):
        strip, left = panels[panel], panel * width
        filled = min(width, matrix.shape[1] - left)
        whole = filled - filled % LANES if matrix.strides[1] == matrix.itemsize else 0
        for k in range(rows):
            for j in range(0, whole, LANES):
                store(strip, k, j, load(matrix, k, left + j))
            for j in range(whole, filled):
                strip[k, j] = matrix[k, left + j]
            for j in range(filled, width):
                strip[k, j] = 0


@inlined
def rows_of_next_tile(left: int, most: int) -> int:
    """Two tiles of half the rows are faster than a whole one and a sliver."""
    return most if left >= 2 * most else left if left <= most else left >> 1


@shared_kernel
def _multiply_panel(c: View, a: View, panel: View, add: bool) -> None:
    first, left = 0, a.shape[0]
    while left:
        rows = rows_of_next_tile(left, TILE_ROWS)
        multiply_tile(c, a, panel, first, rows, add)
        first, left = first + rows, left - rows


@shared_kernel
def multiply(c: View, a: View, panels: Stack, add: bool, last_first: bool) -> None:
    """c (m, n) = or += a (m, k) @ b (k, n), where `panels` is b, packed.

    `last_first` changes no result. Alternating it between the steps of an LSTM starts each step
    on the panels that are still in the cache.
    """
    count, _, width = panels.shape
    for top in range(0, a.shape[0], ROW_BLOCK):
        rows = slice(top, top + ROW_BLOCK)
        for turn in range(count):
            panel = count - 1 - turn if last_first else turn
            columns = slice(panel * width, (panel + 1) * width)
            _multiply_panel(c[rows, columns], a[rows], panels[panel], add)


@shared_kernel
def add_outer_products(c: View, a: View, b: View, staging: Matrix) -> None:
    """c (m, n) += a (k, m).T @ b (k, n), the gradient of a weight matrix.

    b is used once, so it is packed a piece at a time into `staging`, of STAGING_SHAPE.
    """
    depth, width = staging.shape
    for top in range(0, a.shape[0], depth):
        block = a[top : top + depth]
        for left in range(0, c.shape[1], width):
            strip = c[:, left : left + width]
            for k in range(block.shape[0]):
                for j in range(0, strip.shape[1], LANES):
                    store(staging, k, j, load(b, top + k, left + j))
            _multiply_panel(strip, block.T, staging, add=True)


@shared_kernel
def clear(matrix: Matrix) -> None:
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            matrix[i, j] = 0


@inlined
def copy_row(to: Floats, to_row: int, to_left: int, source: Floats, row: int, count: int) -> None:
    """to[to_row, to_left : to_left + count] = source[row, :count], for any count."""
    whole = count - count % LANES
    for j in range(0, whole, LANES):
        store(to, to_row, to_left + j, load(source, row, j))
    for j in range(whole, count):
        to[to_row, to_left + j] = source[row, j]
