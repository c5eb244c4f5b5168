"""Matrix products in 16-bit integers, which x86 computes up to twice as fast as those of floats.

Each row of the left factor, and each column of the right, is scaled to the same length and rounded.
No product of two such vectors can overflow 32 bits, nor a sum of two of their items 16. The error
is under two ten-thousandths of the product of their true lengths.

Two neighbours along the shared dimension make one *word*, which is kept in an array of float32.
A row or a column has an even number of words, then its *cross term*, and then its scale, a true
float. The cross term is a 32-bit integer: word 0 times word 1, plus word 2 times word 3, and so on.
Only tiles that halve their multiplications need it.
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
    Vector,
    broadcast,
    load,
    load_first,
    square_root,
    store,
    sum_of_lanes,
)
from ocrtrain.compiled.tile import WORD_TILE_ROWS, WORD_TILE_VECTORS, multiply_word_tile
from ocrtrain.compiled.words import (
    HALVES_MULTIPLICATIONS,
    add_pair_products,
    pair_up,
    store_pairs,
    sum_of_even_lanes,
)

_PANEL_WIDTH = WORD_TILE_VECTORS * LANES
_LENGTH = 16_000.0
# Added to every length: the squares of far smaller numbers are lost.
_LEAST_LENGTH = 1e-15
# Rows whose outer products are summed in one go.
_DEPTH = 256
_ONE = np.eye(1, LANES, dtype=np.float32)


def length_in_words(items: int) -> int:
    """Of a row or a column, with its cross term and its scale."""
    return ((items + 7) >> 2) << 1


_length_in_words = inlined(length_in_words)


def empty_word_panels(rows: int, columns: int) -> Floats:
    """For a right factor of this shape."""
    return empty_panels(length_in_words(rows), columns, _PANEL_WIDTH)


@inlined
def put_cross_term(words: Matrix, row: int) -> None:
    """Call it when all the row's words are in place. The array needs a vector to spare."""
    if HALVES_MULTIPLICATIONS:
        count, total = words.shape[1] - 2, broadcast(0.0)
        for j in range(0, count, LANES):
            own = load_first(words, row, j, count - j)
            total = add_pair_products(own, load(words, row, j + 1), total)
        words[row, count] = sum_of_even_lanes(total)


@shared_kernel
def round_rows(words: Matrix, matrix: Matrix) -> None:
    """`words` needs a vector to spare after its end, and so does a `matrix` of another width."""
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
        put_cross_term(words, i)
        words[i, last] = length * np.float32(1 / _LENGTH)


@inlined
def start_bounded_rows(words: Matrix) -> float:
    """Makes each row a 1 and then zeros, with a scale that suits any values from -1 to 1.

    Returns the factor for `put_bounded`. That saves finding the rows' lengths.
    """
    # A row is then at most eight times as long as others, for which 32 bits still have room.
    factor = np.float32(_LENGTH * min(1.0, 8 / math.sqrt(2 * words.shape[1])))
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


@inlined
def _word_at(matrix: Matrix, k: int, j: int, factor: Vector) -> Vector:
    """From rows k and k + 1, which are zero beyond the matrix."""
    first = load(matrix, k, j) * factor if k < len(matrix) else broadcast(0.0)
    second = load(matrix, k + 1, j) * factor if k + 1 < len(matrix) else broadcast(0.0)
    return pair_up(first, second)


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
            factor, cross_term = _LENGTH / length, broadcast(0.0)
            for k in range(0, rows, 4):
                even, odd = _word_at(matrix, k, j, factor), _word_at(matrix, k + 2, j, factor)
                store(words, k >> 1, j - left, even)
                store(words, (k >> 1) + 1, j - left, odd)
                cross_term = add_pair_products(even, odd, cross_term)
            store(words, len(words) - 2, j - left, cross_term)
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
        depth = _length_in_words(len(of_a))
        left = floats(arena, (1, depth, a.shape[1]))
        right = floats(arena, (-(-b.shape[1] // _PANEL_WIDTH), depth, _PANEL_WIDTH))
        round_columns(left, of_a)
        round_columns(right, of_b)
        multiply_words(c, left[0].T[: len(c)], right, add=True, last_first=False)
        arena.used[0] = mark
