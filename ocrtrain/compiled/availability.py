"""Finds out whether numba works here, so that ocrtrain can run without it.

`engines/choose.py` asks, and picks the engine accordingly. Code below the engines does not ask: it
names its compiled form and its plain one, and gets the one that works.
"""

import functools
import importlib
import logging
import pkgutil
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)


@functools.cache
def numba_problem() -> str | None:
    try:
        if importlib.import_module("numba").config.DISABLE_JIT:
            return "NUMBA_DISABLE_JIT is set"
        # The smallest kernel, called so that it changes nothing.
        flush_denormals = pkgutil.resolve_name("ocrtrain.compiled.simd:flush_denormals")
        flush_denormals(flush_denormals(False))
    except Exception as error:  # A broken native library can raise anything.
        return f"{type(error).__name__}: {error}"
    return None


@functools.cache
def kernels_work() -> bool:
    if problem := numba_problem():
        log.warning(
            "numba does not work (%s). Carrying on with plain numpy, which is far slower, "
            "does not augment, and runs int models as float ones. "
            "To mend it: pip install --force-reinstall numba",
            problem,
        )
    return problem is None


def kernel_if_possible(function: Function) -> Function:
    """Compiles a function that is also fast enough to be used as plain Python."""
    if not kernels_work():
        return function
    return cast(Function, importlib.import_module("ocrtrain.compiled.jit").kernel(function))


def inlined_if_possible(function: Function) -> Function:
    """The same for a helper of such functions, which allocates nothing."""
    if not kernels_work():
        return function
    return cast(Function, importlib.import_module("ocrtrain.compiled.jit").inlined(function))


def compiled_or(name: str, plain: Any) -> Any:
    """The module of this name, or the `module:function`; or `plain` if it cannot be compiled."""
    return pkgutil.resolve_name(name) if kernels_work() else plain
