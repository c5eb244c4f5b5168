"""From ink to a line image: clean, or as if it had been printed and scanned, or photographed."""

import functools
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.images.cutting import PADDING
from ocrtrain.images.photo import compressed, photograph
from ocrtrain.rendering import kernels
from ocrtrain.rendering.drawing import FAINT, Ink

# Tesseract grows a line's box to the height of ascenders and descenders. In ems.
_ASCENDER, _DESCENDER = 0.72, 0.2
_X_HEIGHT = 0.5
# Whoever cuts a line out of a photo leaves up to this many ems around it.
_PHOTO_MARGIN = 0.6
_MOST_IN_HAIRLINES = 0.2


class _Bounds(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int


def clean(ink: Ink, vertical: bool) -> Pixels:
    coverage = _crop(ink.coverage, _box(ink, full_height=not vertical), [PADDING] * 4)
    result: Pixels = 255 - coverage
    return result


def scanned(ink: Ink, vertical: bool, random: np.random.Generator) -> Pixels:
    if not vertical and random.random() < 0.7:
        ink = _reproportioned(ink, random)
    box = _box(ink, full_height=not vertical and random.random() < 0.35)
    tight = random.random() < 0.5
    margins = random.integers(0, 2 if tight else 2 + round(0.2 * ink.em), 4) + random.integers(0, 4)
    coverage = ink.coverage
    if random.random() < 0.15:
        coverage = _with_neighbours(coverage, box.bottom - box.top, ink.em, random)
    coverage = _crop(coverage, box, margins.tolist())
    share = coverage * np.float32(1 / 255)
    if random.random() < 0.15:
        _fade_hairlines(share, ink.em, random)
    return _scan(_print(share, ink.em, random), ink.em, random)


def hand_pressed(ink: Ink, vertical: bool, random: np.random.Generator) -> Pixels:
    """Hand-cut type, set solid and inked unevenly, on thin and spotted paper."""
    uniform, em = random.uniform, ink.em
    if not vertical:
        ink = _reproportioned(ink, random)
    share = _cut_from_page(ink, vertical, random, closest_lines=0.85)
    down, across = np.zeros_like(share), np.zeros_like(share)
    for shift in (down, across):
        _mottle(shift, em * uniform(0.15, 0.4), em * uniform(0.002, 0.014), random)
    share = kernels.displaced(share, down, across)
    if random.random() < 0.25:
        _fade_hairlines(share, em, random)
    printed = _print(share, em, random, unevenness=1.7)
    if random.random() < 0.3:  # The other side of the leaf shows through.
        ghost = np.roll(share[:, ::-1], random.integers(len(share)), axis=0)
        printed += uniform(0.08, 0.3) * kernels.blur(np.ascontiguousarray(ghost), 0.04 * em)
    _add_specks(printed, em, random)
    return _scan(np.minimum(printed, 1), em, random)


def typewritten(ink: Ink, vertical: bool, random: np.random.Generator) -> Pixels:
    """Struck with uneven force, through a ribbon or through carbon paper."""
    uniform, em = random.uniform, ink.em
    if random.random() < 0.06 and not vertical:
        ink = _underlined(ink, random)
    share = _cut_from_page(ink, vertical, random, closest_lines=1.1)
    is_carbon = random.random() < 0.4
    if is_carbon:
        share = kernels.blur(share, em * uniform(0.015, 0.035))
    printed = _print(share, em, random, unevenness=1.8 if is_carbon else 1.2)
    # A key that is struck lightly, or askew, prints pale.
    force = np.full_like(printed, uniform(0.8, 1.1))
    _mottle(force, em * uniform(0.4, 0.7), uniform(0.03, 0.17), random)
    _mottle(force, 1.5, uniform(0, 0.15), random)
    printed *= np.clip(force, 0.45, 1)
    _add_specks(printed, em, random)
    return _scan(printed, em, random)


def photographed(ink: Ink, vertical: bool, random: np.random.Generator) -> Pixels:
    coverage = _crop(ink.coverage, _box(ink, full_height=False), [1] * 4)
    return photograph(coverage, ink.em, _PHOTO_MARGIN, random)


def _cut_from_page(
    ink: Ink, vertical: bool, random: np.random.Generator, closest_lines: float
) -> Floats:
    """As Tesseract cuts it: to the type's full height, with parts of the lines above and below.

    `closest_lines` is the least distance between lines, in heights of the line's own ink.
    """
    box = _box(ink, full_height=not vertical and random.random() < 0.8)
    coverage = ink.coverage
    if random.random() < 0.6:
        height = round((box.bottom - box.top) * random.uniform(closest_lines, 1.3))
        coverage = _with_neighbours(coverage, height, ink.em, random)
    margins = random.integers(1, 2 + round(0.15 * ink.em), 4)
    result: Floats = _crop(coverage, box, margins.tolist()) * np.float32(1 / 255)
    return result


def _underlined(ink: Ink, random: np.random.Generator) -> Ink:
    box, coverage = _box(ink, full_height=False), ink.coverage.copy()
    top = round(ink.baseline + ink.em * random.uniform(0.1, 0.22))
    coverage[top : top + max(1, round(0.05 * ink.em)), box.left : box.right] = 255
    return ink._replace(coverage=coverage)


def _add_specks(coverage: Floats, em: float, random: np.random.Generator) -> None:
    """Adds specks of dirt. They are smaller than a full stop, so that the two can be told apart."""
    height, width = coverage.shape
    for _ in range(random.poisson(random.choice([0, 0.1, 0.5]) * width / em)):
        top, left = random.integers(height), random.integers(width)
        rows, columns = random.integers(1, 2 + round(0.05 * em), 2)
        coverage[top : top + rows, left : left + columns] = random.uniform(0.4, 1)


def _reproportioned(ink: Ink, random: np.random.Generator) -> Ink:
    """Typefaces differ in their x-height, in their descenders, and in where the bar of e lies.

    A model that has seen only low bars reads the e of Times or Garamond as c.
    """
    small = _X_HEIGHT * random.uniform(0.85, 1.05)
    waist, depth = small * random.uniform(0.44, 0.66), _DESCENDER * random.uniform(0.85, 1.25)
    old = [2, _ASCENDER, _X_HEIGHT, _X_HEIGHT / 2, 0, -_DESCENDER, -2]
    new = [2, _ASCENDER, small, waist, 0, -depth, -2]
    rows_of = ink.baseline - ink.em * np.array([new, old])
    sources = np.interp(np.arange(len(ink.coverage)) + 0.5, *rows_of).astype(int)
    reproportioned = ink.coverage.take(sources, axis=0, mode="clip")
    # A lone hairline may fall between the rows.
    return ink._replace(coverage=reproportioned) if reproportioned.max() > FAINT else ink


def _box(ink: Ink, full_height: bool) -> _Bounds:
    """The box to cut. Low ink, such as a row of dashes, always gets the full height of the type."""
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


def _fade_hairlines(coverage: Floats, em: float, random: np.random.Generator) -> None:
    """Scans lose thin level strokes even where the stems are heavy, so that e looks like c."""
    rows = max(2, round(em * random.uniform(0.04, 0.075)))
    framed = np.pad(coverage, ((rows - 1, rows - 1), (0, 0)))
    cores = functools.reduce(np.minimum, _shifted_down(framed, rows))
    hairlines = coverage - functools.reduce(np.maximum, _shifted_down(cores, rows))
    # In a light typeface most of the ink is hairlines. Fading them would wipe out the letters.
    if hairlines.sum() < _MOST_IN_HAIRLINES * coverage.sum():
        coverage -= np.float32(random.uniform(0.4, 1)) * hairlines


def _shifted_down(values: Floats, count: int) -> list[Floats]:
    return [values[shift : len(values) - count + 1 + shift] for shift in range(count)]


def _print(
    coverage: Floats, em: float, random: np.random.Generator, unevenness: float = 1
) -> Floats:
    """Ink spreads or starves, unevenly. Corners round off, edges fray, and hairlines may break."""
    uniform = random.uniform
    soft = kernels.blur(coverage, em * uniform(0.008, 0.028))
    # Thin strokes lose strength in the blur, and must not vanish whole.
    strength, noise = kernels.stroke_strength(soft, coverage), np.zeros_like(soft)
    _mottle(noise, max(1.5, em * uniform(0.03, 0.08)), strength * uniform(0, 0.12), random)
    _mottle(noise, em * uniform(0.3, 2), strength * uniform(0, 0.06 * unevenness), random)
    threshold, hardness = strength * uniform(0.17, 0.62), uniform(1.7, 4.5) / strength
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
    return compressed(pixels, int(random.integers(25, 80))) if random.random() < 0.3 else pixels
