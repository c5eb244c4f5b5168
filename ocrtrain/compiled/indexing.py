"""LLVM code that makes and indexes numba's arrays, in a quarter of the instructions of numba's.

numba goes through a slot on the stack for every field that it reads. Here fields stay values.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils

NUMBER = cgutils.intp_t


class Span(NamedTuple):
    """A slice without a step. Its ends may be negative or too large, as in Python."""

    start: Any
    stop: Any


class Position(NamedTuple):
    number: Any
    may_be_negative: bool


def field(builder: Any, aggregate: Any, place: int) -> Any:
    """Of a struct or a tuple. If that has just been put together, this takes no instruction."""
    inner = aggregate
    while isinstance(inner, ir.InsertValue):
        if list(inner.indices) == [place]:
            return inner.value
        inner = inner.aggregate
    if isinstance(inner, ir.Constant) and isinstance(inner.constant, list):
        return inner.constant[place]
    return builder.extract_value(aggregate, place)


def fields(builder: Any, numbers: Any) -> list[Any]:
    """All of a tuple."""
    return [field(builder, numbers, place) for place in range(len(numbers.type))]


def aggregate_of(builder: Any, kind: Any, values: Sequence[Any]) -> Any:
    result = kind(ir.Undefined)
    for place, value in enumerate(values):
        result = builder.insert_value(result, value, place)
    return result


def product(builder: Any, numbers: Sequence[Any]) -> Any:
    return builder.mul(product(builder, numbers[1:]), numbers[0]) if numbers[1:] else numbers[0]


class Array:
    """Reads an array that has this numba type."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder, self._kind, self._value = context, builder, kind, value

    def field(self, name: str) -> Any:
        place = self._context.data_model_manager[self._kind].get_field_position(name)
        return field(self._builder, self._value, place)

    def along(self, name: str, axis: int) -> Any:
        """An item of `shape` or of `strides`."""
        place = self._context.data_model_manager[self._kind].get_field_position(name)
        return self._builder.extract_value(self._value, [place, axis])

    def address(self, positions: Sequence[Position]) -> Any:
        """Of the item at these positions on the first axes, and at 0 on the others."""
        builder, address = self._builder, self.field("data")
        for axis, (index, may_be_negative) in enumerate(positions):
            if _constant(index) == 0:
                continue
            if may_be_negative:
                index = self._from_the_end(index, axis)
            if self._kind.layout == "C" and axis == self._kind.ndim - 1:
                # LLVM vectorises a loop only if it sees that the items are neighbours.
                address = builder.gep(address, [index])
            else:
                offset = builder.mul(index, self.along("strides", axis))
                start = builder.bitcast(address, cgutils.voidptr_t)
                address = builder.bitcast(builder.gep(start, [offset]), address.type)
        return address

    def view(self, kind: Any, parts: Sequence[Position | Span]) -> Any:
        """The array of type `kind` that these indices select. It borrows the reference."""
        starts, shape, strides = [], [], []
        for axis in range(self._kind.ndim):
            part = parts[axis] if axis < len(parts) else Span(NUMBER(0), _TO_THE_END)
            if isinstance(part, Span):
                start, stop = (self._within(end, axis) for end in part)
                length = stop if _constant(start) == 0 else self._builder.sub(stop, start)
                shape.append(_extreme(self._builder, "smax", length, NUMBER(0)))
                strides.append(self.along("strides", axis))
                part = Position(start, may_be_negative=False)
            starts.append(part)
        owners = self.field("meminfo"), self.field("parent")
        data = self.address(starts)
        return new_array(self._context, self._builder, kind, data, shape, strides, owners)

    def _from_the_end(self, index: Any, axis: int) -> Any:
        builder, known = self._builder, _constant(index)
        if known is not None and known >= 0:
            return index
        wrapped = builder.add(index, self.along("shape", axis))
        return builder.select(builder.icmp_signed("<", index, NUMBER(0)), wrapped, index)

    def _within(self, end: Any, axis: int) -> Any:
        if _constant(end) == 0:
            return end
        size = self.along("shape", axis)
        if _constant(end) == _TO_THE_END.constant:
            return size
        end = _extreme(self._builder, "smax", self._from_the_end(end, axis), NUMBER(0))
        return _extreme(self._builder, "smin", end, size)


_TO_THE_END = NUMBER(types.intp.maxval)


def span_of(start: Any | None, stop: Any | None) -> Span:
    return Span(NUMBER(0) if start is None else start, _TO_THE_END if stop is None else stop)


def item_size(context: Any, kind: Any) -> Any:
    return NUMBER(context.get_abi_sizeof(context.get_data_type(kind.dtype)))


def new_array(
    context: Any,
    builder: Any,
    kind: Any,
    data: Any,
    shape: Sequence[Any],
    strides: Sequence[Any] = (),
    owners: Sequence[Any | None] = (None, None),
) -> Any:
    """Without `strides` it is contiguous. `owners` are numba's `meminfo` and `parent`."""
    model, size = context.data_model_manager[kind], item_size(context, kind)
    strides = strides or [product(builder, [size, *shape[1 + axis :]]) for axis in range(kind.ndim)]
    numbers = ir.ArrayType(NUMBER, kind.ndim)
    values = {
        "meminfo": owners[0],
        "parent": owners[1],
        "nitems": product(builder, shape),
        "itemsize": size,
        "data": builder.bitcast(data, context.get_data_type(kind.dtype).as_pointer()),
        "shape": aggregate_of(builder, numbers, shape),
        "strides": aggregate_of(builder, numbers, strides),
    }
    result = model.get_value_type()(None)
    for name, value in values.items():
        if value is not None:
            result = builder.insert_value(result, value, model.get_field_position(name))
    return result


def _constant(value: Any) -> int | None:
    return value.constant if isinstance(value, ir.Constant) else None


def _extreme(builder: Any, name: str, left: Any, right: Any) -> Any:
    kind = ir.FunctionType(NUMBER, [NUMBER, NUMBER])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{NUMBER}")
    return builder.call(function, [left, right])
