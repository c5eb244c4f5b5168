"""Runs `adapt`'s training beside the page, and remembers how it is going."""

import dataclasses
import logging
import threading
from pathlib import Path
from typing import Any

from ocrtrain.adapting.events import RoundDone, Stage
from ocrtrain.errors import OcrtrainError, UsageError
from ocrtrain.pages.installed import SUFFIX, find_model
from ocrtrain.review.reader import Reader
from ocrtrain.runtime.files import same_file

_FOLDER_SUFFIX = ".lines"

log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Progress:
    # "idle", "running", "stopping", "stopped", "finished" or "failed"
    phase: str = "idle"
    stage: Stage | None = None
    # Of every run since the server started.
    rounds: tuple[RoundDone, ...] = ()
    summary: tuple[str, ...] = ()


class Training:
    """The folder BASE.lines, or BASE, belongs to the model BASE.traineddata."""

    def __init__(self, folder: Path, model: Path | None) -> None:
        self._folder, whole = folder, folder.resolve()
        self._base = whole.parent / whole.name.removesuffix(_FOLDER_SUFFIX)
        self.output = Path(f"{self._base}{SUFFIX}")
        self._checkpoint = Path(f"{self._base}.adapt_checkpoint")
        self._start = find_model(model) if model else self.output if self.output.exists() else None
        self.reader = Reader(self._start) if self._start else None
        # The drafts come from the newest model, and so should the doubts about them.
        if model and self._checkpoint.exists() and self.output.exists():
            self.reader = Reader(self.output)
        self.progress = Progress()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        if not self._start:
            raise UsageError("Training needs a model to start from. Start review with --model.")
        with self._lock:
            if self.progress.phase not in ("running", "stopping"):
                self._stop.clear()
                self.progress = Progress("running", rounds=self.progress.rounds)
                self._thread = threading.Thread(target=self._run, args=[self._start], daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._lock:
            if self.progress.phase == "running":
                self._stop.set()
                self.progress = dataclasses.replace(self.progress, phase="stopping")

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join()

    def _run(self, start: Path) -> None:
        try:
            from ocrtrain.adapting.run import adapt_folder
            from ocrtrain.runtime.workers import usable_cpus

            result = adapt_folder(
                self._folder,
                self._origin_of(start),
                self._base,
                threads=max(1, usable_cpus() - 1),  # One is left for the person who types.
                on_event=self._listen,
                stop=self._stop,
            )
            phase, summary = "stopped", []
            if result.finished:
                self.output, self.reader = result.traineddata, Reader(result.traineddata)
                phase, summary = "finished", result.summary(next_steps=False)
        except OcrtrainError as error:
            phase, summary = "failed", [str(error)]
        except Exception as error:  # The page must not wait for ever.
            log.exception("Training failed.")
            phase, summary = "failed", [f"Training failed: {error!r}. Run `ocrtrain doctor`."]
        self._change(phase=phase, stage=None, summary=tuple(summary))

    def _origin_of(self, model: Path) -> Path:
        """An adapted model has learnt lines that may be held back, so its own start is taken."""
        from ocrtrain.adapting.state import load_standing

        stored = same_file(model, Path(f"{self._base}{SUFFIX}")) and load_standing(self._checkpoint)
        return Path(stored[1].start) if stored and stored[1].start else model

    def _listen(self, event: object) -> None:
        if isinstance(event, Stage):
            self._change(stage=event)
        elif isinstance(event, RoundDone):
            self._change(rounds=(*self.progress.rounds, event))

    def _change(self, **changes: Any) -> None:
        with self._lock:
            self.progress = dataclasses.replace(self.progress, **changes)
