"""Runs `adapt`'s training in the background, and keeps its progress for the page to show."""

import logging
import threading
from pathlib import Path

from ocrtrain.adapting.events import RoundDone
from ocrtrain.book.index import Index
from ocrtrain.errors import OcrtrainError, UsageError
from ocrtrain.review.messages import Phase, TrainingData
from ocrtrain.review.reader import ModelReader
from ocrtrain.review.results import (
    StoredResult,
    digest_of,
    keeping_a_copy,
    load_result,
    save_result,
)
from ocrtrain.runtime.files import same_file
from ocrtrain.runtime.progress import Stage
from ocrtrain.tesseract.installed import SUFFIX, find_model

_FOLDER_SUFFIX = ".lines"

log = logging.getLogger(__name__)


class PageTraining:
    """Training on the folder BASE.lines, or BASE, writes the model BASE.traineddata beside it."""

    def __init__(self, folder: Path, model: Path | None) -> None:
        # What the user gave as --model.
        self.given_model = model
        self._folder, whole = folder, folder.resolve()
        self._base = whole.parent / whole.name.removesuffix(_FOLDER_SUFFIX)
        self._checkpoint = Path(f"{self._base}.adapt_checkpoint")
        self._result_file = Index(folder).root / "training.json"
        self.output = Path(f"{self._base}{SUFFIX}")
        self._start = find_model(model) if model else self.output if self.output.exists() else None
        self.reader = ModelReader(self._start) if self._start else None
        self.progress: TrainingData = {"phase": "idle", "stage": None, "rounds": [], "summary": []}
        if earlier := load_result(self._result_file, self._base.parent):
            self.output = self._base.parent / earlier.model
            self.progress |= {"rounds": earlier.rounds, "summary": earlier.summary}
        # The drafts were read by the adapted model, so that model should also mark their doubts.
        if self._checkpoint.exists() and self.output.exists() and self.output != self._start:
            self.reader = ModelReader(self.output)
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        if not self._start:
            raise UsageError("Training needs a model to start from. Start review with --model.")
        with self._lock:
            if self.progress["phase"] not in ("running", "stopping"):
                self._stop.clear()
                self.progress = {**self.progress, "phase": "running", "summary": []}
                self._thread = threading.Thread(target=self._run, args=[self._start], daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._lock:
            if self.progress["phase"] == "running":
                self._stop.set()
                self.progress = {**self.progress, "phase": "stopping"}

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join()

    def _run(self, start: Path) -> None:
        phase: Phase
        try:
            summary = self._train(self._origin_of(start))
            phase = "finished" if summary else "stopped"
        except OcrtrainError as error:
            phase, summary = "failed", [str(error)]
        except Exception as error:  # Otherwise the page would show "Training…" for ever.
            log.exception("Training failed.")
            phase, summary = "failed", [f"Training failed: {error!r}. Run `ocrtrain doctor`."]
        with self._lock:
            self.progress = {**self.progress, "phase": phase, "stage": None, "summary": summary}

    def _train(self, start: list[Path]) -> list[str]:
        """Returns the sentences that sum up the result, or none if it was stopped."""
        from ocrtrain.adapting.run import adapt_folder
        from ocrtrain.runtime.workers import usable_cpus
        from ocrtrain.training.files import RunFiles

        # The page trains without the seed and the extra lines that `adapt` may have been given, so
        # its model can be worse. It replaces only its own earlier models without a copy.
        target = RunFiles.at(self._base).sparing(start).traineddata
        earlier, before = load_result(self._result_file, target.parent), digest_of(target)
        is_own = bool(earlier and earlier.made_here and earlier.digest == before)
        with keeping_a_copy(None if is_own else target) as copies:
            result = adapt_folder(
                self._folder,
                start,
                self._base,
                threads=max(1, usable_cpus() - 1),  # One core is left for the browser.
                on_event=self._listen,
                stop=self._stop,
            )
        if not result.finished:
            return []
        self.output, self.reader = result.traineddata, ModelReader(result.traineddata)
        summary = result.summary(next_steps=False)
        summary += [f"The earlier model is kept as {copy}." for copy in copies]
        after = digest_of(self.output)
        stored = StoredResult(
            model=self.output.name,
            digest=after,
            made_here=is_own or after != before,
            rounds=self.progress["rounds"],
            summary=summary,
        )
        save_result(self._result_file, stored)
        return summary

    def _origin_of(self, model: Path) -> list[Path]:
        """For the adapted model, the one that `adapt` started from. Any other model is its own.

        The adapted model has learnt lines that the next training may hold back to measure by.
        """
        from ocrtrain.adapting.state import load_state

        stored = same_file(model, Path(f"{self._base}{SUFFIX}")) and load_state(self._checkpoint)
        return list(map(find_model, stored[1].start)) if stored and stored[1].start else [model]

    def _listen(self, event: object) -> None:
        with self._lock:
            if isinstance(event, Stage):
                self.progress = {**self.progress, "stage": event}
            elif isinstance(event, RoundDone):
                self.progress = {**self.progress, "rounds": [*self.progress["rounds"], event]}
