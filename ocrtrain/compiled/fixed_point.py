"""Matrix products in integers of 8 or 16 bits, up to four or two times as fast as those of floats.

Each row of the left factor, and each column of the right, is scaled to the same *size* and rounded.

- In 8 bits, the size is the largest magnitude, as in Tesseract's int models.
- In 16 bits, it is the length. So no product of two such vectors can overflow 32 bits, nor a sum
  of two of their items 16. The error is under two ten-thousandths of the product of their lengths.

Neighbours along the shared dimension make one of the words of words.py. A row or a column has an
even number of words, then its *excess*, and then its scale, a true float. The excess is a 32-bit
integer that the tile takes away from every sum:

- If the tile halves its multiplications: word 0 times word 1, plus word 2 times word 3, and so on.
- If the left factor has an offset: the product of the right one with that.
"""

import math

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.arena import Arena, floats
from ocrtrain.compiled.jit import inlined, shared_kernel
from ocrtrain.compiled.layouts import Matrix, Stack, View
from ocrtrain.compiled.matmul import ROW_BLOCK, empty_panels, fill_panels, rows_of_next_tile
from ocrtrain.compiled.simd import (
    LANES,
    Vector,
    broadcast,
    larger_magnitude,
    largest_magnitude,
    load,
    load_first,
    square_root,
    store,
    sum_of_lanes,
)
from ocrtrain.compiled.tile import WORD_TILE_ROWS, WORD_TILE_VECTORS, multiply_word_tile
from ocrtrain.compiled.words import (
    HALVES_MULTIPLICATIONS,
    ITEMS_ARE_BYTES,
    ITEMS_IN_A_WORD,
    LEFT_OFFSET,
    add_offset_products,
    add_word_products,
    shift_in,
    store_items,
    sum_of_all_integers,
    sum_of_even_integers,
)

_PANEL_WIDTH = WORD_TILE_VECTORS * LANES
_SIZE = 127.0 if ITEMS_ARE_BYTES else 16_000.0
# Added to every size: the squares of far smaller numbers are lost.
_LEAST_SIZE = 1e-15
# Rows whose outer products are summed in one go.
_DEPTH = 256
_ONE = np.eye(1, LANES, dtype=np.float32)


