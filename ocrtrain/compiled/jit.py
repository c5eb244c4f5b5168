"""The `kernel` decorator: numba with this project's settings and a cache that cannot go stale."""

import functools
import hashlib
import logging
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)


@functools.cache
def cache_folder() -> Path | None:
    """Where compiled code is kept, or None if that folder cannot be written.

    numba notices a change to a kernel's own file but not to the helpers compiled into it.
    Those all live in this package, so its digest is part of the folder's name.
    """
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("ocrtrain", False)
    folder = Path(root) / digest.hexdigest()[:12]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.warning(
            "%s cannot be written (%s), so the kernels are compiled on every run. "
            "Set NUMBA_CACHE_DIR to a writable folder.",
            root,
            error.strerror,
        )
        return None
    return folder


def _compile(function: Function, *signature: str, **options: Any) -> Function:
    folder, users_folder = cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or "")
    try:
        options.update(nogil=True, cache=folder is not None, error_model="numpy")
        return cast(Function, numba.njit(*signature, **options)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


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


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("ocrtrain."):
            self.given = True
            log.info("Compiling kernels for this processor. Later runs start at once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
