"""The per-pixel loops of degradation. Compiled, they leave the GIL to the shaping.

Images are (height, width), and coverage runs from 0 for paper to 1 for ink. Each function is its
own reference, since without numba it runs as plain Python.
"""

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.availability import kernel_if_possible

_LEVELS = 128


@kernel_if_possible
def blur(values: Floats, sigma: float) -> Floats:
    """Nearly Gaussian, by passes of three taps in each direction."""
    (height, width), passes = values.shape, int(2 * sigma**2) + 1
    side = np.float32(sigma**2 / (2 * passes))
    centre, mixed = np.float32(1 - 2 * side), np.empty(width + 2, np.float32)
    for _ in range(passes):
        result = np.empty((height, width), np.float32)
        for y in range(height):
            above, row, below = values[max(y - 1, 0)], values[y], values[min(y + 1, height - 1)]
            for x in range(width):
                mixed[x + 1] = centre * row[x] + side * (above[x] + below[x])
            mixed[0], mixed[width + 1] = mixed[1], mixed[width]
            for x in range(width):
                result[y, x] = centre * mixed[x + 1] + side * (mixed[x] + mixed[x + 2])
        values = result
    return values


@kernel_if_possible
def add_enlarged(target: Floats, coarse: Floats, gain: float) -> None:
    """Add `coarse`, stretched bilinearly over `target`. Each of its sides is at least 2."""
    (height, width), (rows, columns) = target.shape, coarse.shape
    wide, across = np.empty((rows, width), np.float32), (columns - 1) / width
    for x in range(width):
        left, share = int(x * across), np.float32(x * across % 1)
        for i in range(rows):
            wide[i, x] = coarse[i, left] + share * (coarse[i, left + 1] - coarse[i, left])
    for y in range(height):
        place = y * (rows - 1) / height
        upper, lower = wide[int(place)], wide[int(place) + 1]
        first, second = np.float32(gain * (1 - place % 1)), np.float32(gain * (place % 1))
        for x in range(width):
            target[y, x] += first * upper[x] + second * lower[x]


@kernel_if_possible
def displaced(values: Floats, down: Floats, across: Floats) -> Floats:
    """Each pixel is taken from so many pixels further `down` and `across`, bilinearly."""
    height, width = values.shape
    result = np.zeros((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            row, column = y + down[y, x], x + across[y, x]
            if 0 <= row < height - 1 and 0 <= column < width - 1:
                i, j = int(row), int(column)
                upper = values[i, j] + (column - j) * (values[i, j + 1] - values[i, j])
                lower = values[i + 1, j] + (column - j) * (values[i + 1, j + 1] - values[i + 1, j])
                result[y, x] = upper + (row - i) * (lower - upper)
    return result


@kernel_if_possible
def stroke_strength(soft: Floats, coverage: Floats) -> float:
    """The level that the darkest 15 % of the blurred ink reach."""
    counts, total = np.zeros(_LEVELS + 1, np.int64), 0
    for y in range(soft.shape[0]):
        for x in range(0, soft.shape[1], 3):
            inked = int(coverage[y, x] > 0.05)
            counts[min(int(soft[y, x] * _LEVELS), _LEVELS)] += inked
            total += inked
    level, darker = _LEVELS, counts[_LEVELS]
    while darker < 0.15 * total:
        level -= 1
        darker += counts[level]
    return (level + 0.5) / _LEVELS


@kernel_if_possible
def press(soft: Floats, noise: Floats, reach: float, threshold: float, hardness: float) -> None:
    """Harden blurred ink in place. The `noise` disturbs it, and by the share `reach` the paper."""
    zero, one, four = np.float32(0), np.float32(1), np.float32(4)
    floor, gain = np.float32(reach), np.float32(hardness)
    offset = np.float32(0.43 - hardness * threshold)
    for y in range(soft.shape[0]):
        for x in range(soft.shape[1]):
            disturbed = soft[y, x] + noise[y, x] * min(four * soft[y, x] + floor, one)
            soft[y, x] = min(max(disturbed * gain + offset, zero), one)


@kernel_if_possible
def expose(coverage: Floats, noise: Floats, paper: float, ink: float) -> Pixels:
    """From coverage to the greys between `paper` and `ink`, with `noise` added."""
    result = np.empty(coverage.shape, np.uint8)
    base, contrast = np.float32(paper), np.float32(ink - paper)
    for y in range(coverage.shape[0]):
        for x in range(coverage.shape[1]):
            result[y, x] = min(max(int(base + contrast * coverage[y, x] + noise[y, x]), 0), 255)
    return result
