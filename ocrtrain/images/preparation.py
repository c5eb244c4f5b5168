"""Scaling and contrast exactly as Tesseract does them. A near miss costs a third more errors."""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.compiled.availability import kernel_if_possible, kernels_work
from ocrtrain.images.loading import to_grey

if kernels_work():
    from ocrtrain.images import kernels as resampling
else:
    from ocrtrain.images import reference as resampling  # type: ignore[no-redef]

# A network of variable height gets images as they are, up to this height.
MAX_VARIABLE_HEIGHT = 48


class InputForm(NamedTuple):
    """A network's input layer: 1 x depth stands for columns of `depth` grey pixels."""

    height: int
    depth: int

    def scaled_height(self, image_height: int) -> int:
        fixed = self.depth if self.height == 1 else self.height
        return fixed or min(image_height, MAX_VARIABLE_HEIGHT)

    def scaled_width(self, width: int, height: int) -> int:
        factor = np.float32(self.scaled_height(height)) / np.float32(height)
        return _scaled_size(width, factor)

    @property
    def colour(self) -> bool:
        return self.depth == 3 and self.height != 1


def prepare(pixels: Pixels, form: InputForm) -> Floats:
    return normalise_contrast(scale_for(pixels, form), form)


def as_greys(prepared: Floats, form: InputForm) -> Pixels:
    """For people to look at."""
    values = prepared[0].T if form.height == 1 else prepared.mean(axis=2)
    greys: Pixels = (128 + 100 * values).clip(0, 255).astype(np.uint8)
    return greys


def scale_for(pixels: Pixels, form: InputForm) -> Pixels:
    factor = np.float32(form.scaled_height(len(pixels))) / np.float32(len(pixels))
    if pixels.ndim == 2:
        grey = scale(pixels, factor)
        return np.dstack([grey] * 3) if form.colour else grey
    colour = np.dstack([scale(pixels[..., channel], factor) for channel in range(3)])
    return colour if form.colour else to_grey(colour)


def scale(grey: Pixels, factor: np.float32) -> Pixels:
    """Leptonica's pixScale."""
    if factor == 1:
        return grey
    grey = np.ascontiguousarray(grey)
    sizes = [(old, max(1, _scaled_size(old, factor))) for old in grey.shape]
    (tops, bottoms), (lefts, rights) = (_boxes(old, new) for old, new in sizes)
    if float(factor) >= 0.7:
        result = resampling.bilinear(grey, tops, lefts, 0 if factor in (2, 4) else 128)
        return resampling.sharpen(result, 2, 0.4) if factor <= np.float32(1.4) else result
    if _halves(grey.shape[1], factor):
        result = grey
        for _ in range(round(-np.log2(factor))):
            even = result[: len(result) & ~1, : result.shape[1] & ~1].astype(np.uint16)
            rows = even[::2] + even[1::2]
            result = ((rows[:, ::2] + rows[:, 1::2]) // 4).astype(np.uint8)
    else:
        result = resampling.area_mean(grey, tops, bottoms, lefts, rights)
    return resampling.sharpen(result, 1, 0.2) if factor >= np.float32(0.2) else result


def _halves(size: int, factor: np.float32) -> bool:
    return float(factor) in (1 / 2, 1 / 4, 1 / 8, 1 / 16) and size * float(factor) >= 1


def _scaled_size(size: int, factor: np.float32) -> int:
    return int(float(factor * np.float32(size)) + (0 if _halves(size, factor) else 0.5))


@kernel_if_possible
def _boxes(old: int, new: int) -> tuple[Integers, Integers]:
    """Where each new pixel starts and ends, in sixteenths, with Leptonica's mix of precisions."""
    step = np.float32(16 * old / new)
    starts, ends = np.empty(new, np.int64), np.empty(new, np.int64)
    for i in range(new):
        starts[i], ends[i] = int(step * np.float32(i)), int(np.float64(step) * (i + 1))
    return starts, ends


def normalise_contrast(scaled: Pixels, form: InputForm) -> Floats:
    """(height, width, depth), with the ink of the middle row near -1 and its paper near 1."""
    minima, maxima = _extremes(np.array(to_grey(scaled[len(scaled) // 2 :][:1])[0]))
    black, white = _quantile(minima, 0.25, 0), _quantile(maxima, 0.75, 255)
    contrast = (white - black) / 2 if white > black else 1
    greys = np.require(scaled.T if form.height == 1 else scaled, requirements=("C", "W"))
    values = resampling.stretch(greys.reshape(len(greys), -1), black, contrast).reshape(greys.shape)
    return values[None] if form.height == 1 else values.reshape(*values.shape[:2], -1)


@kernel_if_possible
def _extremes(row: Pixels) -> tuple[Integers, Integers]:
    """How often each grey level is a local minimum, and how often a local maximum."""
    minima, maxima = np.zeros(256, np.int64), np.zeros(256, np.int64)
    for x in range(1, len(row) - 1):
        lower, higher = min(row[x - 1], row[x + 1]), max(row[x - 1], row[x + 1])
        if row[x] <= lower and row[x] < higher:
            minima[row[x]] += 1
        if row[x] >= higher and row[x] > lower:
            maxima[row[x]] += 1
    return minima, maxima


def _quantile(counts: Integers, share: float, otherwise: int) -> float:
    """Tesseract's quantile, which spreads each grey level's count evenly over that level."""
    running = counts.cumsum()
    if not running[-1]:
        return otherwise + 1
    target = max(share * int(running[-1]), 1)
    level = int(running.searchsorted(target))
    return level + 1 - (int(running[level]) - target) / int(counts[level])
