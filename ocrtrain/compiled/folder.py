"""The folder of compiled kernels. Finding it needs no numba."""

import functools
import hashlib
import logging
import os
import tempfile
from pathlib import Path

import platformdirs

log = logging.getLogger(__name__)


@functools.cache
def cache_folder() -> Path | None:
    """Where compiled code is kept, or None if that folder cannot be written.

    Its name is a digest of this package's source. A kernel's own fingerprint misses the compiler's
    settings and the operators of vectors, which are defined here.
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
