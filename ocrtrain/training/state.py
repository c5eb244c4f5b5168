"""The part of a run's state that is not arrays. A checkpoint stores it as one flat JSON object.

A field that a later release adds needs a default, so that older checkpoints resume.
"""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ocrtrain.arrays import Weights
from ocrtrain.data.line import Rejection
from ocrtrain.training.optim.schedule import Schedule


@dataclass(frozen=True)
class Origin:
    """How the run began."""

    # A run that differs in one of these parts may not resume this one.
    identity: dict[str, str] = field(default_factory=dict)
    # The options as they were last given, for the report and for notices on resuming.
    options: dict[str, str] = field(default_factory=dict)
    # The run began from a checkpoint of lstmtraining's, whose options are unknown.
    imported: bool = False
    fine_tuning: bool = False
    # With --append_index: the layers that were taken over from the start model.
    inherited: list[str] = field(default_factory=list)
    # The characters that the start model lacked. Lines that have one are drawn more often.
    new_characters: list[str] = field(default_factory=list)
    # The characters of the language that the text to be rendered lacked, and that are added to it.
    unseen_characters: list[str] = field(default_factory=list)
    # The layers of a new network that began from the weights that come with ocrtrain.
    head_start: list[str] = field(default_factory=list)
    # The start model's CER on all eval lines, and its edits on each.
    start_cer: float | None = None
    start_edits: list[int] = field(default_factory=list)
    # What the start model had beside its weights, so that it can be handed back as it came.
    start_is_int: bool = False
    start_noise_seed: int = 0
    # The run makes int models.
    as_int: bool = False
    # The version of `holdout`'s rule. A resumed run must choose the same eval lines again.
    holdout_rule: int = 1


@dataclass(frozen=True)
class Best:
    lines: int
    cer: float
    # Its edits on each eval line, so that a later model can be compared line by line.
    edits: list[int]


class Mismatch(NamedTuple):
    """A line whose text cannot be its image's."""

    source: str
    text: str
    reading: str

    def rejection(self) -> Rejection:
        detail = f'the text is "{self.text}", the image reads "{self.reading}"'
        return Rejection(self.source, "its text cannot be its image's", detail)


@dataclass
class ScreenState:
    """What `screening` knows, so that a resumed run decides as an unbroken one does."""

    # The lines that were left out when they last came up, by `Example.key`.
    left_out: dict[str, Mismatch] = field(default_factory=dict)
    # The output codes that the network has read rightly in lines that it read well.
    familiar: list[int] = field(default_factory=list)
    # A running mean over the recent lines.
    share_read_well: float = 0.0


@dataclass
class Position:
    """How far the loop has come."""

    lines: int = 0
    imperfect_lines: int = 0
    optimiser_steps: int = 0
    schedule: Schedule = field(default_factory=Schedule)
    rollbacks: int = 0
    evaluated_at: int = 0
    # None until a model has been evaluated that is no worse than the start.
    best: Best | None = None
    screen: ScreenState = field(default_factory=ScreenState)
    # By their index among the eval lines.
    eval_mismatches: dict[int, Mismatch] = field(default_factory=dict)


@dataclass(frozen=True)
class StartingPoint:
    """Where the loop takes up a run. By default that is its beginning."""

    origin: Origin = field(default_factory=Origin)
    position: Position = field(default_factory=Position)
    # On resuming: the optimiser's arrays, and the recent errors.
    arrays: dict[str, Weights] = field(default_factory=dict)


@dataclass
class RunRecord:
    """What the listeners remember."""

    # The checkpoints of the best models, oldest first, each as its name without BASE.
    kept: list[str] = field(default_factory=list)
    # The rows of the metrics file.
    history: list[dict[str, Any]] = field(default_factory=list)
    seconds: float = 0


class RunState(NamedTuple):
    origin: Origin
    position: Position
    record: RunRecord

    def to_json(self) -> dict[str, Any]:
        return vars(self.origin) | dataclasses.asdict(self.position) | vars(self.record)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "RunState":
        best = stored["best"] and Best(**stored["best"])
        screen = ScreenState(**stored.get("screen", {}))
        screen.left_out = {key: Mismatch(*each) for key, each in screen.left_out.items()}
        left = stored | {
            "schedule": Schedule(**stored["schedule"]),
            "best": best,
            "screen": screen,
            "eval_mismatches": {
                int(index): Mismatch(*each)
                for index, each in stored.get("eval_mismatches", {}).items()
            },
        }

        def take(part: type) -> dict[str, Any]:
            names = [each.name for each in dataclasses.fields(part) if each.name in left]
            return {name: left.pop(name) for name in names}

        state = RunState(
            Origin(**take(Origin)), Position(**take(Position)), RunRecord(**take(RunRecord))
        )
        if left:
            raise ValueError(f"unknown fields {sorted(left)}")
        return state
