"""The part of a run's state that is not arrays. It is stored in the checkpoint as JSON."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from ocrtrain.training.optim.schedule import Schedule


@dataclass
class Best:
    lines: int
    cer: float
    # For each eval line, so that a later model can be compared with this one line by line.
    edits: list[int]


@dataclass
class RunState:
    # What the run was started with, by description. A run that differs may not resume this one.
    identity: dict[str, str]
    # As last given; a record for people.
    options: dict[str, str] = field(default_factory=dict)
    # It began as Tesseract's checkpoint, so the options that made its network are unknown.
    imported: bool = False
    fine_tuning: bool = False
    # The layers that came trained, when others were put on top.
    inherited: list[str] = field(default_factory=list)
    lines: int = 0
    imperfect_lines: int = 0
    optimiser_steps: int = 0
    schedule: Schedule = field(default_factory=Schedule)
    rollbacks: int = 0
    evaluated_at: int = 0
    start_cer: float | None = None
    best: Best | None = None
    # The ends of the names of the best models' checkpoints, oldest first.
    kept: list[str] = field(default_factory=list)
    # The rows of the metrics file.
    history: list[dict[str, Any]] = field(default_factory=list)
    seconds: float = 0

    def to_json(self) -> dict[str, Any]:
        nested = {"schedule": vars(self.schedule), "best": self.best and vars(self.best)}
        return vars(self) | nested

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "RunState":
        """Fields that a later release adds must have defaults, so that old checkpoints resume."""
        state = RunState(**stored)
        best = stored["best"] and Best(**stored["best"])
        return dataclasses.replace(state, schedule=Schedule(**stored["schedule"]), best=best)
