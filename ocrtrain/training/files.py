"""The names of a run's files, and the lock that keeps two runs from writing them at once."""

import contextlib
import functools
import itertools
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import filelock

from ocrtrain.errors import TrainingError, UsageError
from ocrtrain.runtime.files import PathLike, same_file, writing_errors

_MODEL = ".traineddata"
# What a run of `train` or `adapt` leaves behind to go on from.
_RESUMED_FROM = ("_checkpoint", ".adapt_checkpoint", ".lines")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunFiles:
    base: Path
    # The files that the run reads. A result that would replace one gets another name.
    inputs: tuple[Path, ...] = ()

    @staticmethod
    def at(base: PathLike) -> "RunFiles":
        """`base` may also be the model's whole file name, as in out/book.traineddata."""
        given = RunFiles(Path(base))
        if str(base).endswith(("/", os.sep)) or given._stem in ("", ".", ".."):
            raise UsageError(
                f"--model_output is the start of file names, such as {Path(base, 'mymodel')}."
            )
        # Work that is stored under the whole name, as in book.traineddata.lines, stays in use.
        if any(os.path.exists(given.named(ending)) for ending in _RESUMED_FROM):  # noqa: PTH110
            return given
        return RunFiles(given.base.with_name(given._stem))

    @property
    def _stem(self) -> str:
        name = self.base.name
        return name[: -len(_MODEL)] if name.lower().endswith(_MODEL) else name

    def named(self, ending: str) -> Path:
        start = self._stem if ending.endswith(_MODEL) else self.base.name
        return self.base.with_name(start + ending)

    @property
    def checkpoint(self) -> Path:
        return self.named("_checkpoint")

    @property
    def previous_checkpoint(self) -> Path:
        return self.named("_checkpoint.previous")

    @functools.cached_property
    def traineddata(self) -> Path:
        return self._beside_inputs(_MODEL)

    @functools.cached_property
    def metrics(self) -> Path:
        return self._beside_inputs(".metrics.jsonl")

    @functools.cached_property
    def report(self) -> Path:
        return self._beside_inputs(".report.html")

    @functools.cached_property
    def left_out(self) -> Path:
        return self._beside_inputs(".left_out.txt")

    def sparing(self, inputs: Iterable[Path]) -> "RunFiles":
        return replace(self, inputs=tuple(inputs))

    def is_input(self, path: Path) -> bool:
        return path.exists() and any(same_file(path, other) for other in self.inputs)

    def _beside_inputs(self, ending: str) -> Path:
        names = (self.named("_trained" * times + ending) for times in itertools.count())
        path = next(name for name in names if not self.is_input(name))
        if path != self.named(ending):
            log.warning("%s is an input and stays as it is. Writing %s.", self.named(ending), path)
        return path

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock when the process ends, however it ends."""
        path = self.base.with_name(f".{self.base.name}.lock")
        with writing_errors(self.checkpoint):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                lock = filelock.FileLock(path, timeout=0).acquire()
            except filelock.Timeout as error:
                raise TrainingError(
                    f"{self.base}: another run is writing to this --model_output. "
                    "Wait for it, stop it, or choose another."
                ) from error
        with lock:
            yield
