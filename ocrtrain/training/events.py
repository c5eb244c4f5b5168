"""What a run tells its listeners. `lines` is always the number of lines trained on so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Started:
    lines: int
    # None if the run goes on until the eval error stops falling.
    limit: int | None


@dataclass(frozen=True)
class Trained:
    """After each update."""

    lines: int
    limit: int | None
    # For each line of the batch: its source, its truth, and a function that gives its reading.
    examples: Sequence[tuple[str, str, Callable[[], str]]]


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


Event = Started | Trained | Progress | Evaluated
Listener = Callable[[Event], None]
