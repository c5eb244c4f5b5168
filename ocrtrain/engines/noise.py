"""The noise with which Tesseract's convolution fills the cells beyond an image's edge."""

import functools
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Floats
from ocrtrain.errors import UsageError
from ocrtrain.network.layers import Layer

MODULUS = 2**31 - 1
SEED_FACTOR, MINSTD_FACTOR = 0x10000001, 48271
FACTOR, TERM = 6364136223846793005, 1442695040888963407


def uses_minstd(tesseract_version: str | None) -> bool:
    if tesseract_version is None:
        return False
    if not (match := re.match(r"(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?", tesseract_version)):
        raise UsageError(
            f"--as_tesseract takes a version such as 5.3.0, not {tesseract_version!r}."
        )
    return (5, 0, 0) <= tuple(map(int, match.groups("0"))) <= (5, 5, 0)


class EdgeNoise:
    """One line's stream of values from -1 to 1.

    The generator is that of Tesseract 4.1 and of 5.5.1 and later. `minstd` selects the one
    of 5.0.0 to 5.5.0.
    """

    def __init__(self, sample_iteration: int, minstd: bool = False) -> None:
        self._seed = sample_iteration * SEED_FACTOR % 2**64
        self._minstd = minstd
        self._drawn = 1  # Tesseract throws the first value away.

    def take(self, count: int) -> Floats:
        span = slice(self._drawn, self._drawn + count)
        self._drawn += count
        factors, terms = _jumps(span.stop.bit_length(), self._minstd)
        if self._minstd:
            values = factors[span] * np.uint64(self._seed % MODULUS or 1) % np.uint64(MODULUS)
        else:
            values = (factors[span] * np.uint64(self._seed) + terms[span]) >> np.uint64(33)
        return (values * (2 / MODULUS) - 1).astype(np.float32)


@functools.cache
def _jumps(bits: int, minstd: bool) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The state after n + 1 steps is factors[n] * seed + terms[n], so no loop is needed."""
    factors = np.array([MINSTD_FACTOR if minstd else FACTOR], np.uint64)
    terms = np.array([0 if minstd else TERM], np.uint64)
    for _ in range(bits):
        terms = np.concatenate([terms, factors * terms[-1] + terms])
        factors = np.concatenate([factors, factors * factors[-1]])
        if minstd:
            factors %= np.uint64(MODULUS)
    return factors, terms


def cells_outside(size: Sequence[int], window: Layer) -> int:
    """How many values in all the windows over an image of `size` lie beyond its edge."""
    inside = places_inside(size[0], window.height) * places_inside(size[1], window.width)
    return window.inputs * (size[0] * window.height * size[1] * window.width - inside)


def places_inside(extent: int, span: int) -> int:
    """Summed over all the windows of `span` places along one side of an image."""
    total = 0
    for shift in range(span):
        total += max(0, extent - abs(shift - span // 2))
    return total
