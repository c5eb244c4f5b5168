"""Shows a run: a bar on a terminal, Tesseract's `At iteration` lines in a log."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from tqdm import tqdm

from ocrtrain.training import events


class Display:
    def __init__(self, every_line: bool = False, as_stock: bool = False) -> None:
        """With `as_stock`, evaluations are appended to a progress line, as tesstrain expects."""
        self._every_line, self._as_stock = every_line, as_stock
        self._bar: Any = None
        self._progress = self._measure = ""
        # The time and line at which the first update ended. The pace is measured from there, so
        # that compiling does not count.
        self._first: tuple[float, int] | None = None
        self._time_left = ""

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self._measure = event.measure
                if sys.stderr.isatty() and not self._as_stock:
                    self._bar = tqdm(
                        total=event.limit, initial=event.lines, unit=" lines", smoothing=0.02
                    )
            case events.Trained():
                self._trained(event)
            case events.Progress() if self._bar is None:
                self._progress = (
                    f"At iteration {event.imperfect_lines}/{event.lines}/{event.lines}, "
                    f"mean rms={event.rms:.3f}%, delta={event.delta:.3f}%, "
                    f"BCER train={event.bcer:.3f}%, BWER train={event.bwer:.3f}%, "
                    "skip ratio=0.000%,"
                )
                self._say(self._progress)
            case events.Evaluated():
                self._evaluated(event)

    def _trained(self, event: events.Trained) -> None:
        self._first = self._first or (time.monotonic(), event.lines)
        since, first_lines = self._first
        if first_lines < event.lines < event.earliest_end:
            pace = (time.monotonic() - since) / (event.lines - first_lines)
            left = tqdm.format_interval(pace * (event.earliest_end - event.lines))
            self._time_left = f"Time left: {'about' if event.limit else 'at least'} {left}"
        else:
            self._time_left = ""
        if self._bar is not None:
            self._bar.total = event.earliest_end
            self._bar.update(event.lines - self._bar.n)
        if self._every_line:
            for number, (source, truth, reading) in enumerate(
                event.examples, event.lines - len(event.examples)
            ):
                self._say(f"Iteration {number}: GROUND  TRUTH : {truth}")
                self._say(f"Iteration {number}: BEST OCR TEXT : {reading()}\nFile {source}")

    def _evaluated(self, event: events.Evaluated) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(f"{self._measure} {event.cer:.2f} %")
            return
        rates = f"BCER eval={event.bcer:.3f}, BWER eval={event.bwer:.3f}"
        saved = f" wrote best model:{event.best_checkpoint}" if event.best_checkpoint else ""
        if not event.held_out:
            self._say(f"At line {event.lines}, the {self._measure} is {event.cer:.3f}%{saved}")
        elif self._as_stock:
            glued = f"CER = {event.cer:.3f}At iteration {event.imperfect_lines}, stage 0"
            self._say(f"{self._progress} {glued}, {rates}{saved}")
        else:
            self._say(
                f"Evaluation at line {event.lines}: CER={event.cer:.3f}%, WER={event.wer:.3f}%, "
                f"{rates}{saved}"
            )
        if self._time_left and not self._as_stock:
            self._say(self._time_left)

    def _say(self, text: str) -> None:
        tqdm.write(text, sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class Interruption:
    """Turns Ctrl-C and SIGTERM into a request to stop, once there is training to save."""

    def __init__(self, *, is_saving: bool) -> None:
        self.stop = threading.Event()
        self._is_saving = is_saving

    def on_event(self, event: events.Event) -> None:
        self._is_saving |= isinstance(event, events.Started)

    def _handle(self, number: int, _: object) -> None:
        if not self._is_saving or (self.stop.is_set() and number == signal.SIGINT):
            raise KeyboardInterrupt
        self.stop.set()

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        before = {
            number: signal.signal(number, self._handle)
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
