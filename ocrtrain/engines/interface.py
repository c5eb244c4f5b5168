"""What the training loop and the recogniser need from an engine."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ocrtrain.arrays import Floats, Integers
from ocrtrain.data.batch import Batch

# The engine's own kind of array. Code outside the engine uses only its operators, slicing,
# .T, .shape, .reshape(), .sum() and .mean(), which numpy and PyTorch share.
Array = Any
Item = TypeVar("Item")


@dataclass(frozen=True)
class Gradients:
    """What one pass forward and back over a batch yields."""

    # Of the summed loss, for every layer that is not frozen.
    matrices: dict[str, Array]
    # Per line: the CTC loss, the likeliest code at each step, and the root mean square and
    # the share of large entries of (output - target), which Tesseract's log reports.
    losses: list[float]
    best_codes: list[Integers]
    rms: list[float]
    delta: list[float]


class Engine(Protocol):
    def array(self, values: Floats) -> Array:
        """A copy of `values` as this engine's kind of array."""

    def numpy(self, array: Array) -> Floats:
        """A copy of `array` in numpy."""

    def each(self, function: Callable[[Item], None], items: Iterable[Item]) -> None:
        """Call `function` on independent items, in parallel where that helps."""

    def load(self, weights: Mapping[str, Array]) -> None:
        """Compute with these weights from now on. Call it again after changing them."""

    def probabilities(self, batch: Batch) -> list[Floats]:
        """Per line, (steps, classes)."""

    def gradients(self, batch: Batch, sampled: bool = False) -> Gradients:
        """With `sampled`, an engine may save work by giving an unbiased estimate.

        Once a network reads, nearly all of a line's gradient comes from a few of its steps.
        """
