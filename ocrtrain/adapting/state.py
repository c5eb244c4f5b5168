"""Where an adaptation stands after a round. It is stored as a checkpoint, with its model."""

import dataclasses
import enum
import hashlib
import logging
from dataclasses import dataclass, field
from pathlib import Path

from ocrtrain.adapting.yardstick import Yardstick
from ocrtrain.errors import FormatError, NewerFormatError
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import read_bytes, unused_name, write_bytes

log = logging.getLogger(__name__)


class Verdict(enum.StrEnum):
    LEARNING = "learning"
    LEARNT = "learnt"
    # For these, the start model is handed back.
    TOO_POOR = "too poor"
    WORSE = "worse"


@dataclass(frozen=True)
class Standing:
    """A field that a later release adds needs a default."""

    # Of all that the result depends on. If that changes, the rounds start again.
    fingerprint: str
    verdict: Verdict = Verdict.LEARNING
    rounds: int = 0
    yardstick: Yardstick | None = None
    # Of the yardstick's lines, by the last model that had not been trained on them.
    after: dict[str, str] = field(default_factory=dict)
    # The last round has learnt those lines too.
    learnt_held_back: bool = False
    guessed_lines: int = 0
    # For the model's config. None until they have been tried.
    settings: dict[str, str] | None = None
    # Digests of the files that were written as BASE.traineddata, and may be replaced.
    written: list[str] = field(default_factory=list)
    # The start model's absolute path, from which `review` trains again.
    start: str = ""

    def has_written(self, path: Path) -> bool:
        return path.is_file() and digest(read_bytes(path)) in self.written

    def about_to_write(self, data: bytes) -> "Standing":
        """The last few stay known, since a kill may come before this one is written."""
        return dataclasses.replace(self, written=[*self.written[-3:], digest(data)])


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def save_standing(path: Path, model: Model, standing: Standing) -> None:
    write_checkpoint(path, Checkpoint(model, {"adapt": dataclasses.asdict(standing)}))


def load_standing(path: Path) -> tuple[Model, Standing] | None:
    if not path.exists():
        return None
    try:
        checkpoint = read_checkpoint(path)
        stored = checkpoint.state["adapt"]
        yardstick = stored["yardstick"] and Yardstick(**stored["yardstick"])
        parsed = {"verdict": Verdict(stored["verdict"]), "yardstick": yardstick}
        return checkpoint.model, Standing(**stored | parsed)
    except NewerFormatError:
        raise
    except (FormatError, KeyError, TypeError, ValueError) as error:
        write_bytes(copy := unused_name(path.with_name(f"{path.name}.damaged")), read_bytes(path))
        log.warning("%s cannot be resumed (%s). It is kept as %s.", path, error, copy)
        return None
