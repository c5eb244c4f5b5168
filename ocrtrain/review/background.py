"""Runs one long job at a time in a thread, and keeps its progress for the page to show."""

import logging
import threading
from collections.abc import Callable

from ocrtrain.errors import OcrtrainError
from ocrtrain.review.messages import JobData, Phase
from ocrtrain.runtime.progress import Stage

log = logging.getLogger(__name__)


class BackgroundJob:
    def __init__(self, name: str) -> None:
        """`name` starts the message for an unforeseen failure, as in "Training failed"."""
        self._name = name
        # It is replaced as a whole, so any thread may read it.
        self.progress: JobData = {"phase": "idle", "stage": None, "summary": []}
        self.stop_signal = threading.Event()
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self, work: Callable[[], list[str]]) -> None:
        """`work` returns the sentences that sum up its result, or none if it was stopped."""
        with self._lock:
            if self.progress["phase"] not in ("running", "stopping"):
                self.stop_signal.clear()
                self.progress = {"phase": "running", "stage": None, "summary": []}
                self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._lock:
            if self.progress["phase"] == "running":
                self.stop_signal.set()
                self.progress = {**self.progress, "phase": "stopping"}

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join()

    def show_stage(self, stage: Stage) -> None:
        with self._lock:
            self.progress = {**self.progress, "stage": stage}

    def _run(self, work: Callable[[], list[str]]) -> None:
        phase: Phase
        try:
            summary = work()
            phase = "finished" if summary else "stopped"
        except OcrtrainError as error:
            phase, summary = "failed", [str(error)]
        except Exception as error:  # Otherwise the page would show it as running for ever.
            log.exception("%s failed.", self._name)
            phase, summary = "failed", [f"{self._name} failed: {error!r}. Run `ocrtrain doctor`."]
        with self._lock:
            self.progress = {"phase": phase, "stage": None, "summary": summary}


def threads_to_spare() -> int:
    """One core is left for the browser."""
    from ocrtrain.runtime.workers import usable_cpus

    return max(1, usable_cpus() - 1)
