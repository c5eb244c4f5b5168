"""Keeps BASE.traineddata the best model so far, and the last few of those as checkpoints."""

import re
from pathlib import Path

from ocrtrain.formats.checkpoint import Checkpoint, write_checkpoint
from ocrtrain.formats.models import save_model
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import writing_errors
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles
from ocrtrain.training.state import Record

_MOST_KEPT = 3
_ENDING = re.compile(r"_[0-9.]+_[0-9]+_[0-9]+\.checkpoint")


class BestModels:
    def __init__(self, files: RunFiles, record: Record, then: events.LoopListener) -> None:
        """`then` hears every event, and after each `Scored` an `Evaluated` that names the file."""
        self._files, self._record, self._then = files, record, then

    def __call__(self, event: events.LoopEvent) -> None:
        if isinstance(event, events.Ended) and event.best:
            self._write_traineddata(event.model)
        self._then(event)
        if isinstance(event, events.Scored):
            self._then(
                events.Evaluated(
                    lines=event.lines,
                    imperfect_lines=event.imperfect_lines,
                    cer=event.evaluation.cer,
                    wer=event.evaluation.wer,
                    bcer=event.evaluation.bcer,
                    bwer=event.evaluation.bwer,
                    best_checkpoint=str(self._keep(event)) if event.is_best else None,
                )
            )

    def _keep(self, event: events.Scored) -> Path:
        ending = f"_{event.evaluation.cer:.3f}_{event.imperfect_lines}_{event.lines}.checkpoint"
        write_checkpoint(self._files.named(ending), Checkpoint(event.model))
        self._write_traineddata(event.model)
        endings = [*(old for old in self._record.kept if old != ending), ending]
        self._record.kept = endings[-_MOST_KEPT:]
        # These come from a checkpoint, which must not be able to name any file for removal.
        for old in filter(_ENDING.fullmatch, endings[:-_MOST_KEPT]):
            if not self._files.is_input(path := self._files.named(old)):
                with writing_errors(path):
                    path.unlink(missing_ok=True)
        return self._files.named(ending)

    def _write_traineddata(self, model: Model) -> None:
        save_model(model, self._files.traineddata)
