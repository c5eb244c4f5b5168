"""Where Leptonica samples an image, and which greys Tesseract takes for ink and paper."""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.compiled.availability import inlined_if_possible, kernel_if_possible

_SHARPENED_FROM, _SHARPENED_UP_TO = np.float32(0.2), np.float32(1.4)


class Scaling(NamedTuple):
    """Leptonica's steps for one factor."""

    height: int
    width: int
    # How often both sides are halved first. That reaches the size, unless it is 0.
    halvings: int
    # Or else bilinear, with `rounding` in 256ths of a grey.
    by_area: bool
    rounding: int
    # Unsharp masking, with a square of 2 `sharp_half` + 1 pixels, unless that is 0.
    sharp_half: int
    sharp_amount: float


@kernel_if_possible
def scaling(rows: int, columns: int, factor: np.float32) -> Scaling:
    height = max(1, int(np.float64(factor * np.float32(rows)) + 0.5))
    width = max(1, int(np.float64(factor * np.float32(columns)) + 0.5))
    if np.float64(factor) >= 0.7:
        half = 2 if factor != 1 and factor <= _SHARPENED_UP_TO else 0
        rounding = 0 if factor == 2 or factor == 4 else 128
        return Scaling(height, width, 0, False, rounding, half, 0.4)
    halvings = 0
    for times in range(1, 5):
        if factor * (1 << times) == 1 and min(rows, columns) >> times:
            height, width, halvings = rows >> times, columns >> times, times
    return Scaling(height, width, halvings, True, 0, int(factor >= _SHARPENED_FROM), 0.2)


@kernel_if_possible
def boxes(old: int, new: int) -> tuple[Integers, Integers]:
    """Where each new pixel starts and ends, in sixteenths, with Leptonica's mix of precisions."""
    step = np.float32(16 * old / new)
    starts, ends = np.empty(new, np.int64), np.empty(new, np.int64)
    for i in range(new):
        starts[i], ends[i] = int(step * np.float32(i)), int(np.float64(step) * (i + 1))
    return starts, ends


@kernel_if_possible
def black_and_contrast(row: Pixels) -> tuple[np.float32, np.float32]:
    """By the local minima and maxima of one row. The contrast is half the way to white."""
    counts = np.zeros((2, 256), np.int64)
    for x in range(1, len(row) - 1):
        lower, higher = min(row[x - 1], row[x + 1]), max(row[x - 1], row[x + 1])
        if row[x] <= lower and row[x] < higher:
            counts[0, row[x]] += 1
        if row[x] >= higher and row[x] > lower:
            counts[1, row[x]] += 1
    black, white = _quantile(counts[0], 0.25, 0), _quantile(counts[1], 0.75, 255)
    return np.float32(black), np.float32((white - black) / 2 if white > black else 1)


@inlined_if_possible
def _quantile(counts: Integers, share: float, otherwise: int) -> float:
    """Tesseract's quantile, which spreads each grey level's count evenly over that level."""
    total = running = 0
    for count in counts:
        total += count
    target = max(share * total, 1)
    for level in range(len(counts)):
        running += counts[level]
        if running >= target:
            return float(level + 1 - (running - target) / counts[level])
    return otherwise + 1
