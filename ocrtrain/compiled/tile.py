"""The innermost loop of every matrix product, written as LLVM code.

A tile of the result stays in registers while the shared dimension goes by:

    for k in range(a.shape[1]):
        for row in range(rows):
            for column in range(0, width, LANES):
                total[row][column] += a[first + row, k] * b[k, column : column + LANES]

Registers cannot be indexed, so the two inner loops are unrolled for each size of tile. There is one
such loop for floats, and one for the words of fixed_point.py.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ocrtrain.compiled.indexing import Array
from ocrtrain.compiled.simd import (
    FLOAT_VECTOR,
    INT_VECTOR,
    LANES,
    REGISTERS,
    emit_broadcast,
    emit_call,
    intrinsic,
)
from ocrtrain.compiled.words import (
    HALVES_MULTIPLICATIONS,
    ITEMS_ARE_BYTES,
    LEFT_OFFSET,
    emit_word_products,
    emit_word_sum,
)

# The totals, one row of b and one item of a must fit the registers together.
TILE_ROWS, TILE_VECTORS = (6, 4) if REGISTERS >= 32 else (4, 3)
# Words of 16 bits take more registers on their way to the total.
WORD_TILE_ROWS, WORD_TILE_VECTORS = TILE_ROWS, TILE_VECTORS
if REGISTERS < 32 and not ITEMS_ARE_BYTES:
    WORD_TILE_ROWS, WORD_TILE_VECTORS = (2, 4) if HALVES_MULTIPLICATIONS else (6, 2)

# For each total of a tile, a function that emits the addition of its next term.
Terms = Iterator[Callable[[Any], Any]]


class _Tile:
    """Emits the code for the tile of m rows and n vectors."""

    def __init__(self, builder: Any, arrays: Any, first: Any, m: int, n: int) -> None:
        self.builder, (self.c, self.a, self.b) = builder, arrays
        # The limit is never reached. It hides from LLVM that the rows are evenly spaced, or it
        # would find each row's address from the one before, in a chain that stalls the loop.
        limit = self.a.along("shape", 0)
        rows = [builder.add(first, cgutils.intp_t(i)) for i in range(m)]
        self.rows = [builder.select(builder.icmp_signed("<", r, limit), r, limit) for r in rows]
        # LLVM cannot tell that these are zero, so it does not merge loads that differ by them.
        self.hidden_zeros = list(map(builder.sub, self.rows, rows))
        self.vectors = range(n)

    def _address(self, array: Any, row: Any, column: Any, kind: Any) -> Any:
        builder = self.builder
        down, across = array.along("strides", 0), array.along("strides", 1)
        offset = builder.add(builder.mul(row, down), builder.mul(column, across))
        address = builder.gep(builder.bitcast(array.field("data"), cgutils.voidptr_t), [offset])
        return builder.bitcast(address, kind.as_pointer())

    def _vectors_in(self, array: Any, row: Any) -> list[Any]:
        start = self._address(array, row, cgutils.intp_t(0), FLOAT_VECTOR)
        return [self.builder.gep(start, [cgutils.intp_t(j)]) for j in self.vectors]

    def row_of_b(self, k: Any) -> list[Any]:
        return [self.builder.load(address, align=4) for address in self._vectors_in(self.b, k)]

    def item_of_a(self, row: Any, k: Any) -> Any:
        address = self._address(self.a, row, k, ir.FloatType())
        return emit_broadcast(self.builder, self.builder.load(address))

    def sums(self, steps: Any, kind: Any, terms_at: Callable[[Any], Terms]) -> list[list[Any]]:
        builder = self.builder
        totals = [
            [cgutils.alloca_once_value(builder, kind(None)) for _ in self.vectors]
            for _ in self.rows
        ]
        with cgutils.for_range(builder, steps) as loop:
            for add_term, total in zip(terms_at(loop.index), itertools.chain(*totals), strict=True):
                builder.store(add_term(builder.load(total)), total)
        return [[builder.load(total) for total in own] for own in totals]

    def pairs_at(self, k: Any) -> Iterator[tuple[Any, Any]]:
        """For each total in turn, the item of a and the vector of b that meet in it."""
        weights = self.row_of_b(k)
        for row in self.rows:
            factor = self.item_of_a(row, k)
            yield from ((factor, weight) for weight in weights)

    def put(self, results: list[list[Any]], adding: Any) -> None:
        builder = self.builder
        addresses = [address for row in self.rows for address in self._vectors_in(self.c, row)]
        places = list(zip(itertools.chain(*results), addresses, strict=True))
        with builder.if_else(adding) as (add, overwrite):
            with add:
                for value, address in places:
                    builder.store(builder.fadd(value, builder.load(address, align=4)), address, 4)
            with overwrite:
                for value, address in places:
                    builder.store(value, address, 4)


def _float_results(tile: _Tile, depth: Any) -> list[list[Any]]:
    def terms_at(k: Any) -> Terms:
        return (partial(emit_call, tile.builder, "fmuladd", *pair) for pair in tile.pairs_at(k))

    return tile.sums(depth, FLOAT_VECTOR, terms_at)


def _plain_sums(tile: _Tile, words: Any) -> list[list[Any]]:
    def terms_at(k: Any) -> Terms:
        return (partial(emit_word_products, tile.builder, *pair) for pair in tile.pairs_at(k))

    sums, builder = tile.sums(words, INT_VECTOR, terms_at), tile.builder
    if not LEFT_OFFSET:
        return sums
    excess = [builder.bitcast(term, INT_VECTOR) for term in tile.row_of_b(words)]
    return [list(map(builder.sub, own, excess)) for own in sums]


def _sums_by_halves(tile: _Tile, words: Any) -> list[list[Any]]:
    """Winograd's inner product of 1968: a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1.

    The last two terms are the excess that each row of a and column of b brings with it.
    """
    builder, one = tile.builder, words.type(1)

    def terms_at(step: Any) -> Terms:
        k = builder.shl(step, one)
        both = k, builder.add(k, one)
        for row, zero in zip(tile.rows, tile.hidden_zeros, strict=True):
            a0, a1 = (tile.item_of_a(row, at) for at in both)
            # Each row loads b again: a load costs least as part of the addition that uses it.
            of_b = (tile.row_of_b(builder.add(at, zero)) for at in both)
            for b0, b1 in zip(*of_b, strict=True):
                factors = emit_word_sum(builder, a0, b1), emit_word_sum(builder, a1, b0)
                yield partial(emit_word_products, builder, *factors)

    sums = tile.sums(builder.lshr(words, one), INT_VECTOR, terms_at)
    excess = tile.pairs_at(words)

    def corrected(total: Any) -> Any:
        for term in next(excess):
            total = builder.sub(total, builder.bitcast(term, INT_VECTOR))
        return total

    return [list(map(corrected, own)) for own in sums]


def _word_results(tile: _Tile, depth: Any) -> list[list[Any]]:
    builder = tile.builder
    words, last = builder.sub(depth, depth.type(2)), builder.sub(depth, depth.type(1))
    sums = (_sums_by_halves if HALVES_MULTIPLICATIONS else _plain_sums)(tile, words)
    scales = tile.pairs_at(last)

    def scaled(total: Any) -> Any:
        of_row, of_columns = next(scales)
        return builder.fmul(builder.fmul(builder.sitofp(total, FLOAT_VECTOR), of_row), of_columns)

    return [list(map(scaled, own)) for own in sums]


def _tiles(most_rows: int, most_vectors: int, results: Callable[[_Tile, Any], Any]) -> Any:
    def multiply(_: Any, c: Any, a: Any, b: Any, first: Any, rows: Any, add: Any) -> Any:
        """c[first : first + rows] = or += a[first : first + rows] @ b, for c as wide as a tile."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            arrays = [
                Array(context, builder, kind, value)
                for kind, value in zip((c, a, b), values, strict=False)
            ]
            start, height, adding = values[3:]
            width, depth = (array.along("shape", 1) for array in arrays[:2])
            done = builder.append_basic_block("done")
            switch = builder.switch(builder.add(builder.mul(width, width.type(8)), height), done)
            for m, n in itertools.product(range(1, most_rows + 1), range(1, most_vectors + 1)):
                case = builder.append_basic_block(f"tile_{m}x{n}")
                switch.add_case(n * LANES * 8 + m, case)
                builder.position_at_end(case)
                tile = _Tile(builder, arrays, start, m, n)
                tile.put(results(tile, depth), adding)
                builder.branch(done)
            builder.position_at_end(done)

        return types.void(c, a, b, types.intp, types.intp, types.boolean), generate

    return intrinsic(multiply)


multiply_tile = _tiles(TILE_ROWS, TILE_VECTORS, _float_results)
multiply_word_tile = _tiles(WORD_TILE_ROWS, WORD_TILE_VECTORS, _word_results)
