"""Keeps BASE.traineddata the best model so far, and the last few of those as checkpoints."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.errors import OcrtrainError
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from ocrtrain.formats.models import traineddata_bytes
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import read_bytes, write_bytes, writing_errors
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles
from ocrtrain.training.state import RunRecord

_MOST_KEPT = 3
_ENDING = re.compile(r"_[0-9.]+_[0-9]+_[0-9]+\.checkpoint")


class BestModels:
    def __init__(
        self, files: RunFiles, record: RunRecord, then: events.LoopListener, *, held_out: bool
    ) -> None:
        """Passes each event on to `then`, and after a `Scored` also an `Evaluated`."""
        self._files, self._record, self._then = files, record, then
        self._held_out = held_out
        self._owns_traineddata = _is_of_this_run(files)

    def __call__(self, event: events.LoopEvent) -> None:
        if isinstance(event, events.Ended) and (event.finished or event.chosen_at):
            self._write_traineddata(event.model)
        self._then(event)
        if isinstance(event, events.Scored):
            # If no model has beaten the start, the last one is kept for those who want it anyway.
            is_kept = event.is_best or (event.is_final and not self._record.kept)
            checkpoint = self._keep(event) if is_kept else None
            self._then(
                events.Evaluated(
                    lines=event.lines,
                    imperfect_lines=event.imperfect_lines,
                    cer=event.evaluation.cer,
                    wer=event.evaluation.wer,
                    bcer=event.evaluation.bcer,
                    bwer=event.evaluation.bwer,
                    best_checkpoint=str(checkpoint) if event.is_best else None,
                    held_out=self._held_out,
                )
            )

    def _keep(self, event: events.Scored) -> Path:
        ending = f"_{event.evaluation.cer:.3f}_{event.imperfect_lines}_{event.lines}.checkpoint"
        write_checkpoint(self._files.named(ending), Checkpoint(event.model))
        if event.is_best:
            self._write_traineddata(event.model)
        endings = [*(old for old in self._record.kept if old != ending), ending]
        self._record.kept = endings[-_MOST_KEPT:]
        # The names come from a checkpoint. The pattern keeps a damaged one from deleting others.
        for old in filter(_ENDING.fullmatch, endings[:-_MOST_KEPT]):
            if not self._files.is_input(path := self._files.named(old)):
                with writing_errors(path):
                    path.unlink(missing_ok=True)
        return self._files.named(ending)

    def _write_traineddata(self, model: Model) -> None:
        write_bytes(self._files.traineddata, traineddata_bytes(model), own=self._owns_traineddata)
        self._owns_traineddata = True


def _is_of_this_run(files: RunFiles) -> bool:
    """Whether one of the run's checkpoints holds the model that is in BASE.traineddata."""
    if not files.traineddata.is_file():
        return False
    present = read_bytes(files.traineddata)
    return any(traineddata_bytes(model) == present for model in _stored_models(files))


def _stored_models(files: RunFiles) -> Iterator[Model]:
    # A run that was killed may have written a best model after its last BASE_checkpoint.
    bests = (
        path
        for path in files.base.parent.iterdir()
        if _ENDING.fullmatch(path.name.removeprefix(files.base.name))
    )
    for path in (files.checkpoint, files.previous_checkpoint, *bests):
        with contextlib.suppress(OcrtrainError):
            yield read_checkpoint(path).model
