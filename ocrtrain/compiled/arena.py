"""Memory that a kernel takes its arrays from, with no allocator and no GIL."""

from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from ocrtrain.compiled.layouts import Indices, Row
from ocrtrain.compiled.simd import intrinsic

# The floats in a cache line. Every array starts at the beginning of one, and has one to spare after
# its end, so that a vector may reach beyond it.
CACHE_LINE = 16


class Arena(NamedTuple):
    """A kernel frees what it has taken by resetting `used[0]` to its earlier value."""

    memory: Row
    used: Indices  # (1,), in floats


class ArenaFullError(Exception):
    """`used` is left at what would have been needed."""


def _emit_array(context: Any, builder: Any, kind: Any, address: Any, shape: Any) -> Any:
    array, sizes = context.make_array(kind)(context, builder), cgutils.unpack_tuple(builder, shape)
    strides = [cgutils.intp_t(kind.dtype.bitwidth // 8)]
    for size in reversed(sizes[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.inttoptr(address, array.data.type)
    return populate_array(array, data, sizes, strides, itemsize=strides[-1], meminfo=None)


@intrinsic
def floats_at(_: Any, address: Any, shape: Any) -> Any:
    """The contiguous float32 array of this shape, a tuple, that starts at an address."""
    kind = types.Array(types.float32, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _emit_array(context, builder, kind, *values)._getvalue()

    return kind(types.intp, types.UniTuple(types.intp, len(shape))), generate


def _taker(item: Any) -> Any:
    def take(_: Any, arena: Any, shape: Any) -> Any:
        """Like `np.empty(shape)`, for a tuple."""
        kind, number = types.Array(item, len(shape), "C"), cgutils.intp_t

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            fields = zip(arena, cgutils.unpack_tuple(builder, values[0]), strict=True)
            memory, used = (context.make_array(of)(context, builder, field) for of, field in fields)
            start = builder.load(used.data)
            address = builder.ptrtoint(builder.gep(memory.data, [start]), number)
            array = _emit_array(context, builder, kind, address, values[1])
            lines = builder.udiv(builder.mul(array.nitems, array.itemsize), number(4 * CACHE_LINE))
            end = builder.add(start, builder.mul(builder.add(lines, number(2)), number(CACHE_LINE)))
            builder.store(end, used.data)
            with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", end, memory.nitems)):
                context.call_conv.return_user_exc(builder, ArenaFullError, ())
            return array._getvalue()

        return kind(arena, types.UniTuple(types.intp, len(shape))), generate

    return intrinsic(take)


floats, integers = _taker(types.float32), _taker(types.int64)
