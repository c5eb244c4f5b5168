"""Turns a kernel's loops and indexing into less LLVM code than numba would.

The time to compile goes with the number of instructions, and these two are most of a kernel. They
mean what they mean in numba, except that a `range` must not have a step of 0, which is not checked.
Whatever is not known here is left to numba.
"""

from typing import Any

from numba import types
from numba.core import cgutils, ir, lowering

from ocrtrain.compiled.indexing import NUMBER, Array, Position, Span, aggregate_of, field, span_of

_RANGE = types.RangeType(types.intp)


class ShortLowering(lowering.Lower):  # type: ignore[misc]
    def lower_expr(self, result: Any, expression: Any) -> Any:
        """Returns the LLVM value of `expression`, as numba's type `result`."""
        match expression.op:
            case "call" if not (expression.kws or expression.vararg):
                value = self._builtin_call(result, expression)
            case "getiter" if self.typeof(expression.value.name) == _RANGE:
                value = self._start_counting(result, self.loadvar(expression.value.name))
            case "iternext" if self.typeof(expression.value.name) == _RANGE.iterator_type:
                value = self._count_on(result, self.loadvar(expression.value.name))
            case "pair_first" | "pair_second" if isinstance(result, types.Integer | types.Boolean):
                pair = self.loadvar(expression.value.name)
                value = field(self.builder, pair, int(expression.op == "pair_second"))
            case "getattr" if expression.attr == "shape" and self._is_array(expression.value):
                value = self._array(expression.value).field("shape")
            case _:
                value = None
        return super().lower_expr(result, expression) if value is None else value

    def lower_getitem(self, result: Any, expression: Any, of: Any, at: Any, signature: Any) -> Any:
        if (parts := self._parts(of, at)) is None:
            return super().lower_getitem(result, expression, of, at, signature)
        kind = signature.return_type
        if isinstance(kind, types.Array):
            value = self._array(of).view(kind, parts)
            self.incref(kind, value)
        else:
            value = self.context.unpack_value(self.builder, kind, self._address(of, parts))
        return self.context.cast(self.builder, value, kind, result)

    def lower_setitem(self, of: Any, at: Any, value: Any, signature: Any) -> None:
        parts, kind = self._parts(of, at), self.typeof(of.name)
        if parts and sum(isinstance(part, Position) for part in parts) == kind.ndim:
            item = self._as(value, kind.dtype)
            self.context.pack_value(self.builder, kind.dtype, item, self._address(of, parts))
        else:
            super().lower_setitem(of, at, value, signature)

    def _builtin_call(self, result: Any, call: Any) -> Any | None:
        function = getattr(self.typeof(call.func.name), "typing_key", None)
        if function is len and self._is_array(call.args[0]) and result == types.intp:
            return self._array(call.args[0]).along("shape", 0)
        if not (function is range and result == _RANGE) and not (
            function is slice and isinstance(result, types.SliceType) and len(call.args) == 2
        ):
            return None
        given = [
            None if self.typeof(each.name) == types.none else self._as(each, types.intp)
            for each in call.args
        ]
        ends = span_of(None, *given) if len(given) == 1 else span_of(*given[:2])
        step = given[2] if len(given) == 3 else NUMBER(1)
        return aggregate_of(self.builder, self.context.get_value_type(result), [*ends, step])

    def _start_counting(self, result: Any, numbers: Any) -> Any:
        """numba's iterator has the fields next, stop, step and count. The last is not needed."""
        start, stop, step = (field(self.builder, numbers, place) for place in range(3))
        upcoming = cgutils.alloca_once_value(self.builder, start)
        kind = self.context.get_value_type(result)
        return aggregate_of(self.builder, kind, [upcoming, stop, step])

    def _count_on(self, result: Any, iterator: Any) -> Any:
        """The pair of the next number and whether it is still in the range."""
        builder = self.builder
        upcoming, stop, step = (field(builder, iterator, place) for place in range(3))
        number = builder.load(upcoming)
        builder.store(builder.add(number, step, flags=["nsw"]), upcoming)
        below, above = (builder.icmp_signed(side, number, stop) for side in "<>")
        is_in = builder.select(builder.icmp_signed(">", step, NUMBER(0)), below, above)
        return aggregate_of(builder, self.context.get_value_type(result), [number, is_in])

    def _parts(self, of: ir.Var, at: ir.Var) -> list[Position | Span] | None:
        """None unless an array is indexed by integers and by slices without a step."""
        kind = self.typeof(at.name)
        kinds = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
        if not (self._is_array(of) and kinds and all(map(_is_simple_index, kinds))):
            return None
        values = [index := self.loadvar(at.name)]
        if isinstance(kind, types.BaseTuple):
            values = [field(self.builder, index, place) for place in range(len(kinds))]
        return list(map(self._part, kinds, values))

    def _part(self, kind: Any, value: Any) -> Position | Span:
        if isinstance(kind, types.SliceType):
            return Span(field(self.builder, value, 0), field(self.builder, value, 1))
        return Position(self.context.cast(self.builder, value, kind, types.intp), kind.signed)

    def _address(self, of: ir.Var, parts: list[Position | Span]) -> Any:
        return self._array(of).address([part for part in parts if isinstance(part, Position)])

    def _is_array(self, variable: ir.Var) -> bool:
        kind = self.typeof(variable.name)
        return isinstance(kind, types.Array) and kind.aligned and kind.ndim > 0

    def _array(self, variable: ir.Var) -> Array:
        name = variable.name
        return Array(self.context, self.builder, self.typeof(name), self.loadvar(name))

    def _as(self, variable: ir.Var, kind: Any) -> Any:
        name = variable.name
        return self.context.cast(self.builder, self.loadvar(name), self.typeof(name), kind)


def _is_simple_index(kind: Any) -> bool:
    return isinstance(kind, types.Integer) or (
        isinstance(kind, types.SliceType) and not kind.has_step
    )
