"""Runs `adapt`'s training in the background, and keeps its progress for the page to show."""

import logging
from pathlib import Path

from ocrtrain.adapting.events import RoundDone
from ocrtrain.book.index import Index
from ocrtrain.errors import OcrtrainError, UsageError
from ocrtrain.review.background import BackgroundJob, threads_to_spare
from ocrtrain.review.messages import TrainingData
from ocrtrain.review.reader import ModelReader
from ocrtrain.review.results import (
    StoredResult,
    digest_of,
    keeping_a_copy,
    load_result,
    save_result,
)
from ocrtrain.runtime.files import read_start, same_file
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
        self.base = whole.parent / whole.name.removesuffix(_FOLDER_SUFFIX)
        self._checkpoint = Path(f"{self.base}.adapt_checkpoint")
        self._result_file = Index(folder).root / "training.json"
        self.output = Path(f"{self.base}{SUFFIX}")
        self._start = [find_model(model)] if model else _recorded_start(folder)
        if not self._start and self.output.exists():
            self._start = [self.output]
        self.job = BackgroundJob("Training")
        self._rounds: list[RoundDone] = []
        if earlier := load_result(self._result_file, self.base.parent):
            self.output, self._rounds = self.base.parent / earlier.model, earlier.rounds
            self.job.progress["summary"] = earlier.summary
        # The model that marks doubts and reads the book. A book in several scripts has several
        # until it is adapted.
        is_trained = self.output.exists() and (self._checkpoint.exists() or not model)
        self.best = [self.output] if is_trained else self._start
        self.reader = ModelReader(self.best[0]) if self.best else None

    def data(self) -> TrainingData:
        return {**self.job.progress, "rounds": self._rounds}

    def start(self) -> None:
        if not self._start:
            raise UsageError("Training needs a model to start from. Start review with --model.")
        self.job.start(self._train)

    def _train(self) -> list[str]:
        from ocrtrain.adapting.run import adapt_folder
        from ocrtrain.training.files import RunFiles

        start = [origin for model in self._start for origin in self._origin_of(model)]
        # The page trains without the seed and the extra lines that `adapt` may have been given, so
        # its model can be worse. It replaces only its own earlier models without a copy.
        target = RunFiles.at(self.base).sparing(start).traineddata
        earlier, before = load_result(self._result_file, target.parent), digest_of(target)
        is_own = bool(earlier and earlier.made_here and earlier.digest == before)
        with keeping_a_copy(None if is_own else target) as copies:
            result = adapt_folder(
                self._folder,
                start,
                self.base,
                threads=threads_to_spare(),
                on_event=self._listen,
                stop=self.job.stop_signal,
            )
        if not result.finished:
            return []
        self.output, self.reader = result.traineddata, ModelReader(result.traineddata)
        self.best = [self.output]
        summary = result.summary(next_steps=False)
        summary += [f"The earlier model is kept as {copy}." for copy in copies]
        after = digest_of(self.output)
        stored = StoredResult(
            model=self.output.name,
            digest=after,
            made_here=is_own or after != before,
            rounds=self._rounds,
            summary=summary,
        )
        save_result(self._result_file, stored)
        return summary

    def _origin_of(self, model: Path) -> list[Path]:
        """For the adapted model, the one that `adapt` started from. Any other model is its own.

        The adapted model has learnt lines that the next training may hold back to measure by.
        """
        from ocrtrain.adapting.state import load_state

        stored = same_file(model, Path(f"{self.base}{SUFFIX}")) and load_state(self._checkpoint)
        return list(map(find_model, stored[1].start)) if stored and stored[1].start else [model]

    def _listen(self, event: object) -> None:
        if isinstance(event, Stage):
            self.job.show_stage(event)
        elif isinstance(event, RoundDone):
            self._rounds = [*self._rounds, event]


def _recorded_start(folder: Path) -> list[Path]:
    """The models that `draft` or `adapt` began with. It is empty if they cannot be had."""
    try:
        inputs = Index(folder).inputs()
        models = list(map(find_model, inputs.start_models if inputs else ()))
        for model in models:
            read_start(model)
    except OcrtrainError as error:
        log.warning("The folder's start model is not used. %s", error)
        return []
    return models
