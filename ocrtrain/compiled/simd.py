"""A vector of float32 as wide as the processor's registers, for use inside kernels.

Vectors take + - * / with each other and with numbers. LLVM maps them to AVX-512, AVX2 or NEON.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from ocrtrain.compiled.jit import brief_kernel

Vector = Any

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


def _lanes_and_registers() -> tuple[int, int]:
    features = numba.config.CPU_FEATURES
    if features is None:
        features = llvmlite.binding.get_host_cpu_features().flatten()
    present = features.split(",")
    if "+avx512f" in present:
        return 16, 32
    if "+avx" in present:
        return 8, 16
    return 4, 16 if _IS_X86 else 32


LANES, REGISTERS = _lanes_and_registers()
FLOAT_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)
_INT_VECTOR = ir.VectorType(_INT32, LANES)


def _each(number: int) -> Any:
    return _INT_VECTOR([number] * LANES)


def padded(count: int) -> int:
    """The least whole number of vectors that holds `count` floats, in floats."""
    return -(-count // LANES) * LANES


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


_vector = _VectorType()
extending.register_model(_VectorType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, FLOAT_VECTOR)
)


def intrinsic(function: Callable[..., Any]) -> Any:
    """numba's decorator for functions that emit LLVM code, with a type that mypy accepts."""
    return extending.intrinsic(function)


def emit_broadcast(builder: Any, number: Any) -> Any:
    blank = ir.Constant(FLOAT_VECTOR, ir.Undefined)
    first = builder.insert_element(blank, number, _INT32(0))
    return builder.shuffle_vector(first, blank, ir.Constant(_INT_VECTOR, None))


def emit_call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(FLOAT_VECTOR, [FLOAT_VECTOR] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, vectors)


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """Type and code for an operation whose arguments are vectors or numbers to broadcast."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if kind == _vector
            else emit_broadcast(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *vectors)

    return _vector(*kinds), generate


def _define_operator(symbol: Any, instruction: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        # "contract" lets LLVM fuse a product and a sum into one instruction.
        return getattr(builder, instruction)(left, right, flags=["contract"])

    apply = intrinsic(lambda _, left, right: _lanewise(emit, left, right))
    extending.overload(symbol)(
        lambda left, right: (
            (lambda left, right: apply(left, right)) if _vector in (left, right) else None
        )
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, kind: Any, values: Any) -> Any:
    array = context.make_array(kind)(context, builder, values[0])
    item = cgutils.get_item_pointer(context, builder, kind, array, values[1:3])
    return builder.bitcast(item, FLOAT_VECTOR.as_pointer())


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, matrix, values), align=4)

    return _vector(matrix, types.intp, types.intp), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """matrix[row, column : column + LANES] = value"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, matrix, values), align=4)

    return types.void(matrix, types.intp, types.intp, _vector), generate


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to bring matrix[row, column] into the cache. It is harmless beyond the matrix."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, matrix, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(matrix, types.intp, types.intp), generate


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    return _lanewise(lambda builder, vector: vector, number)


def _across_lanes(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [builder.extract_element(values[0], _INT32(lane)) for lane in range(LANES)]
        while half := len(parts) // 2:
            pairs = zip(parts[:half], parts[half:], strict=True)
            parts = [combine(builder, a, b) for a, b in pairs]
        return parts[0]

    return intrinsic(lambda _, vector: (types.float32(_vector), generate))


def _emit_choice(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)


sum_of_lanes = _across_lanes(lambda builder, a, b: builder.fadd(a, b))
largest_lane = _across_lanes(lambda builder, a, b: _emit_choice(builder, b, a, b, a))


@intrinsic
def where_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if a > b, else `otherwise`."""
    return _lanewise(_emit_choice, a, b, then, otherwise)


@intrinsic
def floor(_: Any, vector: Any) -> Any:
    return _lanewise(lambda builder, value: emit_call(builder, "floor", value), vector)


@intrinsic
def power_of_two(_: Any, whole_numbers: Any) -> Any:
    """2 ** n for whole n from -126 to 127, made by writing the exponent bits."""

    def emit(builder: Any, value: Any) -> Any:
        biased = builder.add(builder.fptosi(value, _INT_VECTOR), _each(127))
        return builder.bitcast(builder.shl(biased, _each(23)), FLOAT_VECTOR)

    return _lanewise(emit, whole_numbers)


@intrinsic
def exponent(_: Any, positive: Any) -> Any:
    """floor(log2(x)), made by reading the exponent bits."""

    def emit(builder: Any, value: Any) -> Any:
        biased = builder.lshr(builder.bitcast(value, _INT_VECTOR), _each(23))
        return builder.sitofp(builder.sub(biased, _each(127)), FLOAT_VECTOR)

    return _lanewise(emit, positive)


@intrinsic
def pair_up(_: Any, first: Any, second: Any) -> Any:
    """Packs two vectors into one, each rounded to 16 bits as in bfloat16.

    Read as float32, the result is nearly `first`. `emit_second_of_pair` unpacks `second`.
    """

    def emit(builder: Any, *values: Any) -> Any:
        high, low = (builder.bitcast(value, _INT_VECTOR) for value in values)
        low = builder.lshr(builder.add(low, _each(0x8000)), _each(16))
        # The low half will count as part of the first, so the rounding allows for it.
        size = builder.sub(builder.and_(high, _each(0x7FFFFFFF)), low)
        size = builder.add(size, _each(0x8000))
        size = builder.select(builder.icmp_signed("<", size, _each(0)), _each(0), size)
        sign = builder.and_(high, _each(-0x80000000))
        high = builder.or_(sign, builder.and_(size, _each(0x7FFF0000)))
        return builder.bitcast(builder.or_(high, low), FLOAT_VECTOR)

    return _lanewise(emit, first, second)


def emit_second_of_pair(builder: Any, pair: Any) -> Any:
    return builder.bitcast(builder.shl(builder.bitcast(pair, _INT_VECTOR), _each(16)), FLOAT_VECTOR)


@intrinsic
def _set_flush_to_zero(_: Any, flush: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not _IS_X86:
            return cgutils.false_bit
        slot = cgutils.alloca_once(builder, _INT32)
        address = builder.bitcast(slot, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
        read, write = (
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{name}")
            for name in ("stmxcsr", "ldmxcsr")
        )
        builder.call(read, [address])
        before, bits = builder.load(slot), _INT32(0x8040)
        with_bits = builder.or_(before, bits)
        builder.store(builder.select(values[0], with_bits, builder.xor(with_bits, bits)), slot)
        builder.call(write, [address])
        return builder.icmp_unsigned("==", before, with_bits)

    return types.boolean(types.boolean), generate


@brief_kernel
def flush_denormals(flush: bool) -> bool:
    """Sets whether this thread treats denormal floats as zero, and returns the earlier setting.

    Fading gradients make many denormals, and x86 processors are very slow with them.
    """
    before: bool = _set_flush_to_zero(flush)
    return before
