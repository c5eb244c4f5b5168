"""Random changes that cover what Tesseract will really feed a model.

A line is redrawn on a canvas somewhat finer than the network's input, then prepared as usual.
"""

import functools
import math

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.jit import inlined, typed_kernel
from ocrtrain.compiled.layouts import Greys, Indices, Matrix, NewGreys, Row, Stack
from ocrtrain.images import distortion
from ocrtrain.images.photo import photograph

# Height of the canvas over that of the network's input. It is in Leptonica's area-mean range.
_OVERSAMPLING = 1.5
_FACTOR, _TERM = 6364136223846793005, 1442695040888963407


def augment(pixels: Pixels, input_height: int, seed: int) -> Pixels:
    if pixels.ndim == 3:  # Every channel gets the same draws.
        return np.dstack([augment(pixels[..., c], input_height, seed) for c in range(3)])
    return _vary(np.ascontiguousarray(pixels), input_height, seed, _textures())


def augment_as_photo(grey: Pixels, random: np.random.Generator) -> Pixels:
    ink, paper = distortion.ink_and_paper(np.ascontiguousarray(grey))
    coverage = np.interp(np.arange(256), (ink, paper), (255, 0)).astype(np.uint8)[grey]
    # A line with its margins is a little more than an em high.
    return photograph(coverage, em=0.8 * len(grey), room=0.3, random=random)


@inlined
def _random(chance: Indices) -> float:
    """From 0 to just under 1, by Knuth's linear generator. `chance` holds its state."""
    chance[0] = state = chance[0] * _FACTOR + _TERM
    return float(0.5 + (state >> 11) / 2.0**53)


@inlined
def _gauss(chance: Indices, deviation: float) -> float:
    """By Box and Muller's transform."""
    radius = math.sqrt(-2 * math.log(1 - _random(chance)))
    return deviation * radius * math.cos(2 * math.pi * _random(chance))


@inlined
def _uniform(chance: Indices, low: float, high: float) -> float:
    return low + (high - low) * _random(chance)


@inlined
def _sometimes(chance: Indices, share: float, value: float) -> float:
    return value if _random(chance) < share else 0.0


@typed_kernel
def _wobble(
    chance: Indices, curve: Row, start: float, end: float, spans: float, size: float
) -> None:
    """A straight line from `start` to `end`, plus a random one that turns about `spans` times."""
    knots = np.empty(int(spans) + 2, np.float32)
    for k in range(len(knots)):
        knots[k] = _gauss(chance, size)
    for j in range(len(curve)):
        along = j / (len(curve) - 1)
        place = along * (len(knots) - 1)
        k = min(int(place), len(knots) - 2)
        off = knots[k] + (place - k) * (knots[k + 1] - knots[k])
        curve[j] = start + along * (end - start) + off


@typed_kernel
def _reframe(chance: Indices, pixels: Greys, input_height: int, paper: float) -> Matrix:
    """Other margins, width, slant, skew and waviness, and slivers of neighbouring lines."""
    height, width = pixels.shape
    if _random(chance) < 0.4:
        margin = _uniform(chance, 0.0, 0.25)
        top, bottom = margin + _uniform(chance, -0.04, 0.04), margin + _uniform(chance, -0.04, 0.04)
        left, right = margin * _uniform(chance, 0.3, 2.0), margin * _uniform(chance, 0.3, 2.0)
    else:
        top, bottom = _uniform(chance, -0.05, 0.06), _uniform(chance, -0.05, 0.06)
        left, right = (
            _sometimes(chance, 0.5, _uniform(chance, 0.0, 0.12)),
            _sometimes(chance, 0.5, _uniform(chance, 0.0, 0.12)),
        )
    frame_height = height * (1 + top + bottom)
    rows = max(
        1, round(min(frame_height, _OVERSAMPLING * input_height * _uniform(chance, 0.97, 1.05)))
    )
    step, stretch = frame_height / rows, math.exp(_uniform(chance, -0.15, 0.15))
    columns = max(2, round((width + (left + right) * height) * stretch / step))
    skew = _uniform(chance, -1.0, 1.0) * min(0.1 * height, 0.02 * width)
    first_row, ems = -top * height + (step - 1) / 2, width / height
    curves = np.empty((3, columns), np.float32)
    _wobble(chance, curves[0], -left * height, width - 1 + right * height, 2 * ems, 0.02 * height)
    _wobble(chance, curves[1], first_row - skew / 2, first_row + skew / 2, ems / 2, 0.012 * height)
    _wobble(chance, curves[2], step, step, ems / 2, 0.012 * height / rows)
    return distortion.warp(
        pixels,
        rows,
        curves,
        slant=np.float32(_gauss(chance, 0.06) * step),
        fill=np.float32(paper if _random(chance) < 0.5 else 255),
        # A neighbour is this line again, shifted along and one line pitch away.
        pitch_above=np.float32(_sometimes(chance, 0.2, _uniform(chance, 0.95, 1.2) * height)),
        pitch_below=np.float32(_sometimes(chance, 0.2, _uniform(chance, 0.95, 1.2) * height)),
        neighbour_shift=np.float32(_random(chance) * width),
    )


@typed_kernel
def _reink(chance: Indices, canvas: Matrix, ink: float, paper: float, tiles: Stack) -> NewGreys:
    """Blur, thicker or thinner strokes, blotches, grain, and anything from grey to binarised."""
    if _random(chance) < 0.4:
        distortion.blur(canvas, np.float32(_uniform(chance, 0.1, 0.33)))
    middle = (ink + paper) / 2 + (paper - ink) * _uniform(chance, -0.2, 0.2)
    hardness = 12.0 if _random(chance) < 0.15 else math.exp(_uniform(chance, -0.2, 0.8))
    texture = distortion.Texture(
        tiles,
        down=int(_random(chance) * distortion.TEXTURE_SIZE),
        across=int(_random(chance) * distortion.TEXTURE_SIZE),
        blotches=(paper - ink) * _uniform(chance, 0.0, 0.12),
        grain=(paper - ink) * _uniform(chance, 0.0, 0.06),
    )
    return distortion.shade(canvas, texture, middle, 255 * hardness / (paper - ink))


@typed_kernel
def _vary(pixels: Greys, input_height: int, seed: int, tiles: Stack) -> NewGreys:
    chance = np.empty(1, np.int64)
    chance[0] = seed
    ink, paper = distortion.ink_and_paper(pixels)
    return _reink(chance, _reframe(chance, pixels, input_height, paper), ink, paper, tiles)


@functools.cache
def _textures() -> Floats:
    """Smooth noise and white noise, each of unit variance and seamless when repeated."""
    size = distortion.TEXTURE_SIZE
    white = np.random.default_rng(0).standard_normal((size, size))
    smooth = white[::-1].T
    for axis in (0, 1) * 8:
        smooth = smooth + np.roll(smooth, 1, axis) + np.roll(smooth, -1, axis)
    return np.tile(np.array([smooth / smooth.std(), white], np.float32, order="C"), 2)
