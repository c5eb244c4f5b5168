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

from ocrtrain.compiled.indexing import Array, Position
from ocrtrain.compiled.jit import brief_kernel

Vector = Any

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


def _features() -> list[str]:
    features = numba.config.CPU_FEATURES
    if features is None:
        features = llvmlite.binding.get_host_cpu_features().flatten()
    return list(features.split(","))


FEATURES = _features()
PROCESSOR: str = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()


def _lanes_and_registers() -> tuple[int, int]:
    if "+avx512f" in FEATURES:
        return 16, 32
    if "+avx" in FEATURES:
        return 8, 16
    return 4, 16 if IS_X86 else 32


LANES, REGISTERS = _lanes_and_registers()
FLOAT_VECTOR = ir.VectorType(ir.FloatType(), LANES)
INT32, _INT64 = map(ir.IntType, (32, 64))
INT_VECTOR = ir.VectorType(INT32, LANES)


def each(number: int) -> Any:
    return INT_VECTOR([number] * LANES)


def padded(count: int) -> int:
    """The least whole number of vectors that holds `count` floats, in floats."""
    return -(-count // LANES) * LANES


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


VECTOR = _VectorType()
extending.register_model(_VectorType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, FLOAT_VECTOR)
)


def intrinsic(function: Callable[..., Any]) -> Any:
    """numba's decorator for functions that emit LLVM code, with a type that mypy accepts."""
    return extending.intrinsic(function)


def emit_broadcast(builder: Any, number: Any) -> Any:
    blank = ir.Constant(FLOAT_VECTOR, ir.Undefined)
    first = builder.insert_element(blank, number, INT32(0))
    return builder.shuffle_vector(first, blank, ir.Constant(INT_VECTOR, None))


