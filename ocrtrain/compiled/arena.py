"""Memory that a kernel takes its arrays from, with no allocator and no GIL."""

from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from ocrtrain.compiled.layouts import Indices, Row
from ocrtrain.compiled.simd import intrinsic

# In floats. Every array starts on one.
CACHE_LINE = 16


class Arena(NamedTuple):
    """A kernel gives back what it has taken by putting `used[0]` back to what it was."""

    memory: Row
    used: Indices  # (1,), in floats


class ArenaFullError(Exception):
    """`used` is left at what would have been needed."""


def _taker(item: Any) -> Any:
    def take(_: Any, arena: Any, shape: Any) -> Any:
        """Like `np.empty(shape)`, for a tuple."""
        kind = types.Array(item, len(shape), "C")

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            memory, used = (
                context.make_array(field)(context, builder, value)
                for field, value in zip(
                    arena, cgutils.unpack_tuple(builder, values[0]), strict=True
                )
            )
            sizes, start = cgutils.unpack_tuple(builder, values[1]), builder.load(used.data)
            number = start.type
            strides = [number(item.bitwidth // 8)]
            for size in reversed(sizes):
                strides.insert(0, builder.mul(strides[0], size))
            lines = builder.add(builder.udiv(strides[0], number(4 * CACHE_LINE)), number(1))
            end = builder.add(start, builder.mul(lines, number(CACHE_LINE)))
            builder.store(end, used.data)
            with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", end, memory.nitems)):
                context.call_conv.return_user_exc(builder, ArenaFullError, ())
            array = context.make_array(kind)(context, builder)
            data = builder.bitcast(builder.gep(memory.data, [start]), array.data.type)
            populate_array(array, data, sizes, strides[1:], itemsize=strides[-1], meminfo=None)
            return array._getvalue()

        return kind(arena, types.UniTuple(types.intp, len(shape))), generate

    return intrinsic(take)


floats, integers = _taker(types.float32), _taker(types.int64)
