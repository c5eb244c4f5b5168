"""Where an adaptation stands after a round. It is stored as a checkpoint, with its model."""

import dataclasses
import enum
import hashlib
import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ocrtrain.adapting.effort import ROUND_SHARES
from ocrtrain.adapting.validation import ValidationSet
from ocrtrain.errors import FormatError, NewerFormatError
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import read_bytes, unused_name, write_bytes

VERSION = 2

log = logging.getLogger(__name__)


class Verdict(enum.StrEnum):
    LEARNING = "learning"
    LEARNT = "learnt"
    # The start model has nothing to learn from its own readings. It may still get settings.
    SURE = "sure"
    # For these two, the start model is handed back.
    TOO_POOR = "too poor"
    WORSE = "worse"


@dataclass(frozen=True)
class AdaptState:
    # Of all that the result depends on. If that changes, the rounds start again.
    fingerprint: str
    verdict: Verdict = Verdict.LEARNING
    # How many are finished, and how many there are to be.
    rounds: int = 0
    round_count: int = 3
    validation: ValidationSet | None = None
    # The readings of its lines by the last model that had not been trained on them.
    after: dict[str, str] = field(default_factory=dict)
    # The last round has learnt those lines too.
    learnt_held_back: bool = False
    # How many lines of the last round had truth, and how many a pseudo-label.
    true_labels: int = 0
    pseudo_labels: int = 0
    # For the model's config. None until they have been tried.
    settings: dict[str, str] | None = None
    # By how much `tesseract`'s reading of a few pages differs from ocrtrain's, in percent.
    page_difference: float | None = None
    # Digests of the files that were written as BASE.traineddata, and may be replaced.
    written: list[str] = field(default_factory=list)
    # The start model, as --model takes it. The correction page trains from it again.
    start: list[str] = field(default_factory=list)
    # The share of the characters that the start model was in doubt of, in percent.
    start_doubt: float | None = None
    # The same without the language model, whose weight it sets for all rounds. Later models are
    # surer than they are right, since they have learnt their own readings.
    weighing_doubt: float | None = None
    # By line name: typed words that are not learnt, since they leave out a printed character.
    slips: dict[str, list[str]] = field(default_factory=dict)
    # The e-text's conventions, as the start model saw them: written, printed, and how often.
    conventions: list[list[Any]] = field(default_factory=list)

    def error_rates(self) -> tuple[int, float | None, float | None]:
        """The number of held-back true lines, and the CER on them before and after."""
        if not (self.validation and self.validation.is_truth):
            return 0, None, None
        validation, before = self.validation, self.validation.before
        return len(before), validation.cer(before), validation.cer(self.after or before)

    def has_written(self, path: Path) -> bool:
        return path.is_file() and digest(read_bytes(path)) in self.written

    def about_to_write(self, data: bytes) -> "AdaptState":
        """The last few stay known, since a kill may come before this one is written."""
        return dataclasses.replace(self, written=[*self.written[-3:], digest(data)])


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def save_state(path: Path, model: Model, state: AdaptState) -> None:
    write_checkpoint(
        path, Checkpoint(model, {"adapt": {"version": VERSION} | dataclasses.asdict(state)})
    )


def load_state(path: Path) -> tuple[Model, AdaptState] | None:
    """None if there is none. A damaged file is copied aside, and counts as none."""
    if not path.exists():
        return None
    try:
        checkpoint = read_checkpoint(path)
        stored = _upgraded(dict(checkpoint.state["adapt"]), path)
        validation = stored["validation"] and ValidationSet(**stored["validation"])
        parsed: dict[str, Any] = {"verdict": Verdict(stored["verdict"]), "validation": validation}
        state = AdaptState(**stored | parsed)
        if state.round_count not in ROUND_SHARES:
            raise ValueError(f"it plans {state.round_count} rounds")
        return checkpoint.model, state
    except NewerFormatError:
        raise
    except (FormatError, KeyError, TypeError, ValueError) as error:
        write_bytes(copy := unused_name(path.with_name(f"{path.name}.damaged")), read_bytes(path))
        log.warning("%s cannot be resumed (%s). It is kept as %s.", path, error, copy)
        return None


def _upgraded(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    version = stored.pop("version", 1)
    if version > VERSION:
        raise NewerFormatError(
            f"{path}: it has version {version} of the state of `adapt`, and this release reads up "
            f"to version {VERSION}. Upgrade ocrtrain."
        )
    if version == 1:
        stored["validation"], stored["pseudo_labels"] = (
            stored.pop("yardstick"),
            stored.pop("guessed_lines"),
        )
        stored["start"] = [stored["start"]] if stored.get("start") else []
    return stored