def length_in_words(items: int) -> int:
    """Of a row or a column, with its excess and its scale."""
    return 2 * -(-items // (2 * ITEMS_IN_A_WORD)) + 2


_length_in_words = inlined(length_in_words)


def empty_word_panels(rows: int, columns: int) -> Floats:
    """For a right factor of this shape."""
    return empty_panels(length_in_words(rows), columns, _PANEL_WIDTH)


def exact_word_panels(whole_numbers: Floats, scales: Floats) -> Floats:
    """For a right factor that is `whole_numbers * scales`, with the former at most 127."""
    rows, columns = whole_numbers.shape
    words = np.zeros((columns + LANES, length_in_words(rows)), np.float32)
    words.view(np.int8 if ITEMS_ARE_BYTES else np.int16)[:columns, :rows] = whole_numbers.T
    words[:columns, -1] = scales
    _put_every_excess(words[:columns])
    fill_panels(panels := empty_word_panels(rows, columns), words[:columns].T)
    return panels


@inlined
def put_excess(words: Matrix, row: int, is_left: bool) -> None:
    """Call it when all the row's words are in place. The array needs a vector to spare."""
    count, total = words.shape[1] - 2, broadcast(0.0)
    if HALVES_MULTIPLICATIONS:
        for j in range(0, count, LANES):
            own = load_first(words, row, j, count - j)
            total = add_word_products(own, load(words, row, j + 1), total)
        words[row, count] = sum_of_even_integers(total)
    elif LEFT_OFFSET and not is_left:
        for j in range(0, count, LANES):
            total = add_offset_products(load_first(words, row, j, count - j), total)
        words[row, count] = sum_of_all_integers(total)


@shared_kernel
def _put_every_excess(words: Matrix) -> None:
    for row in range(len(words)):
        put_excess(words, row, is_left=False)


@inlined
def _measured(so_far: Vector, values: Vector) -> Vector:
    """On the way to sizes: the largest magnitudes, or the sums of squares."""
    return larger_magnitude(so_far, values) if ITEMS_ARE_BYTES else so_far + values * values


@shared_kernel
def round_rows(words: Matrix, matrix: Matrix, is_left: bool) -> None:
    """`words` needs a vector to spare after its end, and so does a `matrix` of another width.

    The transpose of the result is a right factor, unless `is_left`.
    """
    last, count = words.shape[1] - 1, matrix.shape[1]
    whole = count & -LANES
    for i in range(len(matrix)):
        rest = load_first(matrix, i, whole, count - whole) if whole < count else broadcast(0.0)
        lanes = _measured(broadcast(0.0), rest)
        for j in range(0, whole, LANES):
            lanes = _measured(lanes, load(matrix, i, j))
        size = largest_magnitude(lanes) if ITEMS_ARE_BYTES else math.sqrt(sum_of_lanes(lanes))
        size += np.float32(_LEAST_SIZE)
        factor = np.float32(_SIZE) / size
        words[i, last - 2] = 0  # It may be there only to make the number of words even.
        for j in range(0, whole, LANES):
            store_items(words, i, j, load(matrix, i, j) * factor, is_left)
        if whole < count:
            store_items(words, i, whole, rest * factor, is_left)
        put_excess(words, i, is_left)
        words[i, last] = size * np.float32(1 / _SIZE)


@inlined
def start_rows(words: Matrix, first: float, scale: float) -> None:
    """Makes each row of a left factor the item `first` and then zeros."""
    for i in range(len(words)):
        for j in range(0, (words.shape[1] - 2) * ITEMS_IN_A_WORD, LANES):
            store_items(words, i, j, broadcast(0.0), True)
        store_items(words, i, 0, load(_ONE, 0, 0) * first, True)
        words[i, -1] = scale


@inlined
def start_bounded_rows(words: Matrix) -> float:
    """Makes each row a 1 and then zeros, with a scale that suits any values from -1 to 1.

    Returns the factor for `put_bounded`. That saves finding the rows' sizes.
    """
    # In 16 bits, a row is then at most eight times as long as others, for which there is room.
    share = 1.0 if ITEMS_ARE_BYTES else min(1.0, 8 / math.sqrt(2 * words.shape[1]))
    start_rows(words, _SIZE * share, 1 / (_SIZE * share))
    return _SIZE * share


@inlined
def put_bounded(words: Matrix, to: int, left: int, values: Matrix, row: int, factor: float) -> None:
    """values[row], which is whole vectors, becomes the items from `left` on in words[to]."""
    for j in range(0, values.shape[1], LANES):
        store_items(words, to, left + j, load(values, row, j) * factor, True)


@inlined
def _word_at(matrix: Matrix, word: int, j: int, factor: Vector, is_left: bool) -> Vector:
    """Rows beyond the matrix count as zeros."""
    result = broadcast(0.0)
    for item in range(ITEMS_IN_A_WORD):
        k = word * ITEMS_IN_A_WORD + item
        values = load(matrix, k, j) if k < len(matrix) else broadcast(0.0)
        result = shift_in(result, values * factor, is_left)
    return result


@shared_kernel
def round_columns(panels: Stack, matrix: Matrix, is_left: bool) -> None:
    """The width of `matrix` is a whole number of vectors. A left factor comes out transposed."""
    _, depth, width = panels.shape
    for panel in range(len(panels)):
        words, left = panels[panel], panel * width
        for j in range(left, min(left + width, matrix.shape[1]), LANES):
            size = excess = broadcast(0.0)
            for k in range(len(matrix)):
                size = _measured(size, load(matrix, k, j))
            size = (size if ITEMS_ARE_BYTES else square_root(size)) + _LEAST_SIZE
            factor = _SIZE / size
            for word in range(0, depth - 2, 2):
                even = _word_at(matrix, word, j, factor, is_left)
                odd = _word_at(matrix, word + 1, j, factor, is_left)
                store(words, word, j - left, even)
                store(words, word + 1, j - left, odd)
                if HALVES_MULTIPLICATIONS:
                    excess = add_word_products(even, odd, excess)
                elif LEFT_OFFSET and not is_left:
                    excess = add_offset_products(odd, add_offset_products(even, excess))
            store(words, depth - 2, j - left, excess)
            store(words, depth - 1, j - left, size * (1 / _SIZE))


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
    round_rows(words, a, is_left=True)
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
        round_columns(left, of_a, is_left=True)
        round_columns(right, of_b, is_left=False)
        multiply_words(c, left[0].T[: len(c)], right, add=True, last_first=False)
        arena.used[0] = mark
