"""The decorators that make kernels: numba, with this project's settings and cache."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args

import llvmlite.binding
import numba

from ocrtrain.compiled.cache import KernelCache
from ocrtrain.compiled.layouts import NUMBERS
from ocrtrain.compiled.pipeline import Pipeline

Function = TypeVar("Function", bound=Callable[..., Any])


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    common = {"error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": Pipeline}
    dispatcher = numba.njit(**common, **options)(function)
    plain = dispatcher.get_call_template

    def without_literals(arguments: Any, named: Any) -> Any:
        """Treats constants as plain values, or numba would compile a callee for each of them."""
        unliteral = numba.types.unliteral
        return plain(tuple(map(unliteral, arguments)), {k: unliteral(v) for k, v in named.items()})

    dispatcher.get_call_template = without_literals
    return dispatcher


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = _dispatcher(function, **{"nogil": True} | options)
    dispatcher._cache = KernelCache(function, options)
    return dispatcher


class TypedKernel:
    """Compiled at once, for the types that its annotations name. Other kernels link to it.

    The code that unpacks Python's arguments is often longer than the kernel, and few of them are
    called from Python. So that is compiled only on the first such call.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        functools.update_wrapper(self, function)
        self._signature, self._options = inspect.signature(function), options
        self._types = tuple(_types_of(function))
        self._dispatcher = _cached(function, no_cpython_wrapper=True, **options)
        self._dispatcher.compile(self._types)
        self._dispatcher.disable_compile()
        _call_by_name(self._dispatcher)
        self._numba_type_ = numba.typeof(self._dispatcher)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if named:
            arguments = self._signature.bind(*arguments, **named).args
        return self._entrance(arguments)

    @functools.cached_property
    def _entrance(self) -> Any:
        def entrance(arguments: Any) -> Any:
            return self(*arguments)

        dispatcher = _cached(entrance, **self._options)
        dispatcher.compile((numba.types.BaseTuple.from_types(self._types),))
        dispatcher.disable_compile()
        return dispatcher


def _types_of(annotated: Any) -> list[Any]:
    """Of a function's arguments or a named tuple's fields. See layouts.py."""
    types = []
    for name, kind in inspect.get_annotations(annotated).items():
        if name == "return":
            continue
        if hasattr(kind, "_fields"):
            types.append(numba.types.BaseTuple.from_types(_types_of(kind), kind))
        else:
            spelt = NUMBERS.get(kind) or get_args(kind)[1]
            types.append(numba.core.sigutils.normalize_signature(f"({spelt},)")[0][0])
    return types


def kernel(function: Function) -> Function:
    """Compile on first use. The function runs without the GIL and checks no bounds."""
    return cast(Function, _cached(function))


def typed_kernel(function: Function) -> Function:
    """A kernel compiled once for all its callers, for the types that its annotations name."""
    return cast(Function, TypedKernel(function))


def hot_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, so its slices need no atomic reference counts."""
    return cast(Function, _cached(function, _nrt=False))


def brief_kernel(function: Function) -> Function:
    """A hot kernel that keeps the GIL, since handing that over would take longer."""
    return cast(Function, _cached(function, _nrt=False, nogil=False))


def shared_kernel(function: Function) -> Function:
    """A kernel that is both typed and hot."""
    return cast(Function, TypedKernel(function, _nrt=False))


def _call_by_name(dispatcher: Any) -> None:
    """Makes callers link to this kernel. numba would copy it into each, and optimise it again."""
    (compiled,) = dispatcher.overloads.values()
    declaration = copy.copy(compiled.fndesc)
    declaration.mangled_name = f"{dispatcher.__module__}.{dispatcher.__qualname__}"
    address = compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)
    llvmlite.binding.add_symbol(declaration.mangled_name, address)
    dispatcher.targetctx.remove_user_function(compiled.entry_point)
    dispatcher.targetctx.insert_user_function(compiled.entry_point, declaration)


def inlined(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, _dispatcher(function, _nrt=False, **options))
