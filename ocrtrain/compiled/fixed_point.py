"""Matrix products in 16-bit integers, which x86 computes up to twice as fast as those of floats.

Each row of the left factor, and each column of the right, is scaled to the same length and rounded.
No product of two such vectors can overflow 32 bits, and the error is about a ten-thousandth of the
product of their true lengths.

Two neighbours along the shared dimension make one *word*, which is kept in an array of float32.
After the words of a row or a column comes its scale, a true float.
"""

import math

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.arena import Arena, floats
from ocrtrain.compiled.jit import inlined, shared_kernel
from ocrtrain.compiled.layouts import Matrix, Stack, View
from ocrtrain.compiled.matmul import ROW_BLOCK, clear, empty_panels, rows_of_next_tile
from ocrtrain.compiled.simd import (
    LANES,
    broadcast,
    load,
    load_first,
    pair_up,
    square_root,
    store,
    store_pairs,
    sum_of_lanes,
)
from ocrtrain.compiled.tile import WORD_TILE_ROWS, WORD_TILE_VECTORS, multiply_word_tile

_PANEL_WIDTH = WORD_TILE_VECTORS * LANES
_LENGTH = 32_000.0
# Added to every length: the squares of far smaller numbers are lost.
_LEAST_LENGTH = 1e-15
# Rows whose outer products are summed in one go.
_DEPTH = 256
_ONE = np.eye(1, LANES, dtype=np.float32)


def empty_word_panels(rows: int, columns: int) -> Floats:
    """For a right factor of this shape."""
    return empty_panels((rows + 1) // 2 + 1, columns, _PANEL_WIDTH)


@inlined
def _words_for(count: int) -> int:
    return (count + 3) >> 1


@shared_kernel
def round_rows(words: Matrix, matrix: Matrix) -> None:
    """Unless the rows are whole vectors, both arrays need a vector to spare after their end."""
    last, count = words.shape[1] - 1, matrix.shape[1]
    whole = count & -LANES
    for i in range(len(matrix)):
        rest = load_first(matrix, i, whole, count - whole) if whole < count else broadcast(0.0)
        squares = rest * rest
        for j in range(0, whole, LANES):
            squares = squares + load(matrix, i, j) * load(matrix, i, j)
        length = math.sqrt(sum_of_lanes(squares)) + np.float32(_LEAST_LENGTH)
        factor = np.float32(_LENGTH) / length
        for j in range(0, whole, LANES):
            store_pairs(words, i, j, load(matrix, i, j) * factor)
        if whole < count:
            store_pairs(words, i, whole, rest * factor)
        words[i, last] = length * np.float32(1 / _LENGTH)


@inlined
def start_bounded_rows(words: Matrix) -> float:
    """Makes each row a 1 and then zeros, with a scale that suits any values from -1 to 1.

    Returns the factor for `put_bounded`. That saves finding the rows' lengths.
    """
    # A row is then at most twice as long as others, for which 32 bits still have room.
    factor = np.float32(2 * _LENGTH / math.sqrt(2 * words.shape[1]))
    clear(words)
    for i in range(len(words)):
        store_pairs(words, i, 0, load(_ONE, 0, 0) * factor)
        words[i, -1] = 1 / factor
    return float(factor)


@inlined
def put_bounded(words: Matrix, to: int, left: int, values: Matrix, row: int, factor: float) -> None:
    """values[row], which is whole vectors, becomes the items from `left` on in words[to]."""
    for j in range(0, values.shape[1], LANES):
        store_pairs(words, to, left + j, load(values, row, j) * factor)


@shared_kernel
def round_columns(panels: Stack, matrix: Matrix) -> None:
    """The width of `matrix` is a whole number of vectors."""
    rows, width = len(matrix), panels.shape[2]
    for panel in range(len(panels)):
        words, left = panels[panel], panel * width
        for j in range(left, min(left + width, matrix.shape[1]), LANES):
            squares = broadcast(0.0)
            for k in range(rows):
                squares = squares + load(matrix, k, j) * load(matrix, k, j)
            length = square_root(squares) + _LEAST_LENGTH
            factor = _LENGTH / length
            for k in range(0, rows, 2):
                second = load(matrix, k + 1, j) * factor if k + 1 < rows else broadcast(0.0)
                store(words, k >> 1, j - left, pair_up(load(matrix, k, j) * factor, second))
            store(words, len(words) - 1, j - left, length * (1 / _LENGTH))


@shared_kernel
def multiply_words(c: View, a: View, panels: Stack, add: bool, last_first: bool) -> None:
    """As `matmul.multiply`, with both factors in words."""
    count, _, width = panels.shape
    for top in range(0, len(a), ROW_BLOCK):
        bottom = min(top + ROW_BLOCK, len(a))
        for turn in range(count):
            number = count - 1 - turn if last_first else turn
            strip, panel, first = c[:, number * width : (number + 1) * width], panels[number], top
            while first < bottom:
                rows = rows_of_next_tile(bottom - first, WORD_TILE_ROWS)
                multiply_word_tile(strip, a, panel, first, rows, add)
                first += rows


@shared_kernel
def multiply_rounded(
    c: View, a: Matrix, panels: Stack, add: bool, last_first: bool, arena: Arena
) -> None:
    """As `matmul.multiply`, with `panels` from `round_columns`. `a` is rounded here."""
    mark = arena.used[0]
    words = floats(arena, (len(a), panels.shape[1]))
    round_rows(words, a)
    multiply_words(c, words, panels, add, last_first)
    arena.used[0] = mark


@shared_kernel
def add_rounded_outer_products(c: View, a: Matrix, b: Matrix, arena: Arena) -> None:
    """As `matmul.add_outer_products`. `a` has whole vectors too, and may be wider than needed."""
    for top in range(0, len(a), _DEPTH):
        mark, of_a, of_b = arena.used[0], a[top : top + _DEPTH], b[top : top + _DEPTH]
        depth = _words_for(len(of_a))
        left = floats(arena, (1, depth, a.shape[1]))
        right = floats(arena, (-(-b.shape[1] // _PANEL_WIDTH), depth, _PANEL_WIDTH))
        round_columns(left, of_a)
        round_columns(right, of_b)
        multiply_words(c, left[0].T[: len(c)], right, add=True, last_first=False)
        arena.used[0] = mark
