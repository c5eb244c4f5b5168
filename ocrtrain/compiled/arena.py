"""Memory that a kernel takes its arrays from, with no allocator and no GIL."""

from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils

from ocrtrain.compiled.indexing import NUMBER, Array, field, fields, new_array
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


def _viewer(item: Any) -> Any:
    def view(_: Any, address: Any, shape: Any) -> Any:
        """The contiguous array of this shape, a tuple, that starts at an address."""
        kind = types.Array(item, len(shape), "C")

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = builder.inttoptr(values[0], cgutils.voidptr_t)
            return new_array(context, builder, kind, data, fields(builder, values[1]))

        return kind(types.intp, types.UniTuple(types.intp, len(shape))), generate

    return intrinsic(view)


floats_at, bytes_at = _viewer(types.float32), _viewer(types.uint8)


def _taker(item: Any) -> Any:
    def take(_: Any, arena: Any, shape: Any) -> Any:
        """Like `np.empty(shape)`, for a tuple."""
        kind = types.Array(item, len(shape), "C")

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            memory, used = (
                Array(context, builder, of, field(builder, values[0], place))
                for place, of in enumerate(arena)
            )
            start = builder.load(mark := used.field("data"))
            data = builder.gep(memory.field("data"), [start])
            array = new_array(context, builder, kind, data, fields(builder, values[1]))
            count = Array(context, builder, kind, array).field("nitems")
            lines = builder.udiv(count, NUMBER(32 * CACHE_LINE // item.bitwidth))
            end = builder.add(start, builder.mul(builder.add(lines, NUMBER(2)), NUMBER(CACHE_LINE)))
            builder.store(end, mark)
            is_full = builder.icmp_unsigned(">", end, memory.field("nitems"))
            with cgutils.if_unlikely(builder, is_full):
                context.call_conv.return_user_exc(builder, ArenaFullError, ())
            return array

        return kind(arena, types.UniTuple(types.intp, len(shape))), generate

    return intrinsic(take)


floats, integers = _taker(types.float32), _taker(types.int64)
