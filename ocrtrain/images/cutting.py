"""Cuts a line out of a page, and frames it as Tesseract's page recognition would."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.images.loading import MAX_LINE_PIXELS, to_grey
from ocrtrain.images.straightening import resample_along

# Tesseract adds this much on each side of a line's ink, at any resolution.
PADDING = 4

Mask = NDArray[np.bool_]


class Patch(NamedTuple):
    """The rectangle of a page that holds an outline."""

    pixels: Pixels
    inside: Mask
    # Where its first pixel and the corners of its outline are on the page, as (x, y).
    origin: Integers
    corners: Floats
    # The colour of most of what is inside, which is nearly always the paper.
    median: Pixels

    def ink(self) -> Mask:
        return ink_of(self.pixels, self.median) & self.inside


def cut_box(page: Pixels, left: int, top: int, right: int, bottom: int) -> Pixels:
    rows = slice(max(0, top - PADDING), max(0, bottom + PADDING))
    return page[rows, max(0, left - PADDING) : max(0, right + PADDING)]


def patch_of(page: Pixels, *outlines: Floats) -> Patch | None:
    """What the outlines cover together.

    None if that is off the page, has no area, or is far too large for a line.
    """
    polygons = [polygon for polygon in map(as_polygon, outlines) if len(polygon) > 2]
    if not polygons:
        return None
    corners = np.concatenate(polygons)
    low = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
    high = np.minimum(np.ceil(corners.max(axis=0)) + 1, page.shape[1::-1]).astype(int)
    if (high - low).min() < 2 or (high - low).prod() > MAX_LINE_PIXELS:
        return None
    pixels = page[low[1] : high[1], low[0] : high[0]]
    inside = mask_of([polygon - low for polygon in polygons], pixels.shape)
    if not inside.any():
        return None
    median = median_colour(pixels[inside])
    return Patch(pixels=pixels, inside=inside, origin=low, corners=corners, median=median)


def as_polygon(outline: Floats) -> Floats:
    """Two points are the opposite corners of a box."""
    if len(outline) != 2:
        return outline
    (left, top), (right, bottom) = outline
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def mask_of(polygons: Sequence[Floats], shape: Sequence[int]) -> Mask:
    """Which pixels of an image of this shape lie in any of the polygons."""
    stencil = Image.new("L", (shape[1], shape[0]))
    drawing = ImageDraw.Draw(stencil)
    for polygon in polygons:
        if len(polygon) > 2:
            drawing.polygon(polygon.ravel().tolist(), fill=1, outline=1)
    return np.asarray(stencil).view(bool)


def median_colour(colours: Pixels) -> Pixels:
    """Of a row of greys or colours, rounded down."""
    if colours.ndim == 2:
        return np.array([median_colour(channel) for channel in colours.T], np.uint8)
    lower, upper = (len(colours) - 1) // 2, len(colours) // 2
    # Most of a line is paper, so the median of a sample is often that of all. Checking is quick.
    sample = np.sort(colours[::61], kind="stable")
    guess = sample[len(sample) // 2]
    if np.count_nonzero(colours < guess) <= lower and np.count_nonzero(colours <= guess) > upper:
        return np.array(guess)
    middles = np.searchsorted(np.bincount(colours).cumsum(), [lower, upper], side="right")
    return np.array(middles.sum() // 2, np.uint8)


def ink_of(pixels: Pixels, paper: Pixels) -> Mask:
    """What differs from the paper by nearly half as much as anything does."""
    grey, level = to_grey(pixels), _grey_level(paper)
    reach = int(0.45 * max(level - int(grey.min()), int(grey.max()) - level))
    result: Mask = (grey < max(0, level - reach)) | (grey > min(255, level + reach))
    return result


def _grey_level(colour: Pixels) -> int:
    return int(to_grey(np.asarray(colour)[None, None])[0, 0])


def paper_around_heavy_type(page: Pixels, patch: Patch) -> Pixels | None:
    """The paper's colour, where ink covers so much of the outline that its median is not that."""
    left, top = patch.origin
    height, width = patch.inside.shape
    surroundings = cut_box(page, left, top, left + width, top + height)
    edges = surroundings[0], surroundings[-1], surroundings[:, 0], surroundings[:, -1]
    paper = median_colour(np.concatenate(edges))
    around, median = _grey_level(paper), _grey_level(patch.median)
    if around <= median:
        return None
    grey = to_grey(patch.pixels)
    # The usual case, settled without sorting: there is ink far darker than the median.
    far_darker = (grey <= around - (around - median) / 0.3) & patch.inside
    if np.count_nonzero(far_darker) > 0.05 * np.count_nonzero(patch.inside) + 2:
        return None
    darkest, lightest = np.percentile(grey[patch.inside], (5, 99))
    if around - median <= 0.3 * (around - darkest) or lightest < (around + median) / 2:
        return None
    return None if _is_slab((grey < (around + median) / 2) & patch.inside) else paper


