"""Cuts a line out of a page, and frames it as Tesseract's page recognition would."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.images.counting import bounds_beyond, count_greys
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
    x, y = corners.T.tolist()
    left, top = max(math.floor(min(x)), 0), max(math.floor(min(y)), 0)
    right, bottom = max(math.ceil(max(x)) + 1, 0), max(math.ceil(max(y)) + 1, 0)
    pixels, origin = page[top:bottom, left:right], np.array([left, top])
    height, width = pixels.shape[:2]
    if min(height, width) < 2 or height * width > MAX_LINE_PIXELS:
        return None
    inside = mask_of([polygon - origin for polygon in polygons], pixels.shape)
    if not inside.any():
        return None
    median = _median_inside(pixels, inside)
    return Patch(pixels=pixels, inside=inside, origin=origin, corners=corners, median=median)


def as_polygon(outline: Floats) -> Floats:
    """Two points are the opposite corners of a box."""
    if len(outline) != 2:
        return outline
    (left, top), (right, bottom) = outline
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def mask_of(polygons: Sequence[Floats], shape: Sequence[int]) -> Mask:
    """Which pixels of an image of this shape lie in any of the polygons."""
    mask = np.zeros(shape[:2], np.uint8)
    # Pillow draws straight into the array. Copying its own image out would take longer than that.
    stencil = Image.frombuffer("L", (shape[1], shape[0]), mask, "raw", "L", 0, 1)
    stencil.readonly = 0
    drawing = ImageDraw.Draw(stencil)
    for polygon in polygons:
        if len(polygon) > 2:
            drawing.polygon(polygon.ravel().tolist(), fill=1, outline=1)
    return mask.view(bool)


def median_colour(colours: Pixels) -> Pixels:
    """Of a row of greys or colours, rounded down."""
    if colours.ndim == 2:
        return np.array([median_colour(channel) for channel in colours.T], np.uint8)
    return _median_of(np.bincount(colours))


def _median_inside(pixels: Pixels, inside: Mask) -> Pixels:
    if pixels.ndim == 3:
        return np.array([_median_inside(pixels[..., c], inside) for c in range(3)], np.uint8)
    return _median_of(count_greys(np.array(pixels, order="C"), inside))


def _median_of(counts: Integers) -> Pixels:
    """From how often each grey occurs."""
    running = counts.cumsum()
    total = running.item(-1)
    lower, upper = running.searchsorted([(total - 1) // 2, total // 2], side="right").tolist()
    return np.array((lower + upper) // 2, np.uint8)


def ink_of(pixels: Pixels, paper: Pixels) -> Mask:
    grey = to_grey(pixels)
    low, high = _greys_of_paper(grey, paper)
    result: Mask = (grey < low) | (grey > high)
    return result


def _greys_of_paper(grey: Pixels, paper: Pixels) -> tuple[int, int]:
    """Ink lies beyond these: it differs from the paper by nearly half as much as anything does."""
    level = _grey_level(paper)
    reach = int(0.45 * max(level - int(grey.min()), int(grey.max()) - level))
    return max(0, level - reach), min(255, level + reach)


def _grey_level(colour: Pixels) -> int:
    return int(to_grey(colour[None, None])[0, 0] if np.ndim(colour) else colour)


def paper_around_heavy_type(page: Pixels, patch: Patch) -> Pixels | None:
    """The paper's colour, where ink covers so much of the outline that its median is not that."""
    left, top = patch.origin.tolist()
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
    height, width, *depth = patch.pixels.shape
    # With the border that `resample_along` needs.
    framed = np.full((height + 3, width + 3, *depth), paper, np.uint8)
    np.copyto(line := framed[1:-2, 1:-2], patch.pixels, where=inside)
    if not has_direction(baseline):
        return _frame(np.ascontiguousarray(line), paper)
    corners = np.minimum(np.maximum(patch.corners - patch.origin, 0), (width, height))
    return _frame(_straighten(framed, Ruler(baseline - patch.origin), corners), paper)


def has_direction(baseline: Floats) -> bool:
    return len(points := baseline.tolist()) > 1 and math.dist(points[0], points[-1]) > 1e-3


class Interval(NamedTuple):
    least: float
    most: float


class Ruler:
    """Measures along a baseline's chord, and down from the baseline itself."""

    def __init__(self, baseline: Floats) -> None:
        chord = baseline[-1] - baseline[0]
        self.along = chord / np.hypot(chord[0], chord[1])
        self.down = np.array([-self.along[1], self.along[0]])
        positions = baseline @ self.along
        order = positions.argsort()
        self.positions, self._levels = positions[order], (baseline @ self.down)[order]

    def extent(self, points: Floats) -> tuple[Interval, Interval]:
        """How far the points reach along the chord, and down from the baseline."""
        positions = points @ self.along
        along, down = positions.tolist(), (points @ self.down - self.level(positions)).tolist()
        return Interval(min(along), max(along)), Interval(min(down), max(down))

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


def _straighten(framed: Pixels, ruler: Ruler, corners: Floats) -> Pixels:
    """Turn the baseline's chord level, then shift each column by the baseline's height there."""
    along, down = ruler.extent(corners)
    # A baseline that strays far from its outline must not ask for a huge image.
    deepest = min(down.most, down.least + sum(side - 3 for side in framed.shape[:2]))
    positions = np.arange(math.floor(along.least), along.most + 1)
    depths = np.arange(math.floor(down.least), deepest + 1)
    levels = ruler.level(positions)

    def resampled(channel: Pixels) -> Pixels:
        return resample_along(np.ascontiguousarray(channel), ruler.along, positions, levels, depths)

    if framed.ndim == 2:
        return resampled(framed)
    return np.dstack([resampled(framed[..., channel]) for channel in range(3)])


def _frame(line: Pixels, paper: Pixels) -> Pixels:
    """Crop to the ink, and pad. Outlines are often loose, and a margin shrinks the letters."""
    grey = to_grey(line)
    left, top, right, bottom = bounds_beyond(grey, *_greys_of_paper(grey, paper))
    if not right:
        return line
    height, width, *depth = line.shape
    framed = np.full((height + 2 * PADDING, width + 2 * PADDING, *depth), paper, np.uint8)
    framed[PADDING:-PADDING, PADDING:-PADDING] = line
    return framed[top : bottom + 2 * PADDING, left : right + 2 * PADDING].copy()
