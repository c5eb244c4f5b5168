"""What drafting and adapting tell their listeners."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    """Progress in one stage of the work. The first of a stage says how much was done before."""

    name: str
    done: int
    total: int
    # In the plural, such as "pages".
    unit: str


@dataclass(frozen=True)
class RoundDone:
    number: int
    true_lines: int
    held_back: int
    cer_before: float | None
    cer_after: float | None
