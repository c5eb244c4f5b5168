"""The decorators that make kernels: numba, with this project's settings and cache."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from ocrtrain.compiled.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, signature: str | None = None, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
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
    return lambda function: _compile(function, signature, _nrt=False)


def inlined(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", _nrt=False, **options)(function))
