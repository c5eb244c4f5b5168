"""Vectors of *words*: pairs of 16-bit integers, which travel in the bits of a float32."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ocrtrain.compiled.simd import (
    FEATURES,
    FLOAT_VECTOR,
    INT32,
    INT_VECTOR,
    LANES,
    PROCESSOR,
    VECTOR,
    each,
    emit_address,
    emit_every_other,
    intrinsic,
    lanewise,
)

# x86 multiplies pairs of 16-bit integers and adds them up in one instruction.
_FEATURE, _PAIR_PRODUCT = {
    4: ("+sse2", "llvm.x86.sse2.pmadd.wd"),
    8: ("+avx2", "llvm.x86.avx2.pmadd.wd"),
    16: ("+avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
}[LANES]
WORDS_ARE_FASTER = _FEATURE in FEATURES
# These processors have one unit that multiplies integers, and two or three that add them. So it
# pays to trade half of the multiplications for additions.
HALVES_MULTIPLICATIONS = PROCESSOR in ("haswell", "broadwell", "znver1", "znver2")

_INT16 = ir.IntType(16)
_SHORTS = ir.VectorType(_INT16, 2 * LANES)


def emit_word_sum(builder: Any, left: Any, right: Any) -> Any:
    return builder.add(builder.bitcast(left, _SHORTS), builder.bitcast(right, _SHORTS))


def emit_pair_products(builder: Any, left: Any, right: Any, total: Any) -> Any:
    """Adds to each 32-bit integer of `total` the inner product of the two words in its lane."""
    factors = [builder.bitcast(words, _SHORTS) for words in (left, right)]
    if WORDS_ARE_FASTER:
        kind = ir.FunctionType(INT_VECTOR, [_SHORTS, _SHORTS])
        function = cgutils.get_or_insert_function(builder.module, kind, _PAIR_PRODUCT)
        return builder.add(total, builder.call(function, factors))
    for half in (0, 1):
        a, b = (builder.sext(emit_every_other(builder, x, half), INT_VECTOR) for x in factors)
        total = builder.add(total, builder.mul(a, b))
    return total


@intrinsic
def add_pair_products(_: Any, left: Any, right: Any, total: Any) -> Any:
    """`emit_pair_products` for kernels. `total` and the result hold the bits of integers."""

    def emit(builder: Any, left: Any, right: Any, total: Any) -> Any:
        total = emit_pair_products(builder, left, right, builder.bitcast(total, INT_VECTOR))
        return builder.bitcast(total, FLOAT_VECTOR)

    return lanewise(emit, left, right, total)


@intrinsic
def sum_of_even_lanes(_: Any, integers: Any) -> Any:
    """The vector and the result hold the bits of 32-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, total = builder.bitcast(values[0], INT_VECTOR), INT32(0)
        for lane in range(0, LANES, 2):
            total = builder.add(total, builder.extract_element(lanes, INT32(lane)))
        return builder.bitcast(total, ir.FloatType())

    return types.float32(VECTOR), generate


def _emit_rounded(builder: Any, value: Any) -> Any:
    """The nearest whole numbers, in the low 16 bits. A float of this size has no fraction."""
    large = FLOAT_VECTOR([1.5 * 2**23] * LANES)
    return builder.bitcast(builder.fadd(value, large, flags=["contract"]), INT_VECTOR)


@intrinsic
def pair_up(_: Any, first: Any, second: Any) -> Any:
    """In each lane, a word that holds both numbers, rounded to 16-bit integers."""

    def emit(builder: Any, *values: Any) -> Any:
        low, high = (_emit_rounded(builder, value) for value in values)
        word = builder.or_(builder.and_(low, each(0xFFFF)), builder.shl(high, each(16)))
        return builder.bitcast(word, FLOAT_VECTOR)

    return lanewise(emit, first, second)


@intrinsic
def store_pairs(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """Like `store`, but as 16-bit integers, two to a word. `column` counts those."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        shorts = builder.trunc(_emit_rounded(builder, values[3]), ir.VectorType(_INT16, LANES))
        start = emit_address(context, builder, matrix, (*values[:2], cgutils.intp_t(0)))
        address = builder.gep(builder.bitcast(start, _INT16.as_pointer()), [values[2]])
        builder.store(shorts, builder.bitcast(address, shorts.type.as_pointer()), align=2)

    return types.void(matrix, types.intp, types.intp, VECTOR), generate
