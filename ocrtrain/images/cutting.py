"""Cuts a line out of a page, and frames it as Tesseract's page recognition would."""

import numpy as np
from PIL import Image, ImageDraw

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.images.loading import MAX_LINE_PIXELS, to_grey

# Tesseract adds this much on each side of a line's ink, at any resolution.
PADDING = 4


def cut_box(page: Pixels, left: int, top: int, right: int, bottom: int) -> Pixels:
    rows = slice(max(0, top - PADDING), max(0, bottom + PADDING))
    return page[rows, max(0, left - PADDING) : max(0, right + PADDING)]


def cut_outline(page: Pixels, outline: Floats, baseline: Floats) -> Pixels | None:
    """What lies inside `outline`, on plain paper and straightened along `baseline`.

    None if the outline is off the page, has no area, or is far too large for a line.
    """
    corners = np.array(outline, np.float64).reshape(-1, 2)
    if len(corners) == 2:
        corners = np.array(
            [corners[0], corners[[1, 0], [0, 1]], corners[1], corners[[0, 1], [0, 1]]]
        )
    if len(corners) < 3:
        return None
    low = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
    high = np.minimum(np.ceil(corners.max(axis=0)) + 1, page.shape[1::-1]).astype(int)
    if (high - low).min() < 2 or (high - low).prod() > MAX_LINE_PIXELS:
        return None
    crop = page[low[1] : high[1], low[0] : high[0]]
    stencil = Image.new("1", (crop.shape[1], crop.shape[0]))
    ImageDraw.Draw(stencil).polygon((corners - low).ravel().tolist(), fill=1, outline=1)
    inside = np.asarray(stencil)
    if not inside.any():
        return None
    paper = np.median(crop[inside], axis=0).astype(np.uint8)
    line = np.where(inside if crop.ndim == 2 else inside[..., None], crop, paper)
    if len(np.unique(baseline, axis=0)) > 1:
        line = _straighten(line, baseline - low, corners - low, paper)
    return _frame(line, paper)


def _straighten(line: Pixels, baseline: Floats, corners: Floats, paper: Pixels) -> Pixels:
    """Turn the baseline's chord level, then shift each column by the baseline's height there."""
    chord = baseline[-1] - baseline[0]
    if chord[0] < -abs(chord[1]):  # drawn from right to left
        baseline, chord = baseline[::-1], -chord
    if not chord.any():
        return line
    along = chord / np.hypot(*chord)
    down = np.array([-along[1], along[0]])
    order = np.argsort(baseline @ along)

    def level(positions: Floats) -> Floats:
        result: Floats = np.interp(positions, (baseline @ along)[order], (baseline @ down)[order])
        return result

    corners = np.clip(corners, 0, line.shape[1::-1])
    us, depths = corners @ along, corners @ down - level(corners @ along)
    u = np.arange(np.floor(us.min()), us.max() + 1)
    v = np.arange(np.floor(depths.min()), depths.max() + 1)[:, None] + level(u)
    framed = np.empty((line.shape[0] + 3, line.shape[1] + 3, *line.shape[2:]), np.uint8)
    framed[:], framed[1:-2, 1:-2] = paper, line
    x = np.clip(u * along[0] + v * down[0] + 1, 0, line.shape[1] + 1)
    y = np.clip(u * along[1] + v * down[1] + 1, 0, line.shape[0] + 1)
    column, row = x.astype(int), y.astype(int)
    across, below = (s if line.ndim == 2 else s[..., None] for s in (x - column, y - row))
    upper = (1 - across) * framed[row, column] + across * framed[row, column + 1]
    lower = (1 - across) * framed[row + 1, column] + across * framed[row + 1, column + 1]
    result: Pixels = ((1 - below) * upper + below * lower + 0.5).astype(np.uint8)
    return result


def _frame(line: Pixels, paper: Pixels) -> Pixels:
    """Crop to the ink, and pad. Outlines are often loose, and a margin shrinks the letters."""
    background = to_grey(np.broadcast_to(paper, (1, 1, *line.shape[2:])))
    contrast = np.abs(to_grey(line).astype(int) - background)
    ink = contrast > 0.45 * contrast.max()
    if not ink.any():
        return line
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    framed = np.empty((*np.add(line.shape[:2], 2 * PADDING), *line.shape[2:]), np.uint8)
    framed[:], framed[PADDING:-PADDING, PADDING:-PADDING] = paper, line
    return framed[rows[0] : rows[-1] + 1 + 2 * PADDING, columns[0] : columns[-1] + 1 + 2 * PADDING]
