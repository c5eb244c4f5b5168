"""The decorators that make kernels: numba, with this project's settings and cache."""

import copy
from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba

from ocrtrain.compiled.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    plain = dispatcher.get_call_template

    def without_literals(arguments: Any, named: Any) -> Any:
        """numba would compile a callee again for each constant that it is given."""
        unliteral = numba.types.unliteral
        return plain(tuple(map(unliteral, arguments)), {k: unliteral(v) for k, v in named.items()})

    dispatcher.get_call_template = without_literals
    return dispatcher


def _compile(function: Function, signature: str | None = None, **options: Any) -> Function:
    dispatcher = _dispatcher(function, nogil=True, **options)
    dispatcher._cache = KernelCache(function, options)
    if signature:
        dispatcher.compile(signature)
        dispatcher.disable_compile()
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile on first use. The function runs without the GIL and checks no bounds."""
    return _compile(function)


def typed_kernel(signature: str) -> Callable[[Function], Function]:
    """A kernel compiled once, for read-only and writable arrays alike."""
    return lambda function: _compile(function, signature)


def hot_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, so its slices need no atomic reference counts."""
    return _compile(function, _nrt=False)


def shared_kernel(signature: str) -> Callable[[Function], Function]:
    """A hot kernel compiled once for all its callers, whatever the layout of their arrays."""
    return lambda function: _called_by_name(_compile(function, signature, _nrt=False))


def _called_by_name(dispatcher: Any) -> Any:
    """Otherwise numba copies the code into every caller, and optimises it there again."""
    (compiled,) = dispatcher.overloads.values()
    declaration = copy.copy(compiled.fndesc)
    declaration.mangled_name = f"{dispatcher.__module__}.{dispatcher.__qualname__}"
    address = compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)
    llvmlite.binding.add_symbol(declaration.mangled_name, address)
    dispatcher.targetctx.remove_user_function(compiled.entry_point)
    dispatcher.targetctx.insert_user_function(compiled.entry_point, declaration)
    return dispatcher


def inlined(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, _dispatcher(function, _nrt=False, **options))
