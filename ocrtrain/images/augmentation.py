"""Random changes that cover what Tesseract will really feed a model.

A line is redrawn on a canvas somewhat finer than the network's input, then prepared as usual.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.arena import bytes_at
from ocrtrain.compiled.jit import inlined, kernel, typed_kernel
from ocrtrain.compiled.layouts import Greys, Indices, Matrix, NewGreys, Row, Stack, Table
from ocrtrain.images import distortion
from ocrtrain.images.kernels import scale_and_stretch
from ocrtrain.images.loading import to_grey
from ocrtrain.images.photo import photograph
from ocrtrain.images.preparation import InputForm, as_cells, prepare, scale_and_prepare

# Height of the canvas over that of the network's input. It is in Leptonica's area-mean range.
_OVERSAMPLING = 1.5
# In place of a seed.
_UNCHANGED = -1
_FACTOR, _TERM = 6364136223846793005, 1442695040888963407


def augment(pixels: Pixels, input_height: int, seed: int) -> Pixels:
    if pixels.ndim == 3:  # Every channel gets the same draws.
        return np.dstack([augment(pixels[..., c], input_height, seed) for c in range(3)])
    return _vary(np.ascontiguousarray(pixels), input_height, seed, _textures())


def augment_and_prepare(
    lines: Sequence[Pixels], seeds: Sequence[int | None], form: InputForm
) -> list[Floats]:
    """`augment` each line that has a seed, and `prepare` all.

    For greys of a fixed height that is one call without the GIL, whatever the number of lines.
    """
    if form.depth == 3 or not form.height:
        return [_one_by_one(pixels, seed, form) for pixels, seed in zip(lines, seeds, strict=True)]
    # The kernel has only their addresses, so they are held here.
    greys = [_greys(pixels, seed, form) for pixels, seed in zip(lines, seeds, strict=True)]
    facts = [
        (grey.ctypes.data, *grey.shape, _UNCHANGED if seed is None else seed)
        for grey, seed in zip(greys, seeds, strict=True)
    ]
    images = _vary_and_scale(np.array(facts, np.int64), form.scaled_height(0), _textures())
    return [as_cells(image, form) for image in images]


def _greys(pixels: Pixels, seed: int | None, form: InputForm) -> Pixels:
    if pixels.ndim == 3 and seed is None:
        return scale_and_prepare(pixels, form)[0]  # Tesseract scales colours before it mixes them.
    return np.ascontiguousarray(to_grey(pixels))


def _one_by_one(pixels: Pixels, seed: int | None, form: InputForm) -> Floats:
    if seed is not None:
        height = form.scaled_height(len(pixels))
        pixels = augment(pixels if form.colour else to_grey(pixels), height, seed)
    return prepare(pixels, form)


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


@kernel
def _vary_and_scale(lines: Table, input_height: int, tiles: Stack) -> list[Floats]:
    """`lines` is (lines, 4): address, height, width, seed."""
    images = []
    for line in range(len(lines)):
        greys, seed = bytes_at(lines[line, 0], (lines[line, 1], lines[line, 2])), lines[line, 3]
        if seed != _UNCHANGED:
            greys = _vary(greys, input_height, seed, tiles)
        images.append(scale_and_stretch(greys, np.float32(input_height / len(greys)))[1])
    return images


@functools.cache
def _textures() -> Floats:
    """Smooth noise and white noise, each of unit variance and seamless when repeated."""
    size = distortion.TEXTURE_SIZE
    white = np.random.default_rng(0).standard_normal((size, size))
    smooth = white[::-1].T
    for axis in (0, 1) * 8:
        smooth = smooth + np.roll(smooth, 1, axis) + np.roll(smooth, -1, axis)
    return np.tile(np.array([smooth / smooth.std(), white], np.float32, order="C"), 2)
