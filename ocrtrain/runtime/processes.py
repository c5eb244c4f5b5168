"""Spreads work that holds the GIL, as HarfBuzz does, over several processes."""

import itertools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

import numpy as np

from ocrtrain.errors import OcrtrainError
from ocrtrain.runtime.workers import Item, Result, Workers

# A process takes a second to start and 200 MB to run, so small jobs stay in this one.
_ITEMS_BEFORE_STARTING, _MOST_PROCESSES = 400, 8
_CHUNK = 32

# Set once in a helper process, which serves one job and then ends. The parent never sets it.
_function: Callable[[Any], Any]


def keep_freed_memory() -> None:
    """Until it sees a large block go, glibc returns memory that the next line faults in again."""
    np.empty(16 << 20, np.uint8)


def map_in_processes(
    function: Callable[[Item], Result], items: Iterable[Item], workers: Workers
) -> Iterator[Result]:
    """Lazy and in order, like `workers.ahead`. `function` is pickled once for each process."""
    count, rest = min(workers.count, _MOST_PROCESSES), iter(items)
    first = itertools.islice(rest, _ITEMS_BEFORE_STARTING if count > 1 else None)
    yield from workers.ahead(function, first, depth=_CHUNK)
    chunks = iter(lambda: list(itertools.islice(rest, _CHUNK)), [])
    if not (chunk := next(chunks, None)):
        return
    context = multiprocessing.get_context("spawn")  # A fork would copy our threads' locks.
    pending: deque[Future[list[Result]]] = deque()
    try:
        with ProcessPoolExecutor(count, context, _start, (function,)) as pool:
            for each in itertools.chain([chunk], chunks):
                pending.append(pool.submit(_run, each))
                if len(pending) > 2 * count:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
    except BrokenProcessPool as error:
        raise OcrtrainError(
            "A helper process died, perhaps for want of memory. Try --threads 1."
        ) from error


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent deals with Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    keep_freed_memory()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(chunk: list[Any]) -> list[Any]:
    with Workers(1) as workers:  # for the same arithmetic as in the parent
        return workers.map(_function, chunk)
