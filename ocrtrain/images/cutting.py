"""Cuts a line out of a page, and frames it as Tesseract's page recognition would."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.images.loading import MAX_LINE_PIXELS, to_grey

# Tesseract adds this much on each side of a line's ink, at any resolution.
PADDING = 4

Mask = NDArray[np.bool_]


class Patch(NamedTuple):
    """The rectangle of a page that holds an outline."""

    pixels: Pixels
    inside: Mask
    # On the page, as (x, y): its first pixel, and the outline.
    origin: Integers
    corners: Floats
    # The colour of most of what is inside, which is nearly always the paper.
    median: Pixels

    def ink(self) -> Mask:
        return ink_of(self.pixels, self.median) & self.inside


def cut_box(page: Pixels, left: int, top: int, right: int, bottom: int) -> Pixels:
    rows = slice(max(0, top - PADDING), max(0, bottom + PADDING))
    return page[rows, max(0, left - PADDING) : max(0, right + PADDING)]


def patch_of(page: Pixels, outline: Floats) -> Patch | None:
    """None if the outline is off the page, has no area, or is far too large for a line."""
    corners = outline
    if len(corners) == 2:
        (left, top), (right, bottom) = corners
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    if len(corners) < 3:
        return None
    low = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
    high = np.minimum(np.ceil(corners.max(axis=0)) + 1, page.shape[1::-1]).astype(int)
    if (high - low).min() < 2 or (high - low).prod() > MAX_LINE_PIXELS:
        return None
    pixels = page[low[1] : high[1], low[0] : high[0]]
    stencil = Image.new("1", (pixels.shape[1], pixels.shape[0]))
    ImageDraw.Draw(stencil).polygon((corners - low).ravel().tolist(), fill=1, outline=1)
    inside = np.asarray(stencil)
    if not inside.any():
        return None
    median = np.median(pixels[inside], axis=0).astype(np.uint8)
    return Patch(pixels=pixels, inside=inside, origin=low, corners=corners, median=median)


def ink_of(pixels: Pixels, paper: Pixels) -> Mask:
    contrast = np.abs(to_grey(pixels).astype(int) - _grey_level(paper))
    result: Mask = contrast > 0.45 * contrast.max()
    return result


def _grey_level(colour: Pixels) -> int:
    return int(to_grey(np.broadcast_to(colour, (1, 1, *np.shape(colour))))[0, 0])


def paper_around_heavy_type(page: Pixels, patch: Patch) -> Pixels | None:
    """The paper's colour, where ink covers so much of the outline that its median is not that."""
    left, top = patch.origin
    height, width = patch.inside.shape
    surroundings = cut_box(page, left, top, left + width, top + height)
    edges = surroundings[0], surroundings[-1], surroundings[:, 0], surroundings[:, -1]
    paper: Pixels = np.median(np.concatenate(edges), axis=0).astype(np.uint8)
    around, median = _grey_level(paper), _grey_level(patch.median)
    if around <= median:
        return None
    grey = to_grey(patch.pixels)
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
    line = np.where(inside, patch.pixels, paper)
    if has_direction(baseline):
        corners = np.clip(patch.corners - patch.origin, 0, line.shape[1::-1])
        line = _straighten(line, Ruler(baseline - patch.origin), corners, paper)
    return _frame(line, paper)


def has_direction(baseline: Floats) -> bool:
    return len(baseline) > 1 and bool(np.hypot(*(baseline[-1] - baseline[0])) > 1e-3)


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
        result: Floats = points @ self.down - self._level(points @ self.along)
        return result

    def points(self, positions: Floats, depths: Floats) -> tuple[Floats, Floats]:
        """x and y, each with a row for every depth and a column for every position."""
        down = depths[:, None] + self._level(positions)
        return (
            positions * self.along[0] + down * self.down[0],
            positions * self.along[1] + down * self.down[1],
        )

    def _level(self, positions: Floats) -> Floats:
        result: Floats = np.interp(positions, self.positions, self._levels)
        return result


def _straighten(line: Pixels, ruler: Ruler, corners: Floats, paper: Pixels) -> Pixels:
    """Turn the baseline's chord level, then shift each column by the baseline's height there."""
    positions, depths = corners @ ruler.along, ruler.depths(corners)
    # A baseline that strays far from its outline must not ask for a huge image.
    deepest = min(depths.max(), depths.min() + sum(line.shape[:2]))
    x, y = ruler.points(
        positions=np.arange(np.floor(positions.min()), positions.max() + 1),
        depths=np.arange(np.floor(depths.min()), deepest + 1),
    )
    framed = np.empty((line.shape[0] + 3, line.shape[1] + 3, *line.shape[2:]), np.uint8)
    framed[:], framed[1:-2, 1:-2] = paper, line
    x, y = np.clip(x + 1, 0, line.shape[1] + 1), np.clip(y + 1, 0, line.shape[0] + 1)
    column, row = x.astype(int), y.astype(int)
    across, below = (s if line.ndim == 2 else s[..., None] for s in (x - column, y - row))
    upper = (1 - across) * framed[row, column] + across * framed[row, column + 1]
    lower = (1 - across) * framed[row + 1, column] + across * framed[row + 1, column + 1]
    result: Pixels = ((1 - below) * upper + below * lower + 0.5).astype(np.uint8)
    return result


def _frame(line: Pixels, paper: Pixels) -> Pixels:
    """Crop to the ink, and pad. Outlines are often loose, and a margin shrinks the letters."""
    ink = ink_of(line, paper)
    if not ink.any():
        return line
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    framed = np.empty((*np.add(line.shape[:2], 2 * PADDING), *line.shape[2:]), np.uint8)
    framed[:], framed[PADDING:-PADDING, PADDING:-PADDING] = paper, line
    return framed[rows[0] : rows[-1] + 1 + 2 * PADDING, columns[0] : columns[-1] + 1 + 2 * PADDING]
