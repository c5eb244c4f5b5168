"""Keeps BLAS to one thread while any of our pools works. Its threads spin, and would fight ours."""

import contextlib
import threading
from collections.abc import Iterator

from threadpoolctl import threadpool_limits


class _SharedLimit:
    """BLAS has one setting for the whole process, and runs may overlap in any order.

    So the first to come sets it, and the last to leave puts it back.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._limit = contextlib.ExitStack()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(threadpool_limits(1, user_api="blas"))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.close()


single_threaded_blas = _SharedLimit().held
