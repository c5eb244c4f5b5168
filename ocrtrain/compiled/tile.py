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
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ocrtrain.compiled.simd import (
    FEATURES,
    FLOAT_VECTOR,
    INT16,
    INT_VECTOR,
    LANES,
    REGISTERS,
    emit_broadcast,
    emit_call,
    emit_every_other,
    intrinsic,
)

# The totals, one row of b and one item of a must fit the registers together.
TILE_ROWS, TILE_VECTORS = (6, 4) if REGISTERS >= 32 else (4, 3)
# A product of words takes one more register on its way to the total.
WORD_TILE_ROWS, WORD_TILE_VECTORS = (6, 4) if REGISTERS >= 32 else (6, 2)

# x86 multiplies pairs of 16-bit integers and adds them up in one instruction.
_FEATURE, _PAIR_PRODUCT = {
    4: ("+sse2", "llvm.x86.sse2.pmadd.wd"),
    8: ("+avx2", "llvm.x86.avx2.pmadd.wd"),
    16: ("+avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
}[LANES]
WORDS_ARE_FASTER = _FEATURE in FEATURES


class _Tile:
    """Emits the code for the tile of m rows and n vectors."""

    def __init__(self, builder: Any, arrays: Any, first: Any, m: int, n: int) -> None:
        self.builder, (self.c, self.a, self.b) = builder, arrays
        # The limit is never reached. It hides from LLVM that the rows are evenly spaced, or it
        # would find each row's address from the one before, in a chain that stalls the loop.
        limit = builder.extract_value(self.a.shape, 0)
        rows = [builder.add(first, cgutils.intp_t(i)) for i in range(m)]
        self.rows = [builder.select(builder.icmp_signed("<", r, limit), r, limit) for r in rows]
        self.vectors = range(n)

    def _address(self, array: Any, row: Any, column: Any, kind: Any) -> Any:
        builder = self.builder
        down, across = cgutils.unpack_tuple(builder, array.strides, 2)
        offset = builder.add(builder.mul(row, down), builder.mul(column, across))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        return builder.bitcast(address, kind.as_pointer())

    def _vectors_in(self, array: Any, row: Any) -> list[Any]:
        start = self._address(array, row, cgutils.intp_t(0), FLOAT_VECTOR)
        return [self.builder.gep(start, [cgutils.intp_t(j)]) for j in self.vectors]

    def row_of_b(self, k: Any) -> list[Any]:
        return [self.builder.load(address, align=4) for address in self._vectors_in(self.b, k)]

    def item_of_a(self, row: Any, k: Any) -> Any:
        address = self._address(self.a, row, k, ir.FloatType())
        return emit_broadcast(self.builder, self.builder.load(address))

    def sums(self, depth: Any, kind: Any, add_product: Callable[..., Any]) -> list[list[Any]]:
        builder = self.builder
        totals = [
            [cgutils.alloca_once_value(builder, kind(None)) for _ in self.vectors]
            for _ in self.rows
        ]
        with cgutils.for_range(builder, depth) as loop:
            weights = self.row_of_b(loop.index)
            for row, own in zip(self.rows, totals, strict=True):
                factor = self.item_of_a(row, loop.index)
                for weight, total in zip(weights, own, strict=True):
                    builder.store(add_product(builder, factor, weight, builder.load(total)), total)
        return [[builder.load(total) for total in own] for own in totals]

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
    return tile.sums(
        depth, FLOAT_VECTOR, lambda builder, *values: emit_call(builder, "fmuladd", *values)
    )


def _add_pair_products(builder: Any, left: Any, right: Any, total: Any) -> Any:
    shorts = ir.VectorType(INT16, 2 * LANES)
    factors = [builder.bitcast(words, shorts) for words in (left, right)]
    if WORDS_ARE_FASTER:
        kind = ir.FunctionType(INT_VECTOR, [shorts, shorts])
        function = cgutils.get_or_insert_function(builder.module, kind, _PAIR_PRODUCT)
        return builder.add(total, builder.call(function, factors))
    for half in (0, 1):
        a, b = (builder.sext(emit_every_other(builder, x, half), INT_VECTOR) for x in factors)
        total = builder.add(total, builder.mul(a, b))
    return total


def _word_results(tile: _Tile, depth: Any) -> list[list[Any]]:
    builder = tile.builder
    last = builder.sub(depth, depth.type(1))
    sums, results = tile.sums(last, INT_VECTOR, _add_pair_products), []
    column_scales = tile.row_of_b(last)
    for row, own in zip(tile.rows, sums, strict=True):
        row_scale = tile.item_of_a(row, last)
        floats = (builder.fmul(builder.sitofp(total, FLOAT_VECTOR), row_scale) for total in own)
        results.append(list(map(builder.fmul, floats, column_scales)))
    return results


def _tiles(most_rows: int, most_vectors: int, results: Callable[[_Tile, Any], Any]) -> Any:
    def multiply(_: Any, c: Any, a: Any, b: Any, first: Any, rows: Any, add: Any) -> Any:
        """c[first : first + rows] = or += a[first : first + rows] @ b, for c as wide as a tile."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            arrays = [
                context.make_array(kind)(context, builder, value)
                for kind, value in zip((c, a, b), values, strict=False)
            ]
            start, height, adding = values[3:]
            width, depth = (builder.extract_value(array.shape, 1) for array in arrays[:2])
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
