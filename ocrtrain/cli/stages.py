"""Shows the stages of a long job: a bar for each on a terminal, a row now and then in a log."""

import sys
import time
from collections.abc import Callable
from typing import Any, Self

from tqdm import tqdm

from ocrtrain.runtime.progress import Stage

_SECONDS_BETWEEN_ROWS = 15
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {n:,}/{total:,} {unit}, {elapsed}, {remaining} left"


class StageDisplay:
    """A listener that passes over every event but `Stage`."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._bar: Any = None
        self._first: Stage | None = None
        self._last: Stage | None = None
        self._started_at = self._shown_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()

    def __call__(self, event: object) -> None:
        if not isinstance(event, Stage) or event == self._last:
            return
        last, self._last = self._last, event
        if last is None or event.name != last.name or event.done < last.done:
            self._start(event)
        elif self._bar is not None:
            self._bar.total = event.total
            self._bar.update(event.done - self._bar.n)
        elif event.done >= event.total or self._clock() - self._shown_at >= _SECONDS_BETWEEN_ROWS:
            self._write_row(event)
        if event.done >= event.total:
            self._close_bar()

    def on_page_cut(self, done: int, total: int) -> None:
        self(Stage("Cutting lines", done, total, "pages"))

    def _start(self, stage: Stage) -> None:
        self._close_bar()
        self._first, self._started_at = stage, self._clock()
        if sys.stderr.isatty() and stage.total:
            self._bar = tqdm(
                desc=stage.name,
                total=stage.total,
                initial=stage.done,
                unit=stage.unit,
                bar_format=_BAR,
                smoothing=0.1,
            )
        else:
            self._write_row(stage)

    def _write_row(self, stage: Stage) -> None:
        self._shown_at = self._clock()
        row = f"{stage.name}: {stage.done:,} of {stage.total:,} {stage.unit}"
        seconds = self._shown_at - self._started_at
        if self._first and (done := stage.done - self._first.done) > 0:
            if stage.done < stage.total:
                row += f", {tqdm.format_interval(seconds / done * (stage.total - stage.done))} left"
            else:
                row += f" in {tqdm.format_interval(seconds)}"
        tqdm.write(row, sys.stderr)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
