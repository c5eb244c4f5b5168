"""One pool of threads for all parallel work. Kernels release the GIL, so threads suffice."""

import contextlib
import itertools
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple, Self, TypeVar

from ocrtrain.compiled.availability import kernels_work
from ocrtrain.errors import UsageError
from ocrtrain.runtime.blas import single_threaded_blas
from ocrtrain.runtime.cpus import usable_cpus as usable_cpus

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024
_STOP, _NOW, _WHEN_IDLE = range(3)


class _Task(NamedTuple):
    future: Future[Any]
    function: Callable[[Any], Any]
    item: Any


class _Entry(NamedTuple):
    """The queue hands out the least. No two arrive together, so tasks are never compared."""

    priority: int
    arrival: int
    task: _Task | None  # None ends a thread.


class Workers:
    """A pool in which the calling thread works too, whenever it would otherwise wait.

    The others sleep when idle, so that a busy machine slows them only in proportion.
    """

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise UsageError(f"--threads must be from 1 to {MAX_THREADS}, not {threads}.")
        self.count = threads or usable_cpus()
        self._tasks: queue.PriorityQueue[_Entry] = queue.PriorityQueue()
        self._arrival = itertools.count()
        self._threads = [
            threading.Thread(target=self._work, daemon=True) for _ in range(self.count - 1)
        ]

    def __enter__(self) -> Self:
        self._flush_denormals: Callable[[bool], bool] = lambda _: False
        if kernels_work():
            from ocrtrain.compiled.simd import flush_denormals

            self._flush_denormals = flush_denormals
        self._held = contextlib.ExitStack()
        self._held.enter_context(single_threaded_blas())
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._held:
            for _thread in self._threads:
                self._tasks.put(_Entry(_STOP, next(self._arrival), None))
            for thread in self._threads:
                thread.join()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(map(self.result, [self.start(function, item) for item in items]))

    def start(self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        """Tasks begin in the order in which they are started."""
        return self._submit(_NOW, function, item)

    def start_when_idle(self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        return self._submit(_WHEN_IDLE, function, item)

    def result(self, future: Future[Result]) -> Result:
        """Does other tasks meanwhile."""
        with contextlib.suppress(queue.Empty):
            while not future.done() and (task := self._tasks.get_nowait().task):
                self._run(task)
        return future.result()

    def wait_for(self, future: Future[Result]) -> Result:
        """For a task that must not be interrupted. `future` must have been started before it."""
        return future.result()

    def ahead(
        self, function: Callable[[Item], Result], items: Iterable[Item], depth: int
    ) -> Iterator[Result]:
        """Like `map`, but lazy, up to `depth` items ahead, and in the gaps between other work."""
        pending: list[Future[Result]] = []
        for item in items:
            pending.append(self.start_when_idle(function, item))
            if len(pending) > depth:
                yield self.result(pending.pop(0))
        while pending:
            yield self.result(pending.pop(0))

    def _submit(
        self, priority: int, function: Callable[[Item], Result], item: Item
    ) -> Future[Result]:
        future: Future[Result] = Future()
        self._tasks.put(_Entry(priority, next(self._arrival), _Task(future, function, item)))
        return future

    def _work(self) -> None:
        while task := self._tasks.get().task:
            self._run(task)

    def _run(self, task: _Task) -> None:
        try:
            task.future.set_result(self._call(task.function, task.item))
        except Exception as error:
            task.future.set_exception(error)

    def _call(self, function: Callable[[Item], Result], item: Item) -> Result:
        """The same arithmetic on every thread, and the caller's own left as it was."""
        before = self._flush_denormals(True)
        try:
            return function(item)
        finally:
            self._flush_denormals(before)
