"""What an earlier run has left under this --model_output."""

import itertools
import logging
from dataclasses import dataclass
from pathlib import Path

from ocrtrain.errors import FormatError, NewerFormatError
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.runtime.files import read_bytes, unused_name, write_bytes
from ocrtrain.training.files import RunFiles

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EarlierRun:
    # A checkpoint of ocrtrain's, which is resumed.
    checkpoint: Checkpoint | None = None
    # It was read from BASE_checkpoint, so that file is sound and may be kept as the previous one.
    is_latest: bool = False
    # A checkpoint of lstmtraining's, from whose weights a new run starts.
    stock_checkpoint: Path | None = None


def find_earlier_run(files: RunFiles, *, may_write: bool) -> EarlierRun:
    """A file that this run will replace without resuming it is copied first."""
    latest, previous = files.checkpoint, files.previous_checkpoint
    if latest.is_file() and identify(latest) == FileKind.LSTM:
        return EarlierRun(stock_checkpoint=_copy_of_stock(files) if may_write else latest)
    if latest.exists():
        try:
            return EarlierRun(read_checkpoint(latest), is_latest=True)
        except FormatError as damage:
            return EarlierRun(_fall_back(files, damage, may_write))
    # On a file system without hard links, a run can be killed after it has renamed the old
    # checkpoint and before it has put the new one in its place.
    if previous.exists():
        log.info("%s is absent, but not %s. Delete both to start afresh.", latest, previous)
        return EarlierRun(read_checkpoint(previous))
    return EarlierRun()


def _copy_of_stock(files: RunFiles) -> Path:
    data = read_bytes(files.checkpoint)
    names = (files.named(f"_checkpoint.stock{number or ''}") for number in itertools.count())
    copy = next(name for name in names if not name.exists() or read_bytes(name) == data)
    write_bytes(copy, data)
    log.info(
        "%s is from lstmtraining. Starting from its weights; a copy is in %s.",
        files.checkpoint,
        copy,
    )
    return copy


def _fall_back(files: RunFiles, damage: FormatError, may_write: bool) -> Checkpoint:
    refusal = FormatError(
        f"{damage} To start afresh, move it away or choose another --model_output."
    )
    if isinstance(damage, NewerFormatError) or not files.previous_checkpoint.exists():
        raise refusal from damage
    try:
        previous = read_checkpoint(files.previous_checkpoint)
    except FormatError:
        raise refusal from damage
    copy = unused_name(files.named("_checkpoint.damaged"))
    if may_write:
        write_bytes(copy, read_bytes(files.checkpoint))
    log.warning("%s It is kept as %s. Resuming from %s.", damage, copy, files.previous_checkpoint)
    return previous
