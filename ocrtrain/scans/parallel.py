"""Works on several pages at once. A page that fails does not stop the others."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ocrtrain.errors import OcrtrainError
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef

Result = TypeVar("Result")


def side_by_side(
    work: Callable[[PageRef], Result],
    pages: Iterable[PageRef],
    threads: int | None = None,
    stop: threading.Event | None = None,
) -> Generator[tuple[PageRef, Result | OcrtrainError], None, None]:
    """Each page in order, with its result or its error. It ends early once `stop` is set."""

    def attempt(page: PageRef) -> tuple[PageRef, Result | OcrtrainError]:
        try:
            return page, work(page)
        except OcrtrainError as error:
            # A copy, since the traceback would keep the page's pixels alive.
            return page, type(error)(*error.args)

    count, waiting = Workers(threads).count, deque(pages)
    started: deque[Future[tuple[PageRef, Result | OcrtrainError]]] = deque()
    pool = ThreadPoolExecutor(count)
    try:
        while waiting or started:
            while waiting and len(started) < 4 * count:
                started.append(pool.submit(attempt, waiting.popleft()))
            outcome = started.popleft().result()
            # Ctrl-C reaches tesseract too, and that is no fault of the page.
            if stop and stop.is_set():
                return
            yield outcome
    finally:
        pool.shutdown(cancel_futures=True)
