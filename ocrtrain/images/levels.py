"""Where Leptonica samples an image, and which greys Tesseract takes for ink and paper."""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.compiled.availability import inlined_if_possible, kernel_if_possible


class Scaling(NamedTuple):
    """Leptonica's steps for one factor."""

    height: int
    width: int
    # Or else bilinear, with `rounding` in 256ths of a grey.
    by_area: bool
    rounding: int = 0
    # Unsharp masking, with a square of 2 `sharp_half` + 1 pixels, unless that is 0.
    sharp_half: int = 0
    sharp_amount: float = 0.0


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
