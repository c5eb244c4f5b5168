"""What the training loop and the recogniser need from an engine."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ocrtrain.arrays import Floats, Integers
from ocrtrain.data.batch import Batch

# The engine's own kind of array. Code outside the engine uses only its operators, slicing,
# .T, .shape, .reshape(), .sum() and .mean(), which numpy and PyTorch share.
Array = Any

# Is told a line's place in the batch and its probabilities, on the thread that has worked them out.
# The Python that it runs then overlaps the other threads' kernels.
OnLine = Callable[[int, Floats], None]


class LineResult(NamedTuple):
    loss: float
    # The likeliest code at each step.
    best_codes: Integers
    # The root mean square and the share of large entries of (output - target), which Tesseract's
    # log reports.
    rms: float
    delta: float


class Gradients(NamedTuple):
    """What one pass forward and back over a batch yields."""

    # Of the summed loss, for every layer that is not frozen.
    matrices: dict[str, Array]
    lines: list[LineResult]


def ignore_line(index: int, probabilities: Floats) -> None:
    pass


class Engine(Protocol):
    def array(self, values: Floats) -> Array:
        """A copy of `values` as this engine's kind of array."""

    def numpy(self, array: Array) -> Floats:
        """A copy of `array` in numpy."""

    def load(self, weights: Mapping[str, Array]) -> None:
        """Compute with these weights from now on. Call it again after changing them."""

    def revise(self, name: str, weights: Array, changes: Sequence[Callable[[], None]]) -> None:
        """Let `changes` alter one layer's `weights` in place, side by side, then load those.

        It may return at once. The next pass then waits for it.
        """

    def settle(self) -> None:
        """Wait until all changes have been made."""

    def probabilities(
        self, batch: Batch, rounded: bool = False, on_line: OnLine = ignore_line
    ) -> list[Floats]:
        """Per line, (steps, classes). With `rounded`, an engine may use 8 or 16 bits."""

    def gradients(self, batch: Batch, sampled: bool = False) -> Gradients:
        """With `sampled`, an engine may save work by giving an estimate.

        Once a network reads, nearly all of a line's gradient comes from a few of its steps, and
        the last digits of the weights do not matter.
        """
