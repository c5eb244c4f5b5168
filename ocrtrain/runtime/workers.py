"""One pool of threads for all parallel work. Kernels release the GIL, so threads suffice."""

import contextlib
import itertools
import math
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self, TypeVar

from threadpoolctl import threadpool_limits

from ocrtrain.compiled.availability import kernels_work
from ocrtrain.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024
_STOP, _NOW, _WHEN_IDLE = range(3)


def usable_cpus() -> int:
    """The CPUs that this process may use, given its affinity and its container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    count = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, math.ceil(min([count, *cpu_quotas()])))


def cpu_quotas(root: Path = Path("/")) -> Iterator[float]:
    """Every CPU limit on this process's control group and its ancestors, in CPUs."""

    def words(path: Path) -> list[str]:
        try:
            return path.read_text().split()
        except OSError:
            return []

    top = root / "sys/fs/cgroup"
    limits = [words(top / "cpu/cpu.cfs_quota_us") + words(top / "cpu/cpu.cfs_period_us")]
    own = [row[4:] for row in words(root / "proc/self/cgroup") if row.startswith("0::/")]
    group = Path(own[0] if own else "")
    limits += [words(top / folder / "cpu.max") for folder in (group, *group.parents)]
    for limit in limits:
        if len(limit) == 2 and all(word.isdigit() for word in limit):
            yield int(limit[0]) / int(limit[1])


class Workers:
    """A pool in which the calling thread works too, whenever it would otherwise wait.

    The others sleep when idle, so that a busy machine slows them only in proportion.
    """

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise UsageError(f"--threads must be from 1 to {MAX_THREADS}, not {threads}.")
        self.count = threads or usable_cpus()
        self._tasks: queue.PriorityQueue[tuple[int, int, Any]] = queue.PriorityQueue()
        self._arrival = itertools.count()
        self._threads = [
            threading.Thread(target=self._work, daemon=True) for _ in range(self.count - 1)
        ]

    def __enter__(self) -> Self:
        self._flush_denormals: Callable[[bool], bool] = lambda _: False
        if kernels_work():
            from ocrtrain.compiled.simd import flush_denormals

            self._flush_denormals = flush_denormals
        # BLAS threads spin, and would fight ours for the cores.
        self._blas = threadpool_limits(1, user_api="blas")
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in self._threads:
            self._tasks.put((_STOP, next(self._arrival), None))
        for thread in self._threads:
            thread.join()
        self._blas.restore_original_limits()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        items = list(items)
        if len(items) == 1:
            return [self._call(function, items[0])]
        return list(map(self._result, [self._submit(_NOW, function, item) for item in items]))

    def ahead(
        self, function: Callable[[Item], Result], items: Iterable[Item], depth: int
    ) -> Iterator[Result]:
        """Like `map`, but lazy, up to `depth` items ahead, and in the gaps between other work."""
        pending: list[Future[Result]] = []
        for item in items:
            pending.append(self._submit(_WHEN_IDLE, function, item))
            if len(pending) > depth:
                yield self._result(pending.pop(0))
        while pending:
            yield self._result(pending.pop(0))

    def _submit(
        self, priority: int, function: Callable[[Item], Result], item: Item
    ) -> Future[Result]:
        future: Future[Result] = Future()
        self._tasks.put((priority, next(self._arrival), (future, function, item)))
        return future

    def _result(self, future: Future[Result]) -> Result:
        with contextlib.suppress(queue.Empty):
            while not future.done():
                self._run(*self._tasks.get_nowait()[2])
        return future.result()

    def _work(self) -> None:
        while task := self._tasks.get()[2]:
            self._run(*task)

    def _run(self, future: Future[Result], function: Callable[[Item], Result], item: Item) -> None:
        try:
            future.set_result(self._call(function, item))
        except Exception as error:
            future.set_exception(error)

    def _call(self, function: Callable[[Item], Result], item: Item) -> Result:
        """The same arithmetic on every thread, and the caller's own left as it was."""
        before = self._flush_denormals(True)
        try:
            return function(item)
        finally:
            self._flush_denormals(before)
