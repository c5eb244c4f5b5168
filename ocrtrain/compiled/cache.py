"""Keeps compiled kernels between runs, in place of numba's own cache.

Each is one file: a checksum, then the code. Its name is a digest of all that went into it. So it
cannot go stale, a damaged file is only a miss, and processes can share the folder without a lock.
"""

import functools
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from ocrtrain.checksums import checked, with_checksum
from ocrtrain.compiled.fingerprint import contents_of
from ocrtrain.compiled.folder import cache_folder

log = logging.getLogger(__name__)


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """numba asks this before it compiles `function` for a signature, and tells it afterwards."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._folder = cache_folder()

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        if path and (stored := _read_checked(path)):
            # Only compiling needs `context.refresh`, which imports most of numba.
            rtsys.initialize(context)
            return compiler.CompileResult._rebuild(context, *pickle.loads(stored))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path = self._path(signature, compiled.codegen)
        # Code that holds addresses is good for this process only.
        if path and not compiled.library.has_dynamic_globals:
            _write_checked(path, serialize.dumps(compiled._reduce()))

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        if self._folder is None:
            return None
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        fingerprint, processor = contents_of(self._function).fingerprint, codegen.magic_tuple()
        key = repr((fingerprint, self._options, signature, versions, processor))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return self._folder / f"{self._function.__name__.lstrip('_')}-{digest}.kernel"


def _read_checked(path: Path) -> bytes | None:
    try:
        return checked(path.read_bytes())
    except OSError:
        return None


def _write_checked(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(with_checksum(content))
    except OSError as error:
        log.warning(
            "%s cannot be written (%s), so the next run compiles it again.", path, error.strerror
        )


@functools.cache
def _announce_compiling() -> None:
    log.info("Compiling kernels for this processor. Later runs start at once.")
