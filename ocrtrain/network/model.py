"""A model: a network, its weights, and the alphabet that gives its outputs a meaning."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.errors import MismatchError
from ocrtrain.network.layers import Layer, matrix_shapes, misfit
from ocrtrain.text.alphabet import Alphabet


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Cannot be built from parts that do not fit, so no later stage has to check."""

    network: Layer
    weights: Weights
    alphabet: Alphabet
    # Dictionaries, config and the like, by suffix. They go back out as they came in.
    components: Mapping[str, bytes] = field(default_factory=dict)
    # An int model has a scale per column, and its weights are whole multiples of that.
    scales: Weights | None = None
    # The stored sample iteration, from which Tesseract seeds the convolution's edge noise.
    noise_seed: int = 0

    def __post_init__(self) -> None:
        if problem := misfit(self.network):
            raise MismatchError(problem)
        expected = matrix_shapes(self.network)
        found = {name: matrix.shape for name, matrix in self.weights.items()}
        for name in sorted(expected.keys() | found.keys()):
            if expected.get(name) != found.get(name):
                raise MismatchError(
                    f"layer {name} needs weights of shape {expected.get(name)}, "
                    f"found {found.get(name)}"
                )
            if not np.isfinite(self.weights[name]).all():
                raise MismatchError(f"layer {name} has weights that are not finite")
        if self.network.outputs != self.alphabet.classes:
            raise MismatchError(
                f"the network has {self.network.outputs} outputs, "
                f"but the recoder has {self.alphabet.classes} codes"
            )

    @property
    def is_int(self) -> bool:
        return self.scales is not None

    def as_float(self) -> "Model":
        return replace(self, scales=None)

    def as_int(self) -> "Model":
        if self.is_int:
            return self
        weights, scales = quantise(self.weights)
        return replace(self, weights=weights, scales=scales)


def quantise(weights: Weights) -> tuple[Weights, Weights]:
    """Round each column to 127ths of its largest magnitude, as Tesseract does."""
    scales = {
        name: np.abs(matrix).max(axis=0) / np.float32(127) for name, matrix in weights.items()
    }
    rounded = {name: int_weights(weights[name], scale) * scale for name, scale in scales.items()}
    return rounded, scales


def int_weights(matrix: Floats, scale: Floats) -> Floats:
    return round_half_away(matrix / np.where(scale == 0, np.float32(1), scale))


def quantise_pixels(image: Floats) -> Floats:
    """What an int model sees. Tesseract scales pixels by 128, and every later value by 127."""
    result: Floats = round_half_away(np.clip(image * 128, -127, 127)) / 127
    return result


def round_half_away(values: Floats) -> Floats:
    result: Floats = np.trunc(values + np.copysign(np.float32(0.5), values))
    return result
