"""The decorators that make kernels: numba, with this project's settings and cache."""

import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args, get_origin

import llvmlite.binding
import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, sigutils

from ocrtrain.compiled.cache import KernelCache
from ocrtrain.compiled.fingerprint import Linked, contents_of
from ocrtrain.compiled.layouts import PLAIN_TYPES
from ocrtrain.compiled.pipeline import Pipeline

Function = TypeVar("Function", bound=Callable[..., Any])


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    common = {"error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": Pipeline}
    dispatcher = numba.njit(**common, **options)(function)
    plain = dispatcher.get_call_template

    def without_literals(arguments: Any, named: Any) -> Any:
        """Treats constants as plain values, or numba would compile a callee for each of them."""
        unliteral = types.unliteral
        return plain(tuple(map(unliteral, arguments)), {k: unliteral(v) for k, v in named.items()})

    dispatcher.get_call_template = without_literals
    return dispatcher


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = _dispatcher(function, **{"nogil": True} | options)
    dispatcher._cache = KernelCache(function, options)
    return dispatcher


def _runnable(function: Callable[..., Any], **options: Any) -> Any:
    """Before any thread can run it, it links the typed kernels that it calls."""
    dispatcher = _cached(function, **options)
    add_overload = dispatcher.add_overload

    def link_and_add(compiled: Any) -> None:
        _link_callees(function)
        add_overload(compiled)

    dispatcher.add_overload = link_and_add
    return dispatcher


def _link_callees(function: Callable[..., Any]) -> None:
    for callee in contents_of(function).callees:
        callee.link()


class TypedKernel(Linked):
    """Compiled once for all its callers, for the types that its annotations name.

    Callers know only those types, and a slot that will hold its address. So each kernel is compiled
    by itself, in any order and by any process. numba would copy it into every caller, and optimise
    it there again.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function)
        self._options, self._slot = options, ctypes.c_void_p()
        self._slot_name = f"{function.__module__}.{function.__qualname__}"
        llvmlite.binding.add_symbol(self._slot_name, ctypes.addressof(self._slot))
        typer = functools.wraps(function)(lambda *_, **__: self._signature)
        extending.type_callable(self)(lambda _: typer)
        extending.lower_builtin(self, types.VarArg(types.Any))(self._emit_call)

    @functools.cached_property
    def _signature(self) -> Any:
        *arguments, result = map(_type_of, inspect.get_annotations(self.__wrapped__).values())
        return result(*arguments)

    def compile(self) -> Any:
        """Or loads it from the cache. It leaves the kernels that it calls alone."""
        dispatcher = _cached(self.__wrapped__, no_cpython_wrapper=True, **self._options)
        dispatcher.compile(self._signature)
        return dispatcher.overloads[self._signature.args]

    def link(self) -> None:
        """The caller holds numba's lock on the compiler."""
        if not self._slot:
            self._compiled = compiled = self.compile()
            name = compiled.fndesc.mangled_name
            self._slot.value = compiled.library.get_pointer_to_function(name)
            try:
                _link_callees(self.__wrapped__)
            except BaseException:  # Such as Ctrl-C. A later call must not find it half linked.
                self._slot.value = None
                raise

    def _emit_call(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, (signature.return_type, signature.args)
        slot = builder.module.globals.get(self._slot_name) or ir.GlobalVariable(
            builder.module, convention.get_function_type(*kinds).as_pointer(), self._slot_name
        )
        status, result = convention.call_function(builder, builder.load(slot), *kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if named:
            arguments = inspect.signature(self.__wrapped__).bind(*arguments, **named).args
        return self._entrance(arguments)

    @functools.cached_property
    def _entrance(self) -> Any:
        """The code that unpacks Python's arguments. It is long, and few kernels need it."""

        def entrance(arguments: Any) -> Any:
            return self(*arguments)

        dispatcher = _runnable(entrance, **self._options)
        dispatcher.compile((types.BaseTuple.from_types(self._signature.args),))
        dispatcher.disable_compile()
        return dispatcher


def _type_of(annotation: Any) -> Any:
    """numba's type. See layouts.py."""
    if hasattr(annotation, "_fields"):
        fields = inspect.get_annotations(annotation).values()
        return types.BaseTuple.from_types(list(map(_type_of, fields)), annotation)
    if get_origin(annotation) is tuple:
        return types.BaseTuple.from_types(list(map(_type_of, get_args(annotation))))
    spelt = PLAIN_TYPES.get(annotation) or get_args(annotation)[1]
    return sigutils.normalize_signature(f"({spelt},)")[0][0]


def kernel(function: Function) -> Function:
    """Compile on first use. The function runs without the GIL and checks no bounds."""
    return cast(Function, _runnable(function))


def typed_kernel(function: Function) -> Function:
    """A kernel compiled once for all its callers, for the types that its annotations name."""
    return cast(Function, TypedKernel(function))


def hot_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, so its slices need no atomic reference counts."""
    return cast(Function, _runnable(function, _nrt=False))


def brief_kernel(function: Function) -> Function:
    """A hot kernel that keeps the GIL, since handing that over would take longer."""
    return cast(Function, _runnable(function, _nrt=False, nogil=False))


def shared_kernel(function: Function) -> Function:
    """A kernel that is both typed and hot."""
    return cast(Function, TypedKernel(function, _nrt=False))


def inlined(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, _dispatcher(function, _nrt=False, **options))
