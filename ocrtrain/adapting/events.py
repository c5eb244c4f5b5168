"""What adapting tells its listeners, besides the progress of each stage."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RoundDone:
    number: int
    true_lines: int
    held_back: int
    cer_before: float | None
    cer_after: float | None
