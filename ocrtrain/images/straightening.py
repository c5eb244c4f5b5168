"""Resamples a line along its baseline: in plain numpy, and compiled. Both give the same bytes."""

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.compiled.availability import kernel_if_possible, kernels_work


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


@kernel_if_possible
def resample_with_loops(
    framed: Pixels, along: Floats, positions: Floats, levels: Floats, depths: Floats
) -> Pixels:
    result = np.empty((len(depths), len(positions)), np.uint8)
    last_x, last_y = framed.shape[1] - 2.0, framed.shape[0] - 2.0
    for i in range(len(depths)):
        for j in range(len(positions)):
            down = depths[i] + levels[j]
            x = min(max(positions[j] * along[0] + down * -along[1] + 1, 0.0), last_x)
            y = min(max(positions[j] * along[1] + down * along[0] + 1, 0.0), last_y)
            column, row = int(x), int(y)
            across, below = x - column, y - row
            upper = (1 - across) * framed[row, column] + across * framed[row, column + 1]
            lower = (1 - across) * framed[row + 1, column] + across * framed[row + 1, column + 1]
            result[i, j] = int((1 - below) * upper + below * lower + 0.5)
    return result


resample_along = resample_with_loops if kernels_work() else resample_with_numpy
