"""Resamples a line along its baseline: in plain numpy, and compiled. Both give the same bytes."""

from collections.abc import Callable

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.availability import compiled_or, kernel_if_possible


def resample_with_numpy(
    framed: Pixels, along: Floats, positions: Floats, levels: Floats, depths: Floats
) -> Pixels:
    """A grey image with a row for each of `depths` and a column for each of `positions`.

    `framed` is the line with a border of paper: one pixel at the top and left, and two at the
    bottom and right. `along` is the unit vector in which positions are measured. At each position
    the baseline lies `levels` down from that axis, and depths are measured down from the baseline.
    """
    down = depths[:, None] + levels
    x = np.clip(positions * along[0] + down * -along[1] + 1, 0, framed.shape[1] - 2)
    y = np.clip(positions * along[1] + down * along[0] + 1, 0, framed.shape[0] - 2)
    column, row = x.astype(int), y.astype(int)
    across, below = x - column, y - row
    upper = (1 - across) * framed[row, column] + across * framed[row, column + 1]
    lower = (1 - across) * framed[row + 1, column] + across * framed[row + 1, column + 1]
    result: Pixels = ((1 - below) * upper + below * lower + 0.5).astype(np.uint8)
    return result


def resample_with_loops(framed: Pixels, *course: Floats) -> Pixels:
    return _resample(framed.ravel(), framed.shape[1], *course)


@kernel_if_possible
def _resample(
    flat: Pixels, width: int, along: Floats, positions: Floats, levels: Floats, depths: Floats
) -> Pixels:
    """Each row takes three passes, so that the first and the last can use vector instructions."""
    count, last_x, last_y = len(positions), width - 2.0, len(flat) // width - 2.0
    along_x, along_y = along[0], along[1]
    result = np.empty((len(depths), count), np.uint8)
    across, below = np.empty(count), np.empty(count)
    # Unsigned indices spare numba its test for negative ones.
    places, corners = np.empty(count, np.uint32), np.empty((4, count), np.uint8)
    for i in range(len(depths)):
        depth = depths[i]
        for j in range(count):
            down = depth + levels[j]
            x = min(max(positions[j] * along_x + down * -along_y + 1, 0.0), last_x)
            y = min(max(positions[j] * along_y + down * along_x + 1, 0.0), last_y)
            column, row = np.floor(x), np.floor(y)
            across[j], below[j], places[j] = x - column, y - row, row * width + column
        for j in range(count):
            above, under = places[j], np.uint32(places[j] + width)
            corners[0, j], corners[1, j] = flat[above], flat[np.uint32(above + 1)]
            corners[2, j], corners[3, j] = flat[under], flat[np.uint32(under + 1)]
        for j in range(count):
            upper = (1 - across[j]) * corners[0, j] + across[j] * corners[1, j]
            lower = (1 - across[j]) * corners[2, j] + across[j] * corners[3, j]
            result[i, j] = np.int32((1 - below[j]) * upper + below[j] * lower + 0.5)
    return result


resample_along: Callable[..., Pixels] = compiled_or(
    f"{__name__}:resample_with_loops", resample_with_numpy
)
