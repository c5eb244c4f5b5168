"""From ink to a line image: clean, or as if it had been printed and scanned."""

import io

import numpy as np
from PIL import Image

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.images.cutting import PADDING
from ocrtrain.rendering.drawing import Ink

# Tesseract grows a line's box to the height of ascenders and descenders. In ems.
_ASCENDER, _DESCENDER = 0.72, 0.2


def clean(ink: Ink, vertical: bool) -> Pixels:
    coverage = _crop(ink.coverage, _box(ink, full_height=not vertical), [PADDING] * 4)
    result: Pixels = (255.5 - 255 * coverage).astype(np.uint8)
    return result


def degrade(ink: Ink, vertical: bool, random: np.random.Generator) -> Pixels:
    box = _box(ink, full_height=not vertical and random.random() < 0.35)
    tight = random.random() < 0.5
    margins = random.integers(0, 2 if tight else 2 + round(0.2 * ink.em), 4) + random.integers(0, 4)
    coverage = ink.coverage
    if random.random() < 0.15:
        coverage = _with_neighbours(coverage, box[1] - box[0], ink.em, random)
    coverage = _print(_crop(coverage, box, margins.tolist()), ink.em, random)
    return _scan(coverage, ink.em, random)


def _box(ink: Ink, full_height: bool) -> tuple[int, int, int, int]:
    """Top, bottom, left and right. A line of dashes must not be blown up to full size."""
    rows, columns = (np.flatnonzero(ink.coverage.max(axis=axis) > 0.1) for axis in (1, 0))
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    if full_height or bottom - top < 0.4 * ink.em:
        top = min(top, round(ink.baseline - _ASCENDER * ink.em))
        bottom = max(bottom, round(ink.baseline + _DESCENDER * ink.em))
    return top, bottom, int(columns[0]), int(columns[-1]) + 1


def _crop(coverage: Floats, box: tuple[int, int, int, int], margins: list[int]) -> Floats:
    top, bottom, left, right = box
    rows = slice(max(0, top - margins[0]), bottom + margins[1])
    return coverage[rows, max(0, left - margins[2]) : right + margins[3]]


def _with_neighbours(
    coverage: Floats, height: int, em: float, random: np.random.Generator
) -> Floats:
    """The same ink again, a line higher or lower and shifted along."""
    result = coverage.copy()
    for direction in (1, -1):
        pitch = round(max(height, 0.9 * em) * random.uniform(0.95, 1.15))
        if random.random() < 0.6:
            moved = np.roll(coverage, random.integers(coverage.shape[1]), axis=1)[::direction]
            target = result[::direction][pitch:]
            np.maximum(target, moved[: len(target)], out=target)
    return result


def _field(shape: tuple[int, ...], grain: float, random: np.random.Generator) -> Floats:
    """Smooth noise with features `grain` pixels across, and a deviation near 1."""
    coarse = random.standard_normal([int(side / grain) + 2 for side in shape], np.float32)
    result: Floats = (
        np.asarray(Image.fromarray(coarse).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))
        * 1.5
    )
    return result


def _blur(values: Floats, sigma: float) -> Floats:
    passes = int(2 * sigma**2) + 1
    side = np.float32(sigma**2 / (2 * passes))
    for _ in range(passes):
        framed = np.pad(values, 1, mode="edge")
        values = (1 - 2 * side) * framed[1:-1] + side * (framed[:-2] + framed[2:])
        values = (1 - 2 * side) * values[:, 1:-1] + side * (values[:, :-2] + values[:, 2:])
    return values


def _print(coverage: Floats, em: float, random: np.random.Generator) -> Floats:
    """Ink spreads or starves, unevenly. Corners round off, edges fray, and hairlines may break."""
    uniform = random.uniform
    soft = _blur(coverage, em * uniform(0.008, 0.028))
    # Thin strokes lose strength in the blur, and must not vanish whole.
    strength = (
        float(np.percentile(soft[:, ::3][coverage[:, ::3] > 0.05], 85))
        if coverage[:, ::3].max() > 0.05
        else 1
    )
    threshold = strength * uniform(0.25, 0.62)
    rough = _field(soft.shape, max(1.5, em * uniform(0.03, 0.08)), random) * uniform(0, 0.12)
    uneven = _field(soft.shape, em * uniform(0.3, 2), random) * uniform(0, 0.06)
    disturbed = soft + strength * (rough + uneven) * np.minimum(4 * soft + uniform(0, 0.5), 1)
    result: Floats = np.clip((disturbed - threshold) * (uniform(1.5, 4) / strength) + 0.5, 0, 1)
    return np.clip((result - 0.12) / 0.88, 0, 1)


def _scan(coverage: Floats, em: float, random: np.random.Generator) -> Pixels:
    uniform = random.uniform
    if random.random() < 0.12 and em > 24:  # a low resolution
        factor = uniform(18, 24) / em
        size = [max(2, round(side * factor)) for side in coverage.shape[::-1]]
        coverage = np.asarray(
            Image.fromarray(coverage).resize((size[0], size[1]), Image.Resampling.BOX)
        )
    elif random.random() < 0.55:
        specks = random.integers(
            0, coverage.size, random.poisson(coverage.size * 1e-4) * (random.random() < 0.3)
        )
        binary = np.where(coverage > 0.43, np.uint8(0), np.uint8(255))
        binary.ravel()[specks] = 0
        return binary
    paper, dark = uniform(170, 255), uniform(0, 80)
    grey = paper + (dark - paper) * _blur(coverage, em * uniform(0.003, 0.02))
    grey += _field(grey.shape, em * uniform(0.1, 1), random) * uniform(0, 5)
    grey += (random.random(grey.shape, np.float32) - 0.5) * uniform(0, 25)
    pixels: Pixels = np.clip(grey, 0, 255).astype(np.uint8)
    if random.random() < 0.3 and pixels.shape[1] < 65_000:
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", quality=int(random.integers(25, 80)))
        pixels = np.asarray(Image.open(file))
    return pixels
