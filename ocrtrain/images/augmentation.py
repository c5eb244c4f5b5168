"""Random changes that cover what Tesseract will really feed a model.

A line is redrawn on a canvas somewhat finer than the network's input, then prepared as usual.
"""

import functools
import math
import random as chance  # In a kernel this is numba's generator, which each thread has to itself.

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.jit import inlined, typed_kernel
from ocrtrain.compiled.layouts import Greys, Matrix, NewGreys, Row, Stack
from ocrtrain.images import distortion
from ocrtrain.images.photo import photograph

# Height of the canvas over that of the network's input. It is in Leptonica's area-mean range.
_OVERSAMPLING = 1.5


def augment(pixels: Pixels, input_height: int, seed: int) -> Pixels:
    """Of `seed`, 32 bits count."""

    def vary(grey: Pixels) -> Pixels:
        return _vary(np.ascontiguousarray(grey), input_height, seed, _textures())

    # Every channel gets the same draws.
    return vary(pixels) if pixels.ndim == 2 else np.dstack([vary(pixels[..., c]) for c in range(3)])


def augment_as_photo(grey: Pixels, random: np.random.Generator) -> Pixels:
    ink, paper = distortion.ink_and_paper(np.ascontiguousarray(grey))
    coverage = np.interp(np.arange(256), (ink, paper), (255, 0)).astype(np.uint8)[grey]
    # A line with its margins is a little more than an em high.
    return photograph(coverage, em=0.8 * len(grey), room=0.3, random=random)


@inlined
def _uniform(low: float, high: float) -> float:
    return low + (high - low) * chance.random()


@inlined
def _sometimes(share: float, value: float) -> float:
    return value if chance.random() < share else 0.0


@typed_kernel
def _wobble(curve: Row, start: float, end: float, spans: float, size: float) -> None:
    """A straight line from `start` to `end`, plus a random one that turns about `spans` times."""
    knots = np.empty(int(spans) + 2, np.float32)
    for k in range(len(knots)):
        knots[k] = chance.gauss(0.0, size)
    for j in range(len(curve)):
        along = j / (len(curve) - 1)
        place = along * (len(knots) - 1)
        k = min(int(place), len(knots) - 2)
        off = knots[k] + (place - k) * (knots[k + 1] - knots[k])
        curve[j] = start + along * (end - start) + off


@typed_kernel
def _reframe(pixels: Greys, input_height: int, paper: float) -> Matrix:
    """Other margins, width, slant, skew and waviness, and slivers of neighbouring lines."""
    height, width = pixels.shape
    if chance.random() < 0.4:
        margin = _uniform(0.0, 0.25)
        top, bottom = margin + _uniform(-0.04, 0.04), margin + _uniform(-0.04, 0.04)
        left, right = margin * _uniform(0.3, 2.0), margin * _uniform(0.3, 2.0)
    else:
        top, bottom = _uniform(-0.05, 0.06), _uniform(-0.05, 0.06)
        left, right = _sometimes(0.5, _uniform(0.0, 0.12)), _sometimes(0.5, _uniform(0.0, 0.12))
    frame_height = height * (1 + top + bottom)
    rows = max(1, round(min(frame_height, _OVERSAMPLING * input_height * _uniform(0.97, 1.05))))
    step, stretch = frame_height / rows, math.exp(_uniform(-0.15, 0.15))
    columns = max(2, round((width + (left + right) * height) * stretch / step))
    skew = _uniform(-1.0, 1.0) * min(0.1 * height, 0.02 * width)
    first_row, ems = -top * height + (step - 1) / 2, width / height
    curves = np.empty((3, columns), np.float32)
    _wobble(curves[0], -left * height, width - 1 + right * height, 2 * ems, 0.02 * height)
    _wobble(curves[1], first_row - skew / 2, first_row + skew / 2, ems / 2, 0.012 * height)
    _wobble(curves[2], step, step, ems / 2, 0.012 * height / rows)
    return distortion.warp(
        pixels,
        rows,
        curves,
        slant=np.float32(chance.gauss(0.0, 0.06) * step),
        fill=np.float32(paper if chance.random() < 0.5 else 255),
        # A neighbour is this line again, shifted along and one line pitch away.
        pitch_above=np.float32(_sometimes(0.2, _uniform(0.95, 1.2) * height)),
        pitch_below=np.float32(_sometimes(0.2, _uniform(0.95, 1.2) * height)),
        neighbour_shift=np.float32(chance.random() * width),
    )


@typed_kernel
def _reink(canvas: Matrix, ink: float, paper: float, tiles: Stack) -> NewGreys:
    """Blur, thicker or thinner strokes, blotches, grain, and anything from grey to binarised."""
    if chance.random() < 0.4:
        distortion.blur(canvas, np.float32(_uniform(0.1, 0.33)))
    middle = (ink + paper) / 2 + (paper - ink) * _uniform(-0.2, 0.2)
    hardness = 12.0 if chance.random() < 0.15 else math.exp(_uniform(-0.2, 0.8))
    texture = distortion.Texture(
        tiles,
        down=int(chance.random() * distortion.TEXTURE_SIZE),
        across=int(chance.random() * distortion.TEXTURE_SIZE),
        blotches=(paper - ink) * _uniform(0.0, 0.12),
        grain=(paper - ink) * _uniform(0.0, 0.06),
    )
    return distortion.shade(canvas, texture, middle, 255 * hardness / (paper - ink))


@typed_kernel
def _vary(pixels: Greys, input_height: int, seed: int, tiles: Stack) -> NewGreys:
    chance.seed(seed)
    ink, paper = distortion.ink_and_paper(pixels)
    return _reink(_reframe(pixels, input_height, paper), ink, paper, tiles)


@functools.cache
def _textures() -> Floats:
    """Smooth noise and white noise, each of unit variance and seamless when repeated."""
    size = distortion.TEXTURE_SIZE
    white = np.random.default_rng(0).standard_normal((size, size))
    smooth = white[::-1].T
    for axis in (0, 1) * 8:
        smooth = smooth + np.roll(smooth, 1, axis) + np.roll(smooth, -1, axis)
    return np.tile(np.array([smooth / smooth.std(), white], np.float32, order="C"), 2)