def _is_slab(dark: Mask) -> bool:
    """Whether it is one band of even thickness: the ground of light letters, and no letters."""
    columns = np.flatnonzero(dark.any(axis=0))
    band = dark[:, columns[0] : columns[-1] + 1]
    thickness = (len(band) - band[::-1].argmax(axis=0) - band.argmax(axis=0)) * band.any(axis=0)
    thinnest, usual = np.percentile(thickness, (3, 50))
    return bool(thinnest > 0.8 * usual and len(thickness) > 1.5 * usual)


def cut_line(patch: Patch, baseline: Floats, paper: Pixels) -> Pixels:
    """What lies inside the outline, on plain paper, turned so that `baseline` runs rightwards."""
    inside = patch.inside if patch.pixels.ndim == 2 else patch.inside[..., None]
    line = np.full_like(patch.pixels, paper, order="C")
    np.copyto(line, patch.pixels, where=inside)
    if has_direction(baseline):
        corners = np.clip(patch.corners - patch.origin, 0, line.shape[1::-1])
        line = _straighten(line, Ruler(baseline - patch.origin), corners, paper)
    return _frame(line, paper)


def has_direction(baseline: Floats) -> bool:
    return len(baseline) > 1 and math.dist(baseline[0].tolist(), baseline[-1].tolist()) > 1e-3


class Ruler:
    """Measures along a baseline's chord, and down from the baseline itself."""

    def __init__(self, baseline: Floats) -> None:
        chord = baseline[-1] - baseline[0]
        self.along = chord / np.hypot(*chord)
        self.down = np.array([-self.along[1], self.along[0]])
        order = np.argsort(baseline @ self.along)
        self.positions = (baseline @ self.along)[order]
        self._levels = (baseline @ self.down)[order]

    def depths(self, points: Floats) -> Floats:
        result: Floats = points @ self.down - self.level(points @ self.along)
        return result

    def points(self, positions: Floats, depths: Floats) -> tuple[Floats, Floats]:
        """x and y, each with a row for every depth and a column for every position."""
        down = depths[:, None] + self.level(positions)
        return (
            positions * self.along[0] + down * self.down[0],
            positions * self.along[1] + down * self.down[1],
        )

    def level(self, positions: Floats) -> Floats:
        """How far down the baseline lies at these positions."""
        result: Floats = np.interp(positions, self.positions, self._levels)
        return result


def _straighten(line: Pixels, ruler: Ruler, corners: Floats, paper: Pixels) -> Pixels:
    """Turn the baseline's chord level, then shift each column by the baseline's height there."""
    positions, depths = corners @ ruler.along, ruler.depths(corners)
    # A baseline that strays far from its outline must not ask for a huge image.
    deepest = min(depths.max(), depths.min() + sum(line.shape[:2]))
    positions = np.arange(np.floor(positions.min()), positions.max() + 1)
    depths = np.arange(np.floor(depths.min()), deepest + 1)
    framed = np.empty((line.shape[0] + 3, line.shape[1] + 3, *line.shape[2:]), np.uint8)
    framed[:], framed[1:-2, 1:-2] = paper, line
    levels = ruler.level(positions)

    def resampled(channel: Pixels) -> Pixels:
        return resample_along(np.ascontiguousarray(channel), ruler.along, positions, levels, depths)

    if line.ndim == 2:
        return resampled(framed)
    return np.dstack([resampled(framed[..., channel]) for channel in range(3)])


def _frame(line: Pixels, paper: Pixels) -> Pixels:
    """Crop to the ink, and pad. Outlines are often loose, and a margin shrinks the letters."""
    ink = ink_of(line, paper)
    if not ink.any():
        return line
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    framed = np.empty((*np.add(line.shape[:2], 2 * PADDING), *line.shape[2:]), np.uint8)
    framed[:], framed[PADDING:-PADDING, PADDING:-PADDING] = paper, line
    return framed[rows[0] : rows[-1] + 1 + 2 * PADDING, columns[0] : columns[-1] + 1 + 2 * PADDING]
