"""Scaling and contrast exactly as Tesseract does them. A near miss costs a third more errors."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.availability import compiled_or
from ocrtrain.images import reference
from ocrtrain.images.loading import to_grey

if TYPE_CHECKING:
    resampling = reference
else:
    resampling = compiled_or("ocrtrain.images.kernels", reference)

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
    height, width = (max(1, _scaled_size(old, factor)) for old in grey.shape)
    if float(factor) >= 0.7:
        result = resampling.bilinear(grey, height, width, 0 if factor in (2, 4) else 128)
        return resampling.sharpen(result, 2, 0.4) if factor <= np.float32(1.4) else result
    if _halves(grey.shape[1], factor):
        result = grey
        for _ in range(round(-np.log2(factor))):
            even = result[: len(result) & ~1, : result.shape[1] & ~1].astype(np.uint16)
            rows = even[::2] + even[1::2]
            result = ((rows[:, ::2] + rows[:, 1::2]) // 4).astype(np.uint8)
    else:
        result = resampling.area_mean(grey, height, width)
    return resampling.sharpen(result, 1, 0.2) if factor >= np.float32(0.2) else result


def _halves(size: int, factor: np.float32) -> bool:
    return float(factor) in (1 / 2, 1 / 4, 1 / 8, 1 / 16) and size * float(factor) >= 1


def _scaled_size(size: int, factor: np.float32) -> int:
    return int(float(factor * np.float32(size)) + (0 if _halves(size, factor) else 0.5))


def normalise_contrast(scaled: Pixels, form: InputForm) -> Floats:
    """(height, width, depth), with the ink of the middle row near -1 and its paper near 1.

    Colour is not stretched: black is -1, and white is 1.
    """
    if form.depth == 3:
        return _as_cells(scaled / np.float32(127.5) - 1, form)
    middle = np.ascontiguousarray(scaled[len(scaled) // 2 :][:1])
    return _as_cells(resampling.stretch(np.ascontiguousarray(scaled), middle), form)


def _as_cells(values: Floats, form: InputForm) -> Floats:
    return np.ascontiguousarray(values.T)[None] if form.height == 1 else np.atleast_3d(values)
