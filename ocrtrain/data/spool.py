"""A temporary file for lines cut from pages, so that they take no memory."""

import tempfile
import threading
import weakref
from collections.abc import Callable
from pathlib import Path

from ocrtrain.runtime.files import writing_errors


class Spool:
    def __init__(self) -> None:
        self._folder = Path(tempfile.gettempdir())
        with writing_errors(self._folder):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()

    def keep(self, data: bytes) -> Callable[[], bytes]:
        """Returns a function that reads `data` back."""
        with self._lock, writing_errors(self._folder):
            offset, length = self._file.seek(0, 2), len(data)
            self._file.write(data)
            self._file.flush()

        def read() -> bytes:
            with self._lock:
                self._file.seek(offset)
                return self._file.read(length)

        return read
