"""The few operations that carry nearly all the cost, and so come in several implementations."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ocrtrain.arrays import Floats, Integers
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.network.layers import Layer

# From the gradient of the output to those of the input and of the weights.
Backward = Callable[[Floats], tuple[Floats, Floats]]


class Dense(Protocol):
    def __call__(self, values: Floats) -> tuple[Floats, Backward]:
        """weights[0] + values @ weights[1:]"""


class Lstm(Protocol):
    def __call__(self, grid: Grid, sampled: bool) -> tuple[Grid, Backward]:
        """Run along every row of every line, from left to right and from a zero state.

        For `sampled`, see `Engine.gradients`.
        """


class Stem(Protocol):
    def __call__(
        self, images: Sequence[Floats], noise: Sequence[Floats]
    ) -> tuple[Grid, Callable[[Floats], Floats]]:
        """Convolve and pool the input in one go. Going back yields the weights' gradient only."""


class Operations(Protocol):
    """Each factory takes a layer's name and weights, and prepares them once for many calls."""

    def dense(self, name: str, weights: Floats) -> Dense: ...

    def lstm(self, name: str, weights: Floats) -> Lstm: ...

    def stem(self, name: str, weights: Floats, window: Layer, pool: Layer) -> Stem | None:
        """None if the layers are to be run one by one."""

    def activate(self, kind: str, values: Floats) -> Floats: ...

    def activate_back(self, kind: str, output: Floats, d_output: Floats) -> Floats:
        """The gradient of the activation's input."""

    def ctc(self, probabilities: Floats, labels: Integers, null: int) -> float:
        """Return the loss, and turn (steps, classes) into its gradient before the softmax."""

    def begin_pass(self) -> None:
        """Results of this thread's earlier pass are no longer needed."""
