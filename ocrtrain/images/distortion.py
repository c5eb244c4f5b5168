"""The kernels behind augmentation. Images are (height, width).

They have no numpy twin: without numba nothing is augmented.
"""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.compiled.functions import to_byte
from ocrtrain.compiled.jit import inlined, typed_kernel
from ocrtrain.compiled.layouts import Greys, Matrix, NewGreys, Stack

TEXTURE_SIZE = 256


class Texture(NamedTuple):
    """Noise to add to a canvas."""

    # (2, TEXTURE_SIZE, 2 TEXTURE_SIZE): smooth noise and white noise, each repeated once sideways.
    tiles: Stack
    # Where in the tiles the canvas starts.
    down: int
    across: int
    # The deviations of the two, in grey levels.
    blotches: float
    grain: float


@typed_kernel
def ink_and_paper(source: Greys) -> tuple[float, float]:
    """The 2nd and the 75th percentile of a sample of the greys."""
    counts, total = np.zeros(256, np.int64), 0
    for y in range(0, source.shape[0], 3):
        for x in range(0, source.shape[1], 7):
            counts[source[y, x]] += 1
            total += 1
    ink = paper = darker = 0
    for level in range(256):
        if darker <= total // 50:
            ink = level
        if darker <= total * 3 // 4:
            paper = level
        darker += counts[level]
    if paper - ink < 16:  # Hardly any ink, as in a line that holds one full stop.
        ink, paper = 255, 0
        for y in range(source.shape[0]):
            for grey in source[y]:
                ink, paper = min(ink, grey), max(paper, grey + 1)
    return float(ink), float(paper)


@inlined
def _between(source: Pixels, y: np.float32, x: np.float32) -> np.float32:
    """Bilinear, for a point whose four neighbours exist."""
    row, column = np.uint32(y), np.uint32(x)
    below, beside = np.uint32(row + 1), np.uint32(column + 1)
    a, b = np.float32(source[row, column]), np.float32(source[row, beside])
    c, d = np.float32(source[below, column]), np.float32(source[below, beside])
    across = x - np.float32(column)
    upper, lower = a + (b - a) * across, c + (d - c) * across
    return upper + (lower - upper) * (y - np.float32(row))


@typed_kernel
def warp(
    source: Greys,
    rows: int,
    curves: Matrix,
    slant: np.float32,
    fill: np.float32,
    pitch_above: np.float32,
    pitch_below: np.float32,
    neighbour_shift: np.float32,
) -> Matrix:
    """Column j shows source column curves[0, j], from row curves[1, j] in steps of curves[2, j].

    Outside the source there is `fill` or, where a pitch is not 0, another part of the source.
    """
    result = np.empty((rows, curves.shape[1]), np.float32)
    last_y, last_x = np.float32(source.shape[0] - 1), np.float32(source.shape[1] - 1)
    for i in range(rows):
        lean = slant * np.float32(i - rows / 2)
        for j in range(curves.shape[1]):
            x, y = curves[0, j] + lean, curves[1, j] + np.float32(i) * curves[2, j]
            if y < 0 or y >= last_y:
                y += pitch_above if y < 0 else -pitch_below
                x += neighbour_shift if x + neighbour_shift < last_x else neighbour_shift - last_x
            inside = 0 <= y < last_y and 0 <= x < last_x
            result[i, j] = _between(source, y, x) if inside else fill
    return result


@typed_kernel
def blur(canvas: Matrix, side: np.float32) -> None:
    """In place, with weights (side, 1 - 2 side, side) in both directions."""
    height, width = canvas.shape
    centre = np.float32(1 - 2 * side)
    above, mixed = np.empty(width, np.float32), np.empty(width + 2, np.float32)
    for x in range(width):
        above[x] = canvas[0, x]
    for y in range(height):
        row, below = canvas[y], canvas[min(y + 1, height - 1)]
        for x in range(width):
            mixed[x + 1] = centre * row[x] + side * (above[x] + below[x])
            above[x] = row[x]
        mixed[0], mixed[width + 1] = mixed[1], mixed[width]
        for x in range(width):
            row[x] = centre * mixed[x + 1] + side * (mixed[x] + mixed[x + 2])


@typed_kernel
def shade(canvas: Matrix, texture: Texture, middle: float, gain: float) -> NewGreys:
    """Add the texture, then stretch the greys around `middle` by `gain`."""
    result = np.empty(canvas.shape, np.uint8)
    contrast, offset = np.float32(gain), np.float32(128 - gain * middle)
    blotches, grain = np.float32(gain * texture.blotches), np.float32(gain * texture.grain)
    for y in range(canvas.shape[0]):
        for left in range(0, canvas.shape[1], TEXTURE_SIZE):
            row = (y + texture.down + left // 4) % TEXTURE_SIZE
            smooth = texture.tiles[0, row, texture.across :]
            white = texture.tiles[1, row, texture.across :]
            source, target = canvas[y, left : left + TEXTURE_SIZE], result[y, left:]
            for x in range(len(source)):
                value = contrast * source[x] + blotches * smooth[x] + grain * white[x]
                target[x] = to_byte(value + offset)
    return result
