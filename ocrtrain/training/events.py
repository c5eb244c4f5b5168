"""What a run tells its listeners. `lines` is always the number of lines trained on so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ocrtrain.arrays import Weights
from ocrtrain.data.line import Rejection
from ocrtrain.network.model import Model
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.training.state import Position


class TrainedLine(NamedTuple):
    source: str
    truth: str
    reading: Callable[[], str]


class Snapshot(NamedTuple):
    """All of the loop's state."""

    # The best model so far or, while there is none, the one that the run started from.
    model: Model
    position: Position
    arrays: dict[str, Weights]


@dataclass(frozen=True)
class Started:
    lines: int
    # None if the run goes on until the eval error stops falling.
    limit: int | None
    # What to call the CER of the evaluations, such as "eval CER".
    measure: str


@dataclass(frozen=True)
class Trained:
    """After each update."""

    lines: int
    limit: int | None
    # The line at which the run ends or, if it has no limit, the earliest at which it can.
    earliest_end: int
    examples: Sequence[TrainedLine]


@dataclass(frozen=True)
class Progress:
    """Every 100 lines. The rates are Tesseract's: percent, over the last 1,000 training lines."""

    lines: int
    imperfect_lines: int
    rms: float
    delta: float
    bcer: float
    bwer: float
    loss: float
    learning_rate: float


@dataclass(frozen=True)
class Evaluated:
    lines: int
    imperfect_lines: int
    cer: float
    wer: float
    bcer: float
    bwer: float
    # Where the model was saved, if it is the best so far.
    best_checkpoint: str | None
    # False if the lines were trained on, or if their texts are a teacher's readings.
    held_out: bool = True


@dataclass(frozen=True)
class Scored:
    """The loop has evaluated a model. It becomes an `Evaluated` once the model is on disk."""

    lines: int
    imperfect_lines: int
    model: Model
    evaluation: Evaluation
    # The indices of the eval lines that `evaluation` covers.
    counted: list[int]
    is_best: bool
    is_final: bool
    # On the same lines.
    start_cer: float | None


@dataclass(frozen=True)
class Resumable:
    """Between updates, where a checkpoint may be taken."""

    lines: int
    limit: int | None
    # Copies the whole state, which takes time. It gives None if the weights are not finite.
    snapshot: Callable[[], Snapshot | None]
    # The loop ends here, in success or failure.
    is_last: bool


@dataclass(frozen=True)
class Ended:
    lines: int
    # False if it was asked to stop.
    finished: bool
    # The best model, and the line at which it was taken. At 0, it is the start model.
    model: Model
    chosen_at: int
    # Those of `model` and of the start model, as far as they are known, and the indices of the
    # eval lines that they cover.
    evaluation: Evaluation | None
    cer: float | None
    start_cer: float | None
    counted: list[int]
    # The lines whose text cannot be their image's: those that were left out, and those among the
    # eval lines that count all the same.
    mismatches: list[Rejection]
    counted_mismatches: list[Rejection]


# The caller of `train` gets each `Event`. The run's own listeners get each `LoopEvent`.
Event = Started | Trained | Progress | Evaluated
Listener = Callable[[Event], None]
LoopEvent = Event | Scored | Resumable | Ended
LoopListener = Callable[[LoopEvent], None]
