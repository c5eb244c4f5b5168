"""Scaling and contrast exactly as Tesseract does them. A near miss costs a third more errors."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.availability import compiled_or
from ocrtrain.images import reference
from ocrtrain.images.levels import scaling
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
        return scaling(height, width, self.factor(height)).width

    def factor(self, image_height: int) -> np.float32:
        return np.float32(self.scaled_height(image_height) / image_height)

    @property
    def colour(self) -> bool:
        return self.depth == 3 and self.height != 1


def prepare(pixels: Pixels, form: InputForm) -> Floats:
    return scale_and_prepare(pixels, form)[1]


def scale_and_prepare(pixels: Pixels, form: InputForm) -> tuple[Pixels, Floats]:
    """The image at the network's height, and `normalise_contrast` of that."""
    factor = form.factor(len(pixels))
    if pixels.ndim == 2:
        scaled, stretched = _scale_and_stretch(pixels, factor)
        if form.depth != 3:
            return scaled, as_cells(stretched, form)
        scaled = np.dstack([scaled] * 3) if form.colour else scaled
    else:
        scaled = np.dstack([scale(pixels[..., channel], factor) for channel in range(3)])
        scaled = scaled if form.colour else to_grey(scaled)
    return scaled, normalise_contrast(scaled, form)


def as_greys(prepared: Floats, form: InputForm) -> Pixels:
    """For people to look at."""
    values = prepared[0].T if form.height == 1 else prepared.mean(axis=2)
    greys: Pixels = (128 + 100 * values).clip(0, 255).astype(np.uint8)
    return greys


def scale(grey: Pixels, factor: np.float32) -> Pixels:
    """Leptonica's pixScale."""
    return _scale_and_stretch(grey, factor)[0]


def _scale_and_stretch(grey: Pixels, factor: np.float32) -> tuple[Pixels, Floats]:
    return resampling.scale_and_stretch(np.ascontiguousarray(grey), factor)


def normalise_contrast(scaled: Pixels, form: InputForm) -> Floats:
    """(height, width, depth), with the ink of the middle row near -1 and its paper near 1.

    Colour is not stretched: black is -1, and white is 1. Tesseract takes any depth of 3 for colour
    here, even that of columns of three greys.
    """
    if form.depth == 3:
        return as_cells(scaled / np.float32(127.5) - 1, form)
    return as_cells(_scale_and_stretch(scaled, np.float32(1))[1], form)


def as_cells(values: Floats, form: InputForm) -> Floats:
    """From (rows, columns), or colours of that shape, to the network's (height, width, depth)."""
    if form.height == 1:
        return np.ascontiguousarray(values.T)[None]
    return values if values.ndim == 3 else values[:, :, None]