def emit_instruction(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Calls the LLVM intrinsic of this name, whose result has the type `result`."""
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)


def emit_call(builder: Any, name: str, *vectors: Any) -> Any:
    return emit_instruction(builder, f"llvm.{name}.v{LANES}f32", FLOAT_VECTOR, *vectors)


def lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """Type and code for an operation whose arguments are vectors or numbers to broadcast."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if kind == VECTOR
            else emit_broadcast(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *vectors)

    return VECTOR(*kinds), generate


def _define_operator(symbol: Any, instruction: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        # "contract" lets LLVM fuse a product and a sum into one instruction.
        return getattr(builder, instruction)(left, right, flags=["contract"])

    extending.type_callable(symbol)(
        lambda _: lambda left, right: VECTOR if VECTOR in (left, right) else None
    )
    _, generate = lanewise(emit)
    for kinds in ((_VectorType, types.Number), (types.Number, _VectorType), (_VectorType,) * 2):
        extending.lower_builtin(symbol, *kinds)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def emit_address(context: Any, builder: Any, kind: Any, values: Any) -> Any:
    positions = [Position(index, may_be_negative=False) for index in values[1:3]]
    item = Array(context, builder, kind, values[0]).address(positions)
    return builder.bitcast(item, FLOAT_VECTOR.as_pointer())


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(emit_address(context, builder, matrix, values), align=4)

    return VECTOR(matrix, types.intp, types.intp), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """matrix[row, column : column + LANES] = value"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], emit_address(context, builder, matrix, values), align=4)

    return types.void(matrix, types.intp, types.intp, VECTOR), generate


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to bring matrix[row, column] into the cache. It is harmless beyond the matrix."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(emit_address(context, builder, matrix, values), cgutils.voidptr_t)
        options = INT32(0), INT32(3), INT32(1)  # for reading, into the nearest cache, as data
        emit_instruction(builder, "llvm.prefetch.p0", ir.VoidType(), address, *options)

    return types.void(matrix, types.intp, types.intp), generate


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    return lanewise(lambda builder, vector: vector, number)


def _across_lanes(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [builder.extract_element(values[0], INT32(lane)) for lane in range(LANES)]
        while half := len(parts) // 2:
            pairs = zip(parts[:half], parts[half:], strict=True)
            parts = [combine(builder, a, b) for a, b in pairs]
        return parts[0]

    return intrinsic(lambda _, vector: (types.float32(VECTOR), generate))


def _emit_choice(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)


sum_of_lanes = _across_lanes(lambda builder, a, b: builder.fadd(a, b))
largest_lane = _across_lanes(lambda builder, a, b: _emit_choice(builder, b, a, b, a))


@intrinsic
def where_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if a > b, else `otherwise`."""
    return lanewise(_emit_choice, a, b, then, otherwise)


@intrinsic
def floor(_: Any, vector: Any) -> Any:
    return lanewise(lambda builder, value: emit_call(builder, "floor", value), vector)


@intrinsic
def power_of_two(_: Any, whole_numbers: Any) -> Any:
    """2 ** n for whole n from -126 to 127, made by writing the exponent bits."""

    def emit(builder: Any, value: Any) -> Any:
        biased = builder.add(builder.fptosi(value, INT_VECTOR), each(127))
        return builder.bitcast(builder.shl(biased, each(23)), FLOAT_VECTOR)

    return lanewise(emit, whole_numbers)


@intrinsic
def exponent(_: Any, positive: Any) -> Any:
    """floor(log2(x)), made by reading the exponent bits."""

    def emit(builder: Any, value: Any) -> Any:
        biased = builder.lshr(builder.bitcast(value, INT_VECTOR), each(23))
        return builder.sitofp(builder.sub(biased, each(127)), FLOAT_VECTOR)

    return lanewise(emit, positive)


@intrinsic
def square_root(_: Any, vector: Any) -> Any:
    return lanewise(lambda builder, value: emit_call(builder, "sqrt", value), vector)


@intrinsic
def absolute(_: Any, vector: Any) -> Any:
    return lanewise(lambda builder, value: emit_call(builder, "fabs", value), vector)


@intrinsic
def larger_magnitude(_: Any, magnitude: Any, other: Any) -> Any:
    """max(magnitude, abs(other)), and NaN if either is: as an integer, NaN is the largest."""

    def emit(builder: Any, magnitude: Any, other: Any) -> Any:
        both = magnitude, emit_call(builder, "fabs", other)
        a, b = (builder.bitcast(floats, INT_VECTOR) for floats in both)
        return builder.bitcast(builder.select(builder.icmp_signed(">", a, b), a, b), FLOAT_VECTOR)

    return lanewise(emit, magnitude, other)


@intrinsic
def largest_magnitude(_: Any, magnitudes: Any) -> Any:
    """Of the lanes of a result of `larger_magnitude`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], INT_VECTOR)
        largest = emit_instruction(builder, f"llvm.vector.reduce.smax.v{LANES}i32", INT32, bits)
        return builder.bitcast(largest, ir.FloatType())

    return types.float32(VECTOR), generate


@intrinsic
def round_half_away(_: Any, vector: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        half = emit_call(builder, "copysign", FLOAT_VECTOR([0.5] * LANES), value)
        return emit_call(builder, "trunc", builder.fadd(value, half))

    return lanewise(emit, vector)


@intrinsic
def unfused_product(_: Any, left: Any, right: Any) -> Any:
    """Like `*`, but rounded before it enters a sum, as in code that is compiled for any x86."""
    return lanewise(lambda builder, a, b: builder.fmul(a, b), left, right)


@intrinsic
def interpolate(_: Any, table: Any, positions: Any) -> Any:
    """Row i of the contiguous `table` has the value at position i, and the slope from there."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = Array(context, builder, table, values[0]).field("data")
        rows = builder.bitcast(data, _INT64.as_pointer())
        whole = builder.fptosi(values[1], INT_VECTOR)
        # A value and its slope come in one load. Gather instructions are slower on many processors.
        found = ir.VectorType(_INT64, LANES)(None)
        for lane in map(INT32, range(LANES)):
            index = builder.zext(builder.extract_element(whole, lane), _INT64)
            row = builder.load(builder.gep(rows, [index]), align=4)
            found = builder.insert_element(found, row, lane)
        both = builder.bitcast(found, ir.VectorType(ir.FloatType(), 2 * LANES))
        start, slope = (emit_every_other(builder, both, first) for first in (0, 1))
        way = builder.fsub(values[1], builder.sitofp(whole, FLOAT_VECTOR))
        return builder.fadd(start, builder.fmul(slope, way))

    return VECTOR(table, VECTOR), generate


def emit_every_other(builder: Any, items: Any, first: int) -> Any:
    return builder.shuffle_vector(items, items, INT_VECTOR(list(range(first, 2 * LANES, 2))))


@intrinsic
def load_first(_: Any, matrix: Any, row: Any, column: Any, count: Any) -> Any:
    """Like `load`, which must be within memory, but with zeros after the first `count` items."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = FLOAT_VECTOR([float(lane) for lane in range(LANES)])
        limit = emit_broadcast(builder, builder.sitofp(values[3], ir.FloatType()))
        loaded = builder.load(emit_address(context, builder, matrix, values), align=4)
        return _emit_choice(builder, limit, lanes, loaded, FLOAT_VECTOR(None))

    return VECTOR(matrix, types.intp, types.intp, types.intp), generate


@intrinsic
def _set_flush_to_zero(_: Any, flush: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not IS_X86:
            return cgutils.false_bit
        slot = cgutils.alloca_once(builder, INT32)
        address = builder.bitcast(slot, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
        read, write = (
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{name}")
            for name in ("stmxcsr", "ldmxcsr")
        )
        builder.call(read, [address])
        before, bits = builder.load(slot), INT32(0x8040)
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
