"""From ink to a line image: clean, or as if it had been printed and scanned."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.images.cutting import PADDING
from ocrtrain.rendering import kernels
from ocrtrain.rendering.drawing import FAINT, Ink

# Tesseract grows a line's box to the height of ascenders and descenders. In ems.
_ASCENDER, _DESCENDER = 0.72, 0.2


class _Bounds(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int


def clean(ink: Ink, vertical: bool) -> Pixels:
    coverage = _crop(ink.coverage, _box(ink, full_height=not vertical), [PADDING] * 4)
    result: Pixels = 255 - coverage
    return result


def degrade(ink: Ink, vertical: bool, random: np.random.Generator) -> Pixels:
    box = _box(ink, full_height=not vertical and random.random() < 0.35)
    tight = random.random() < 0.5
    margins = random.integers(0, 2 if tight else 2 + round(0.2 * ink.em), 4) + random.integers(0, 4)
    coverage = ink.coverage
    if random.random() < 0.15:
        coverage = _with_neighbours(coverage, box.bottom - box.top, ink.em, random)
    coverage = _crop(coverage, box, margins.tolist())
    return _scan(_print(coverage * np.float32(1 / 255), ink.em, random), ink.em, random)


def _box(ink: Ink, full_height: bool) -> _Bounds:
    """A line of dashes must not be blown up to full size."""
    rows, columns = (np.flatnonzero(ink.coverage.max(axis=axis) > FAINT) for axis in (1, 0))
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    if full_height or bottom - top < 0.4 * ink.em:
        top = min(top, round(ink.baseline - _ASCENDER * ink.em))
        bottom = max(bottom, round(ink.baseline + _DESCENDER * ink.em))
    return _Bounds(top, bottom, left=int(columns[0]), right=int(columns[-1]) + 1)


def _crop(coverage: Pixels, box: _Bounds, margins: list[int]) -> Pixels:
    above, below, before, after = margins
    rows = slice(max(0, box.top - above), box.bottom + below)
    return coverage[rows, max(0, box.left - before) : box.right + after]


def _with_neighbours(
    coverage: Pixels, height: int, em: float, random: np.random.Generator
) -> Pixels:
    """The same ink again, a line higher or lower and shifted along."""
    result = coverage.copy()
    for direction in (1, -1):
        pitch = round(max(height, 0.9 * em) * random.uniform(0.95, 1.15))
        if random.random() < 0.6:
            moved = np.roll(coverage, random.integers(coverage.shape[1]), axis=1)[::direction]
            target = result[::direction][pitch:]
            np.maximum(target, moved[: len(target)], out=target)
    return result


def _mottle(target: Floats, grain: float, deviation: float, random: np.random.Generator) -> None:
    """Add smooth noise with features `grain` pixels across."""
    coarse = random.standard_normal([int(side / grain) + 2 for side in target.shape], np.float32)
    kernels.add_enlarged(target, coarse, 1.5 * deviation)


def _print(coverage: Floats, em: float, random: np.random.Generator) -> Floats:
    """Ink spreads or starves, unevenly. Corners round off, edges fray, and hairlines may break."""
    uniform = random.uniform
    soft = kernels.blur(coverage, em * uniform(0.008, 0.028))
    # Thin strokes lose strength in the blur, and must not vanish whole.
    strength, noise = kernels.stroke_strength(soft, coverage), np.zeros_like(soft)
    _mottle(noise, max(1.5, em * uniform(0.03, 0.08)), strength * uniform(0, 0.12), random)
    _mottle(noise, em * uniform(0.3, 2), strength * uniform(0, 0.06), random)
    threshold, hardness = strength * uniform(0.25, 0.62), uniform(1.7, 4.5) / strength
    kernels.press(soft, noise, uniform(0, 0.5), threshold, hardness)
    return soft


def _scan(coverage: Floats, em: float, random: np.random.Generator) -> Pixels:
    uniform = random.uniform
    if random.random() < 0.12 and em > 24:  # a low resolution
        factor = uniform(18, 24) / em
        size = [max(2, round(side * factor)) for side in coverage.shape[::-1]]
        coverage = np.array(
            Image.fromarray(coverage).resize((size[0], size[1]), Image.Resampling.BOX)
        )
    elif random.random() < 0.55:
        specks = random.integers(
            0, coverage.size, random.poisson(coverage.size * 1e-4) * (random.random() < 0.3)
        )
        binary: Pixels = (coverage <= 0.43) * np.uint8(255)
        binary.ravel()[specks] = 0
        return binary
    grain = uniform(0, 25)
    noise = grain * random.random(coverage.shape, np.float32)
    _mottle(noise, em * uniform(0.1, 1), uniform(0, 5), random)
    soft = kernels.blur(coverage, em * uniform(0.003, 0.02))
    pixels = kernels.expose(soft, noise, uniform(170, 255) - grain / 2, uniform(0, 80) - grain / 2)
    if random.random() < 0.3 and pixels.shape[1] < 65_000:
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", quality=int(random.integers(25, 80)))
        pixels = np.asarray(Image.open(file))
    return pixels
