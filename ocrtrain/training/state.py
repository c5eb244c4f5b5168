"""The part of a run's state that is not arrays. A checkpoint stores it as one flat JSON object.

A field that a later release adds needs a default, so that older checkpoints resume.
"""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ocrtrain.training.optim.schedule import Schedule


@dataclass(frozen=True)
class Origin:
    """How the run began."""

    # A run that differs in one of these parts may not resume this one.
    identity: dict[str, str] = field(default_factory=dict)
    # As last given; a record for people.
    options: dict[str, str] = field(default_factory=dict)
    # It began as Tesseract's checkpoint, so the options that made its network are unknown.
    imported: bool = False
    fine_tuning: bool = False
    # The layers that came trained, when others were put on top.
    inherited: list[str] = field(default_factory=list)
    # Those that the start model lacked. Their lines are drawn more often.
    new_characters: list[str] = field(default_factory=list)
    # Those of the language's alphabet that the text to be rendered lacked.
    unseen_characters: list[str] = field(default_factory=list)
    # The layers of a new network that began from the weights that come with ocrtrain.
    head_start: list[str] = field(default_factory=list)
    start_cer: float | None = None
    # A run keeps its eval lines, so it keeps the rule that chose them.
    holdout_rule: int = 1


@dataclass(frozen=True)
class Best:
    lines: int
    cer: float
    # For each eval line, so that a later model can be compared with this one line by line.
    edits: list[int]


@dataclass
class Position:
    """How far the loop has come."""

    lines: int = 0
    imperfect_lines: int = 0
    optimiser_steps: int = 0
    schedule: Schedule = field(default_factory=Schedule)
    rollbacks: int = 0
    evaluated_at: int = 0
    best: Best | None = None


@dataclass
class Record:
    """What the listeners remember."""

    # The ends of the names of the best models' checkpoints, oldest first.
    kept: list[str] = field(default_factory=list)
    # The rows of the metrics file.
    history: list[dict[str, Any]] = field(default_factory=list)
    seconds: float = 0


class RunState(NamedTuple):
    origin: Origin
    position: Position
    record: Record

    def to_json(self) -> dict[str, Any]:
        return vars(self.origin) | dataclasses.asdict(self.position) | vars(self.record)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "RunState":
        best = stored["best"] and Best(**stored["best"])
        left = stored | {"schedule": Schedule(**stored["schedule"]), "best": best}

        def take(part: type) -> dict[str, Any]:
            names = [each.name for each in dataclasses.fields(part) if each.name in left]
            return {name: left.pop(name) for name in names}

        state = RunState(Origin(**take(Origin)), Position(**take(Position)), Record(**take(Record)))
        if left:
            raise ValueError(f"unknown fields {sorted(left)}")
        return state
