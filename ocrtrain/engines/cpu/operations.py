"""The few operations that carry nearly all the cost, and so come in several implementations."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from ocrtrain.arrays import Floats, Integers
from ocrtrain.data.batch import Batch
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.interface import LineResult
from ocrtrain.network.layers import Layer

Result = TypeVar("Result")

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


class Prepared(NamedTuple):
    """What the operations make of one layer's weights."""

    layer: Any  # a Dense or an Lstm
    # The same layer with the window before it and the pooling after it, if they can be fused.
    stem: Stem | None = None


class Order(NamedTuple):
    """A batch, and all that it is to be run with."""

    batch: Batch
    network: Layer
    # It waits until the weights have been updated, so call it last.
    prepared: Callable[[], Mapping[str, Prepared]]
    null: int
    # Top-level layers before this one need no gradients.
    first_trained: int
    # See noise.py, and `Engine.gradients`.
    minstd: bool
    sampled: bool


class Job(Protocol):
    """Carries out an order. Threads may each take some lines, of which the widest come first."""

    def read(self, lines: range) -> list[Floats]:
        """Per line, the probabilities (steps, classes)."""

    def learn(self, lines: range, gradient: Floats) -> None:
        """Overwrite `gradient`, which has room for all the network's matrices, end to end."""

    def results(self) -> list[LineResult]:
        """Once all lines have been learnt from."""


class Operations(Protocol):
    """Each factory takes a layer's name and weights, and prepares them once for many calls.

    It may overwrite what it last gave for that name.
    """

    def dense(self, name: str, weights: Floats) -> Dense: ...

    def lstm(self, name: str, weights: Floats) -> Lstm: ...

    def stem(self, name: str, weights: Floats, window: Layer, pool: Layer) -> Stem | None:
        """None if the layers are to be run one by one."""

    def activate(self, kind: str, values: Floats) -> Floats: ...

    def activate_back(self, kind: str, output: Floats, d_output: Floats) -> Floats:
        """The gradient of the activation's input."""

    def ctc(self, probabilities: Floats, labels: Integers, null: int) -> float:
        """Return the loss, and turn (steps, classes) into its gradient before the softmax."""

    def chain(self, order: Order) -> Job | None:
        """A faster way than layer by layer, if there is one for this network."""

    def run_pass(self, trip: Callable[[], Result]) -> Result:
        """Call `trip`, perhaps more than once. What operations give it lasts only until its end."""
