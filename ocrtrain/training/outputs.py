"""The files of a run: their names, who may write them, and how the last good one is found."""

import contextlib
import itertools
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import filelock

from ocrtrain.errors import FormatError, NewerFormatError, TrainingError, UsageError
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import save_model
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, read_bytes, same_file, write_bytes, writing_errors

_BEST_KEPT = 3
_BEST_ENDING = re.compile(r"_[0-9.]+_[0-9]+_[0-9]+\.checkpoint")

log = logging.getLogger(__name__)


class Outputs:
    def __init__(self, base: PathLike, writes: bool = True) -> None:
        """Among several ranks only one `writes`."""
        if str(base).endswith(("/", os.sep)) or Path(base).name in ("", ".."):
            raise UsageError(
                f"--model_output is the start of file names, such as {Path(base, 'mymodel')}."
            )
        self._base, self.writes = Path(base), writes
        self._inputs: list[Path] = []
        self.checkpoint = self._named("_checkpoint")
        self._previous = self._named("_checkpoint.previous")
        self.traineddata = self._named(".traineddata")
        self.metrics, self.report = self._named(".metrics.jsonl"), self._named(".report.html")
        self._checkpoint_is_good = False

    def _named(self, ending: str) -> Path:
        return self._base.with_name(self._base.name + ending)

    def spare(self, inputs: Iterable[PathLike]) -> None:
        """Take other names where a result would replace one of `inputs`."""
        self._inputs = [Path(path) for path in inputs]
        self.traineddata = self._free(".traineddata")
        self.metrics, self.report = self._free(".metrics.jsonl"), self._free(".report.html")

    def _is_input(self, path: Path) -> bool:
        return path.exists() and any(same_file(path, other) for other in self._inputs)

    def _free(self, ending: str) -> Path:
        names = (self._named("_trained" * times + ending) for times in itertools.count())
        path = next(name for name in names if not self._is_input(name))
        if path != self._named(ending):
            log.warning("%s is an input and stays as it is. Writing %s.", self._named(ending), path)
        return path

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock when the process ends, however it ends."""
        with contextlib.ExitStack() as stack:
            if self.writes:
                path = self._base.with_name(f".{self._base.name}.lock")
                with writing_errors(self.checkpoint):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    try:
                        stack.enter_context(filelock.FileLock(path, timeout=0))
                    except filelock.Timeout as error:
                        raise TrainingError(
                            f"{self._base}: another run is writing to this --model_output. "
                            "Wait for it, stop it, or choose another."
                        ) from error
            yield

    def stock_checkpoint(self) -> Path | None:
        """If Tesseract's trainer left BASE_checkpoint, a copy of it that will stay."""
        if not (self.checkpoint.is_file() and identify(self.checkpoint) == FileKind.LSTM):
            return None
        data = read_bytes(self.checkpoint)
        names = (self._named(f"_checkpoint.stock{n or ''}") for n in itertools.count())
        copy = next(name for name in names if not name.exists() or read_bytes(name) == data)
        if not self.writes:
            return self.checkpoint
        write_bytes(copy, data)
        log.info(
            "%s is from lstmtraining. Starting from its weights; a copy is in %s.",
            self.checkpoint,
            copy,
        )
        return copy

    def last_checkpoint(self) -> Checkpoint | None:
        try:
            if self.checkpoint.exists():
                checkpoint = read_checkpoint(self.checkpoint)
                self._checkpoint_is_good = True
                return checkpoint
        except FormatError as error:
            return self._fall_back(error)
        # Without hard links, a kill can fall between moving the old file out and the new one in.
        if self._previous.exists():
            log.info(
                "%s is absent, but not %s. Delete both to start afresh.",
                self.checkpoint,
                self._previous,
            )
            return read_checkpoint(self._previous)
        return None

    def _fall_back(self, damage: FormatError) -> Checkpoint:
        try:
            if isinstance(damage, NewerFormatError):
                raise damage
            previous = read_checkpoint(self._previous) if self._previous.exists() else None
        except FormatError:
            previous = None
        if previous is None:
            raise FormatError(
                f"{damage} To start afresh, move it away or choose another --model_output."
            ) from damage
        names = (self._named(f"_checkpoint.damaged{n or ''}") for n in itertools.count())
        aside = next(name for name in names if not name.exists())
        if self.writes:
            with writing_errors(aside):
                write_bytes(aside, read_bytes(self.checkpoint))
        log.warning("%s It is kept as %s. Resuming from %s.", damage, aside, self._previous)
        return previous

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        if self.writes:
            write_checkpoint(
                self.checkpoint, checkpoint, self._previous if self._checkpoint_is_good else None
            )
            self._checkpoint_is_good = True

    def write_best(self, model: Model, ending: str, kept: list[str]) -> Path:
        """Adds `ending` to `kept`, and removes the oldest of those."""
        if self.writes:
            write_checkpoint(self._named(ending), Checkpoint(model))
        self.write_model(model)
        kept[:] = [*(old for old in kept if old != ending), ending]
        while len(kept) > _BEST_KEPT:
            old = kept.pop(0)
            if self.writes and _BEST_ENDING.fullmatch(old) and not self._is_input(self._named(old)):
                with writing_errors(self._named(old)):
                    self._named(old).unlink(missing_ok=True)
        return self._named(ending)

    def write_model(self, model: Model) -> None:
        if self.writes:
            save_model(model, self.traineddata)

    def write_metrics(self, rows: Iterable[dict[str, Any]]) -> None:
        if self.writes:
            write_bytes(
                self.metrics, "".join(f"{json.dumps(row)}\n" for row in rows).encode(), own=True
            )
