"""One pool of threads for all parallel work. Kernels release the GIL, so threads suffice."""

import contextlib
import functools
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, Self, TypeVar

from ocrtrain.compiled.availability import compiled_or
from ocrtrain.errors import UsageError
from ocrtrain.runtime.blas import single_threaded_blas
from ocrtrain.runtime.cpus import usable_cpus as usable_cpus

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024
_NOW, _WHEN_IDLE = range(2)
# In a larger pool the caller's share of the work is small, and all others wait when it is late.
CALLER_FILLS_GAPS_UP_TO = 4


class Task(Generic[Result]):
    """A future with a tenth of the Python, which all threads would have to queue for."""

    value: Result

    def __init__(self, call: Callable[[], Result], priority: int) -> None:
        self.call, self.priority = call, priority
        self.error: Exception | None = None
        self.is_done = False
        self.unfinished = threading.Lock()
        self.unfinished.acquire()


class Workers:
    """A pool in which the calling thread works too, whenever it would otherwise wait.

    The others sleep when idle, so that a busy machine slows them only in proportion.
    """

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise UsageError(f"--threads must be from 1 to {MAX_THREADS}, not {threads}.")
        self.count = threads or usable_cpus()
        self._queues: tuple[deque[Task[Any]], ...] = deque(), deque()  # by priority
        # One for each task, which the caller may have taken by the time that a thread wakes.
        self._calls_to_work: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._unannounced, self._is_closed = 0, False
        self._threads = [
            threading.Thread(target=self._work, daemon=True) for _ in range(self.count - 1)
        ]

    def __enter__(self) -> Self:
        self._flush_denormals: Callable[[bool], bool] = compiled_or(
            "ocrtrain.compiled.simd:flush_denormals", lambda _: False
        )
        self._held = contextlib.ExitStack()
        self._held.enter_context(single_threaded_blas())
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._held:
            self._is_closed = True
            for _thread in self._threads:
                self._calls_to_work.put(None)
            for thread in self._threads:
                thread.join()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        tasks = [self.start(function, item) for item in items]
        self._announce()
        return list(map(self.result, tasks))

    def start(self, function: Callable[[Item], Result], item: Item) -> Task[Result]:
        """Tasks begin in the order in which they are started."""
        return self._submit(_NOW, function, item)

    def start_when_idle(self, function: Callable[[Item], Result], item: Item) -> Task[Result]:
        """It wakes no thread before the next `map`, or before such a task's result is asked for.

        Until then the caller has Python to run, and would have to queue for the GIL behind it.
        """
        return self._submit(_WHEN_IDLE, function, item)

    def result(self, task: Task[Result]) -> Result:
        """Does other tasks meanwhile."""
        if task.priority == _WHEN_IDLE:
            self._announce()
        least_urgent = _WHEN_IDLE if self.count <= CALLER_FILLS_GAPS_UP_TO else task.priority
        while not task.is_done and (other := self._take(least_urgent)):
            # The same arithmetic on every thread, and the caller's own left as it was.
            before = self._flush_denormals(True)
            try:
                self._run(other)
            finally:
                self._flush_denormals(before)
        return self.wait_for(task)

    def wait_for(self, task: Task[Result]) -> Result:
        """For a task that must not be interrupted. `task` must have been started before it."""
        if not task.is_done:
            with task.unfinished:
                pass
        if task.error:
            raise task.error
        return task.value

    def ahead(
        self, function: Callable[[Item], Result], items: Iterable[Item], depth: int
    ) -> Iterator[Result]:
        """Like `map`, but lazy, up to `depth` items ahead, and in the gaps between other work."""
        pending: list[Task[Result]] = []
        for item in items:
            pending.append(self.start_when_idle(function, item))
            if len(pending) > depth:
                yield self.result(pending.pop(0))
        while pending:
            yield self.result(pending.pop(0))

    def _submit(
        self, priority: int, function: Callable[[Item], Result], item: Item
    ) -> Task[Result]:
        task = Task(functools.partial(function, item), priority)
        self._queues[priority].append(task)
        if priority == _WHEN_IDLE:
            self._unannounced += 1
        elif self._threads:
            self._calls_to_work.put(None)
        return task

    def _announce(self) -> None:
        count, self._unannounced = self._unannounced, 0
        for _ in range(count if self._threads else 0):
            self._calls_to_work.put(None)

    def _take(self, least_urgent: int) -> Task[Any] | None:
        for tasks in self._queues[: least_urgent + 1]:
            try:
                return tasks.popleft()
            except IndexError:
                continue
        return None

    def _work(self) -> None:
        self._flush_denormals(True)
        while True:
            self._calls_to_work.get()
            if self._is_closed:
                return
            if task := self._take(_WHEN_IDLE):
                self._run(task)

    def _run(self, task: Task[Any]) -> None:
        try:
            task.value = task.call()
        except Exception as error:
            task.error = error
        finally:  # After Ctrl-C too, since another thread may be waiting for this task.
            del task.call  # Frees what it holds.
            task.is_done = True
            task.unfinished.release()


@contextlib.contextmanager
def meanwhile(call: Callable[[], object]) -> Iterator[None]:
    """Runs `call`, which mostly waits for the disk, on a thread of its own.

    The block ends only when `call` has, even after Ctrl-C, so that nothing is left half written.
    """
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(call)
        yield
        running.result()
