"""The innermost loop of every matrix product, written as LLVM code.

A tile of the result stays in registers while the shared dimension goes by:

    for k in range(a.shape[1]):
        for row in range(rows):
            for column in range(0, width, LANES):
                total[row][column] += a[first + row, k] * b[k, column : column + LANES]

Registers cannot be indexed, so the two inner loops are unrolled for each size of tile. If b has
only half the rows that it should, each of them is a pair; see `simd.pair_up`.
"""

import itertools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ocrtrain.compiled.simd import (
    FLOAT_VECTOR,
    LANES,
    REGISTERS,
    emit_broadcast,
    emit_call,
    emit_second_of_pair,
    intrinsic,
)

# The totals, one row of b and one item of a must fit the registers together.
TILE_ROWS, TILE_VECTORS = (6, 4) if REGISTERS >= 32 else (4, 3)


@intrinsic
def multiply_tile(_: Any, c: Any, a: Any, b: Any, first: Any, rows: Any, add: Any) -> Any:
    """c[first : first + rows] = or += a[first : first + rows] @ b, for c of one tile's width."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = [
            context.make_array(kind)(context, builder, value)
            for kind, value in zip((c, a, b), values, strict=False)
        ]
        start, height, adding = values[3:]
        width = builder.extract_value(arrays[0].shape, 1)
        done = builder.append_basic_block("done")
        switch = builder.switch(builder.add(builder.mul(width, width.type(8)), height), done)
        for m, n in itertools.product(range(1, TILE_ROWS + 1), range(1, TILE_VECTORS + 1)):
            case = builder.append_basic_block(f"tile_{m}x{n}")
            switch.add_case(n * LANES * 8 + m, case)
            builder.position_at_end(case)
            _emit_tile(builder, arrays, start, adding, m, n)
            builder.branch(done)
        builder.position_at_end(done)

    return types.void(c, a, b, types.intp, types.intp, types.boolean), generate


def _emit_tile(builder: Any, arrays: Any, first: Any, adding: Any, m: int, n: int) -> None:
    c, a, b = arrays
    index = first.type

    def item(array: Any, row: Any, column: Any) -> Any:
        down, across = cgutils.unpack_tuple(builder, array.strides, 2)
        offset = builder.add(builder.mul(row, down), builder.mul(column, across))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        return builder.bitcast(address, ir.FloatType().as_pointer())

    def vector(array: Any, row: Any, number: int) -> Any:
        start = builder.bitcast(item(array, row, index(0)), FLOAT_VECTOR.as_pointer())
        return builder.gep(start, [index(number)])

    rows = [builder.add(first, index(i)) for i in range(m)]
    places = list(itertools.product(range(m), range(n)))

    def zeros() -> dict[tuple[int, int], Any]:
        return {place: cgutils.alloca_once_value(builder, FLOAT_VECTOR(None)) for place in places}

    def add_products(totals: dict[tuple[int, int], Any], k: Any, weights: list[Any]) -> None:
        for i in range(m):
            factor = emit_broadcast(builder, builder.load(item(a, rows[i], k)))
            for j in range(n):
                total = emit_call(
                    builder, "fmuladd", factor, weights[j], builder.load(totals[i, j])
                )
                builder.store(total, totals[i, j])

    def add_to(total: Any, value: Any) -> None:
        builder.store(builder.fadd(builder.load(total), value), total)

    def row_of_b(k: Any) -> list[Any]:
        return [builder.load(vector(b, k, j), align=4) for j in range(n)]

    totals = zeros()
    depth, stored = builder.extract_value(a.shape, 1), builder.extract_value(b.shape, 0)
    with builder.if_else(builder.icmp_signed("<", stored, depth)) as (paired, plain):
        with paired:
            # An addition waits for the one before it. Two sets of totals keep a small tile busy.
            of_seconds = zeros() if 2 * m <= TILE_ROWS else totals
            with cgutils.for_range(builder, stored) as loop:
                pairs, k = row_of_b(loop.index), builder.add(loop.index, loop.index)
                add_products(totals, k, pairs)
                seconds = [emit_second_of_pair(builder, pair) for pair in pairs]
                add_products(of_seconds, builder.add(k, index(1)), seconds)
            for place in places if of_seconds is not totals else ():
                add_to(totals[place], builder.load(of_seconds[place]))
        with plain, cgutils.for_range(builder, depth) as loop:
            add_products(totals, loop.index, row_of_b(loop.index))
    with builder.if_then(adding):
        for i, j in places:
            add_to(totals[i, j], builder.load(vector(c, rows[i], j), align=4))
    for i, j in places:
        builder.store(builder.load(totals[i, j]), vector(c, rows[i], j), align=4)
