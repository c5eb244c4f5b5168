"""What kernels call in place of `min`, `max`, `int`, `np.empty` and `np.zeros`.

numba compiles each of those as a function of its own, anew for every type of argument and in
every process. These are a few instructions in the caller. They take numbers, and no keywords.
"""

from typing import Any

import numpy as np
from numba import extending, types
from numba.core import cgutils, ir, ir_utils

from ocrtrain.compiled.indexing import NUMBER, fields, item_size, new_array, product

_ALIGNMENT = 64


def _extreme(comparison: str) -> Any:
    def choose(context: Any, first: Any, second: Any) -> Any:
        kind = context.unify_types(types.unliteral(first), types.unliteral(second))

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if isinstance(kind, types.Float):
                compare = builder.fcmp_ordered
            else:
                compare = builder.icmp_signed if kind.signed else builder.icmp_unsigned
            return builder.select(compare(comparison, values[1], values[0]), values[1], values[0])

        return kind(kind, kind), generate

    return extending.intrinsic(choose)


def _whole(_: Any, number: Any) -> Any:
    kind = types.unliteral(number)
    result = kind if isinstance(kind, types.Integer) else types.intp
    return result(kind), lambda context, builder, _, values: context.cast(
        builder, values[0], kind, result
    )


def _allocator(clears: bool) -> Any:
    def allocate(_: Any, shape: Any, dtype: Any = None) -> Any:
        is_tuple = isinstance(shape, types.BaseTuple)
        axes = len(shape) if is_tuple else 1
        is_given = isinstance(dtype, types.DTypeSpec)
        kind = types.Array(dtype.dtype if is_given else types.float64, axes, "C")

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            sizes = fields(builder, values[0]) if is_tuple else values[:1]
            for size in sizes:
                with cgutils.if_unlikely(builder, builder.icmp_signed("<", size, NUMBER(0))):
                    context.call_conv.return_user_exc(builder, ValueError, ("a negative size",))
            length = product(builder, [item_size(context, kind), *sizes])
            owner = context.nrt.meminfo_alloc_aligned(builder, length, _ALIGNMENT)
            data = context.nrt.meminfo_data(builder, owner)
            if clears:
                cgutils.memset(builder, data, length, 0)
            return new_array(context, builder, kind, data, sizes, owners=(owner, None))

        sizes = types.UniTuple(types.intp, axes) if is_tuple else types.intp
        return kind(sizes, dtype or types.Omitted(None)), generate

    return extending.intrinsic(allocate)


_STAND_INS = {
    min: _extreme("<"),
    max: _extreme(">"),
    int: extending.intrinsic(_whole),
    np.empty: _allocator(clears=False),
    np.zeros: _allocator(clears=True),
}


def put_stand_ins(function: Any) -> None:
    """Into numba's untyped form of a function."""
    for block in function.blocks.values():
        for assignment in block.find_insts(ir.Assign):
            named = _named_by(function, assignment.value)
            for original, stand_in in _STAND_INS.items():
                if named is original:
                    assignment.value = ir.Global(stand_in.__name__, stand_in, assignment.loc)
    function._definitions = ir_utils.build_definitions(function.blocks)


def _named_by(function: Any, value: Any) -> object:
    """What `name` or `np.name` stands for."""
    if isinstance(value, ir.Expr) and value.op == "getattr":
        owner = ir_utils.guard(ir_utils.get_definition, function, value.value)
        is_numpy = isinstance(owner, ir.Global) and owner.value is np
        return vars(np).get(value.attr) if is_numpy else None
    return value.value if isinstance(value, ir.Global) else None
