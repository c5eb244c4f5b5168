"""Random changes that cover what Tesseract will really feed a model.

A line is redrawn on a canvas somewhat finer than the network's input, then prepared as usual.
"""

import functools

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.images import distortion
from ocrtrain.images.photo import photograph

# Height of the canvas over that of the network's input. It is in Leptonica's area-mean range.
_OVERSAMPLING = 1.5


def augment(pixels: Pixels, input_height: int, random: np.random.Generator) -> Pixels:
    if pixels.ndim == 3:
        # Every channel gets the same draws.
        seed = random.integers(2**63)
        channels = [
            augment(pixels[..., c], input_height, np.random.default_rng(seed)) for c in range(3)
        ]
        return np.dstack(channels)
    pixels = np.ascontiguousarray(pixels)
    ink, paper = _ink_and_paper(pixels)
    canvas = _reframe(pixels, input_height, paper, random)
    return _reink(canvas, ink, paper, random)


def augment_as_photo(grey: Pixels, random: np.random.Generator) -> Pixels:
    ink, paper = _ink_and_paper(np.ascontiguousarray(grey))
    coverage = np.interp(np.arange(256), (ink, paper), (255, 0)).astype(np.uint8)[grey]
    # A line with its margins is a little more than an em high.
    return photograph(coverage, em=0.8 * len(grey), room=0.3, random=random)


def _ink_and_paper(pixels: Pixels) -> tuple[float, float]:
    ink, paper = distortion.ink_and_paper(pixels)
    if paper - ink < 16:  # Hardly any ink, as in a line that holds one full stop.
        return float(pixels.min()), float(pixels.max()) + 1
    return ink, paper


def _reframe(
    pixels: Pixels, input_height: int, paper: float, random: np.random.Generator
) -> Floats:
    """Other margins, width, slant, skew and waviness, and slivers of neighbouring lines."""
    height, width = pixels.shape
    uniform = random.uniform
    if random.random() < 0.4:
        margin = uniform(0, 0.25)
        top, bottom = margin + uniform(-0.04, 0.04, 2)
        left, right = margin * uniform(0.3, 2, 2)
    else:
        top, bottom = uniform(-0.05, 0.06, 2)
        left, right = uniform(0, 0.12, 2) * (random.random(2) < 0.5)
    frame_height = height * (1 + top + bottom)
    rows = round(min(frame_height, _OVERSAMPLING * input_height * uniform(0.97, 1.05)))
    rows = max(rows, 1)
    step = frame_height / rows
    stretch = np.exp(uniform(-1, 1) * 0.15)
    columns = max(2, round((width + (left + right) * height) * stretch / step))

    def wobble(spacing: float, size: float) -> Floats:
        """The knots of a random curve along the line. Both arguments are in line heights."""
        return random.normal(0, size * height, int(width / (spacing * height)) + 2)

    sideways = wobble(0.5, 0.02)
    skew = uniform(-1, 1) * min(0.1 * height, 0.02 * width)
    first_row = -top * height + (step - 1) / 2
    curves = np.empty((3, columns), np.float32)
    distortion.trace(curves[0], -left * height, width - 1 + right * height, sideways)
    distortion.trace(curves[1], first_row - skew / 2, first_row + skew / 2, wobble(2, 0.012))
    distortion.trace(curves[2], step, step, wobble(2, 0.012 / rows))
    slant = random.normal(0, 0.06) * step
    # A neighbour is this line again, shifted along and one line pitch away.
    above, below = np.where(random.random(2) < 0.2, uniform(0.95, 1.2, 2) * height, 0)
    fill = paper if random.random() < 0.5 else 255.0
    return distortion.warp(
        pixels,
        rows,
        curves,
        slant=slant,
        fill=fill,
        pitch_above=above,
        pitch_below=below,
        neighbour_shift=uniform(0, width),
    )


def _reink(canvas: Floats, ink: float, paper: float, random: np.random.Generator) -> Pixels:
    """Blur, thicker or thinner strokes, blotches, grain, and anything from grey to binarised."""
    uniform = random.uniform
    if random.random() < 0.4:
        distortion.blur(canvas, uniform(0.1, 0.33))
    middle = (ink + paper) / 2 + (paper - ink) * uniform(-1, 1) * 0.2
    hardness = 12.0 if random.random() < 0.15 else np.exp(uniform(-0.2, 0.8))
    blotches = (paper - ink) * uniform(0, 0.12)
    grain = (paper - ink) * uniform(0, 0.06)
    down, across = random.integers(0, distortion.TEXTURE_SIZE, 2)
    gain = 255 * hardness / (paper - ink)
    texture = distortion.Texture(_textures(), down, across, blotches, grain)
    return distortion.shade(canvas, texture, middle, gain)


@functools.cache
def _textures() -> Floats:
    """Smooth noise and white noise, each of unit variance and seamless when repeated."""
    size = distortion.TEXTURE_SIZE
    white = np.random.default_rng(0).standard_normal((size, size))
    smooth = white[::-1].T
    for axis in (0, 1) * 8:
        smooth = smooth + np.roll(smooth, 1, axis) + np.roll(smooth, -1, axis)
    return np.tile(np.array([smooth / smooth.std(), white], np.float32), 2)
