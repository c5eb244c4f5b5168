"""What a training from the page leaves behind: its figures, and a copy of the model it replaced."""

import contextlib
import dataclasses
import glob
import hashlib
import json
import logging
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ocrtrain.adapting.events import RoundDone
from ocrtrain.runtime.files import read_bytes, unused_name, write_bytes, writing_errors

log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class StoredResult:
    """Kept in .index/training.json, so that the page can show it after a restart."""

    # The model's file name, and the SHA-256 of its bytes.
    model: str
    digest: str
    # False if the training had nothing new to learn, and the model is still the one from `adapt`.
    made_here: bool
    rounds: list[RoundDone]
    summary: list[str]


def digest_of(path: Path) -> str:
    """Empty if there is no such file."""
    return hashlib.sha256(read_bytes(path)).hexdigest() if path.is_file() else ""


def save_result(path: Path, result: StoredResult) -> None:
    write_bytes(path, json.dumps(dataclasses.asdict(result)).encode(), own=True)


def load_result(path: Path, models: Path) -> StoredResult | None:
    """None if there is no result, or if its model in the folder `models` has changed since."""
    if not path.exists():
        return None
    try:
        result = msgspec.convert(json.loads(read_bytes(path)), StoredResult)
    except (RecursionError, ValueError, msgspec.ValidationError) as error:
        log.warning("%s: it is damaged (%s), so the last training is not shown.", path, error)
        return None
    model = next((file for file in models.glob("*.traineddata") if file.name == result.model), None)
    return result if model and digest_of(model) == result.digest else None


@contextlib.contextmanager
def keeping_a_copy(model: Path | None) -> Iterator[list[Path]]:
    """If the block replaces `model`, the old bytes stay in MODEL.bak, or MODEL.bak1 and so on.

    The list that it gives holds that file's path once the block has ended. The copy is made
    beforehand, so that a kill cannot lose the model, and is removed if it was not needed.
    """
    kept: list[Path] = []
    if not (model and (old := digest_of(model))):
        yield kept
        return
    own_copy = unused_name(model.with_name(f"{model.name}.bak"))
    write_bytes(own_copy, read_bytes(model))
    try:
        yield kept
    finally:
        if digest_of(model) != old:
            backups = sorted(model.parent.glob(f"{glob.escape(model.name)}.bak*"))
            others = (file for file in backups if file != own_copy and digest_of(file) == old)
            kept.append(next(others, own_copy))
        if own_copy not in kept:
            with writing_errors(own_copy):
                own_copy.unlink(missing_ok=True)
