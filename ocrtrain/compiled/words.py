"""Vectors of *words*: small integers, or *items*, that travel together in the bits of a float32.

One instruction gives the inner product of two words in each lane. A word has four items of 8 bits
where the processor has that instruction for bytes, and two of 16 bits elsewhere.
"""

from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import types
from numba.core import cgutils

from ocrtrain.compiled.simd import (
    FEATURES,
    FLOAT_VECTOR,
    INT32,
    INT_VECTOR,
    IS_X86,
    LANES,
    PROCESSOR,
    VECTOR,
    each,
    emit_address,
    emit_every_other,
    emit_instruction,
    intrinsic,
    lanewise,
)

_PRODUCT_OF_BYTES = """
define i32 @product(<16 x i8> %a, <16 x i8> %b) {
  %wide_a = sext <16 x i8> %a to <16 x i32>
  %wide_b = sext <16 x i8> %b to <16 x i32>
  %terms = mul <16 x i32> %wide_a, %wide_b
  %total = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %terms)
  ret i32 %total
}
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
"""


def _arm_has_dot_product() -> bool:
    """LLVM's list of features leaves it out. But LLVM uses it wherever the processor has it."""
    llvmlite.binding.initialize_native_target()
    llvmlite.binding.initialize_native_asmprinter()
    target = llvmlite.binding.Target.from_default_triple()
    machine = target.create_target_machine(cpu=PROCESSOR, features=",".join(FEATURES))
    return "sdot" in machine.emit_assembly(llvmlite.binding.parse_assembly(_PRODUCT_OF_BYTES))


def _instruction_for_bytes() -> str | None:
    if not IS_X86:
        return "llvm.aarch64.neon.sdot.v4i32.v16i8" if _arm_has_dot_product() else None
    needed = "+avx512vnni" if LANES == 16 else "+avxvnni"
    return f"llvm.x86.avx512.vpdpbusd.{32 * LANES}" if needed in FEATURES else None


def _instruction_for_shorts() -> str | None:
    needed, name = {
        4: ("+sse2", "llvm.x86.sse2.pmadd.wd"),
        8: ("+avx2", "llvm.x86.avx2.pmadd.wd"),
        16: ("+avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
    }[LANES]
    return name if needed in FEATURES else None


_FOR_BYTES, _FOR_SHORTS = _instruction_for_bytes(), _instruction_for_shorts()
WORDS_ARE_FASTER = bool(_FOR_BYTES or _FOR_SHORTS)
ITEMS_ARE_BYTES = bool(_FOR_BYTES)
ITEMS_IN_A_WORD = 4 if ITEMS_ARE_BYTES else 2
# x86 takes the bytes of the left factor without a sign, so this is added to each of those.
LEFT_OFFSET = 128 if ITEMS_ARE_BYTES and IS_X86 else 0
# These processors have one unit that multiplies integers, and two or three that add them. So it
# pays to trade half of the multiplications for additions.
HALVES_MULTIPLICATIONS = PROCESSOR in ("haswell", "broadwell", "znver1", "znver2")

_ITEM = ir.IntType(32 // ITEMS_IN_A_WORD)
_ITEMS = ir.VectorType(_ITEM, ITEMS_IN_A_WORD * LANES)


def emit_word_sum(builder: Any, left: Any, right: Any) -> Any:
    return builder.add(builder.bitcast(left, _ITEMS), builder.bitcast(right, _ITEMS))


def emit_word_products(builder: Any, left: Any, right: Any, total: Any) -> Any:
    """Adds to each 32-bit integer of `total` the inner product of the two words in its lane."""
    kind = INT_VECTOR if LEFT_OFFSET else _ITEMS
    factors = [builder.bitcast(words, kind) for words in (left, right)]
    if _FOR_BYTES:
        return emit_instruction(builder, _FOR_BYTES, INT_VECTOR, total, *factors)
    if _FOR_SHORTS:
        return builder.add(total, emit_instruction(builder, _FOR_SHORTS, INT_VECTOR, *factors))
    for half in (0, 1):
        a, b = (builder.sext(emit_every_other(builder, x, half), INT_VECTOR) for x in factors)
        total = builder.add(total, builder.mul(a, b))
    return total


def _emit_as_floats(builder: Any, left: Any, right: Any, total: Any) -> Any:
    total = emit_word_products(builder, left, right, builder.bitcast(total, INT_VECTOR))
    return builder.bitcast(total, FLOAT_VECTOR)


@intrinsic
def add_word_products(_: Any, left: Any, right: Any, total: Any) -> Any:
    """`emit_word_products` for kernels. `total` and the result hold the bits of integers."""
    return lanewise(_emit_as_floats, left, right, total)


@intrinsic
def add_offset_products(_: Any, right: Any, total: Any) -> Any:
    """`add_word_products` for a left factor of zeros, which is all offset."""
    left = _ITEMS([LEFT_OFFSET] * _ITEMS.count)
    return lanewise(lambda builder, *rest: _emit_as_floats(builder, left, *rest), right, total)


def _sum_of_integers(stride: int) -> Any:
    """The vector and the result hold the bits of 32-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, total = builder.bitcast(values[0], INT_VECTOR), INT32(0)
        for lane in range(0, LANES, stride):
            total = builder.add(total, builder.extract_element(lanes, INT32(lane)))
        return builder.bitcast(total, ir.FloatType())

    return intrinsic(lambda _, integers: (types.float32(VECTOR), generate))


sum_of_all_integers, sum_of_even_integers = _sum_of_integers(1), _sum_of_integers(2)


def _emit_rounded(builder: Any, value: Any, is_left: Any) -> Any:
    """The nearest whole numbers, in the low bits. A float of this size has no fraction."""
    plain, offset = (FLOAT_VECTOR([1.5 * 2**23 + more] * LANES) for more in (0, LEFT_OFFSET))
    large = builder.select(is_left, offset, plain)
    return builder.bitcast(builder.fadd(value, large, flags=["contract"]), INT_VECTOR)


@intrinsic
def shift_in(_: Any, words: Any, value: Any, is_left: Any) -> Any:
    """Each word loses its first item, and gets the rounded number in its lane as its last."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kept = builder.lshr(builder.bitcast(values[0], INT_VECTOR), each(_ITEM.width))
        new = builder.shl(_emit_rounded(builder, *values[1:]), each(32 - _ITEM.width))
        return builder.bitcast(builder.or_(kept, new), FLOAT_VECTOR)

    return VECTOR(VECTOR, VECTOR, types.boolean), generate


@intrinsic
def store_items(_: Any, matrix: Any, row: Any, column: Any, value: Any, is_left: Any) -> Any:
    """Like `store`, but rounded to items. `column` counts those."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items = builder.trunc(_emit_rounded(builder, *values[3:]), ir.VectorType(_ITEM, LANES))
        start = emit_address(context, builder, matrix, (*values[:2], cgutils.intp_t(0)))
        address = builder.gep(builder.bitcast(start, _ITEM.as_pointer()), [values[2]])
        builder.store(items, builder.bitcast(address, items.type.as_pointer()), align=1)

    return types.void(matrix, types.intp, types.intp, VECTOR, types.boolean), generate
