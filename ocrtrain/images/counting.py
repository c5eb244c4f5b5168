"""Surveys of a line's greys: in plain numpy, and compiled. Both give the same numbers."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.compiled.availability import compiled_or, kernel_if_possible

# Left, top, right and bottom. The last two lie just outside.
Bounds = tuple[int, int, int, int]


def count_with_numpy(grey: Pixels, inside: NDArray[np.bool_]) -> Integers:
    """How often each of the 256 greys occurs `inside`."""
    return np.bincount(grey[inside], minlength=256)


@kernel_if_possible
def count_with_loops(grey: Pixels, inside: NDArray[np.bool_]) -> Integers:
    # Neighbours are often equal, so they count apart, and need not wait for each other.
    counts = np.zeros((4, 256), np.int64)
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            counts[x & 3, grey[y, x]] += inside[y, x]
    for level in range(256):
        counts[0, level] += counts[1, level] + counts[2, level] + counts[3, level]
    total: Integers = counts[0]
    return total


def bounds_with_numpy(grey: Pixels, low: int, high: int) -> Bounds:
    """Of the pixels that are below `low` or above `high`. Without any, right is 0."""
    found = (grey < low) | (grey > high)
    rows, columns = (np.flatnonzero(found.any(axis=axis)).tolist() for axis in (1, 0))
    return (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if rows else (0, 0, 0, 0)


@kernel_if_possible
def bounds_with_loops(grey: Pixels, low: int, high: int) -> Bounds:
    darkest, lightest = np.uint8(low), np.uint8(high)
    in_column, left, top, right, bottom = np.zeros(grey.shape[1], np.bool_), 0, 0, 0, 0
    for y in range(grey.shape[0]):
        in_row = False
        for x in range(grey.shape[1]):
            found = (grey[y, x] < darkest) | (grey[y, x] > lightest)
            in_column[x] |= found
            in_row |= found
        if in_row:
            top, bottom = top if bottom else y, y + 1
    for x in range(grey.shape[1]):
        if in_column[x]:
            left, right = left if right else x, x + 1
    return left, top, right, bottom


def edges_with_numpy(grey: Pixels, strips: int, width: int) -> Integers:
    """(strips, rows): how often dark and light change places, in upright strips of this width."""
    dark = grey < (int(grey.min()) + int(grey.max())) // 2
    edges = (dark[:, 1:] != dark[:, :-1])[:, : strips * width]
    counts: Integers = edges.reshape(len(grey), strips, width).sum(axis=2).T
    return counts


@kernel_if_possible
def edges_with_loops(grey: Pixels, strips: int, width: int) -> Integers:
    darkest = lightest = grey[0, 0]
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            darkest, lightest = min(darkest, grey[y, x]), max(lightest, grey[y, x])
    middle, counts = np.uint8((darkest + lightest) >> 1), np.empty((strips, len(grey)), np.int64)
    for y in range(len(grey)):
        for strip in range(strips):
            row, count = grey[y, strip * width :], np.int32(0)
            for x in range(width):
                count = np.int32(count + ((row[x] < middle) != (row[x + 1] < middle)))
            counts[strip, y] = count
    return counts


count_edges: Callable[..., Integers] = compiled_or(f"{__name__}:edges_with_loops", edges_with_numpy)
count_greys: Callable[..., Integers] = compiled_or(f"{__name__}:count_with_loops", count_with_numpy)
bounds_beyond: Callable[..., Bounds] = compiled_or(
    f"{__name__}:bounds_with_loops", bounds_with_numpy
)
