"""Compiled counterparts of the functions of the same names in reference.py.

Images are (height, width). Source positions are whole sixteenths of a pixel, one for each row or
column of the result.
"""

import numpy as np

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.compiled.functions import to_byte
from ocrtrain.compiled.jit import typed_kernel

_PIXELS = "Array(u1, 2, 'C', readonly=True)"


@typed_kernel(f"({_PIXELS}, i8[::1], i8[::1], i8[::1], i8[::1])")
def area_mean(
    source: Pixels, tops: Integers, bottoms: Integers, lefts: Integers, rights: Integers
) -> Pixels:
    """The mean of each box. Rows are summed first; a box is then a difference of running sums."""
    height, width = source.shape
    result = np.empty((len(tops), len(lefts)), np.uint8)
    columns, running = np.empty(width, np.int32), np.zeros(width + 1, np.int64)
    for i in range(len(tops)):
        top, bottom = tops[i], bottoms[i]
        columns[:] = 0
        for y in range(top >> 4, min((bottom >> 4) + 1, height)):
            weight, row = np.int32(min(bottom, 16 * y + 16) - max(top, 16 * y)), source[y]
            for x in range(width):
                columns[x] += weight * np.int32(row[x])
        total = 0
        for x in range(width):
            total += columns[x]
            running[x + 1] = total
        for j in range(len(lefts)):
            first, last = np.uintp(lefts[j] >> 4), np.uintp(rights[j] >> 4)
            if bottom >> 4 >= height - 1 or rights[j] >> 4 >= width - 1:
                result[i, j] = source[top >> 4, first]
            else:
                parts = (rights[j] & 15) * columns[last] - (lefts[j] & 15) * columns[first]
                total = 16 * (running[last] - running[first]) + parts + 128
                result[i, j] = np.uint32(total) // np.uint32(
                    (bottom - top) * (rights[j] - lefts[j])
                )
    return result


@typed_kernel(f"({_PIXELS}, i8[::1], i8[::1], i8)")
def bilinear(source: Pixels, rows: Integers, columns: Integers, rounding: int) -> Pixels:
    """Two source rows are blended, then two columns of that. `rounding` is in 256ths of a grey."""
    height, width = source.shape
    result = np.empty((len(rows), len(columns)), np.uint8)
    blended = np.empty(width + 1, np.int32)
    for i in range(len(rows)):
        upper, lower = source[rows[i] >> 4], source[min((rows[i] >> 4) + 1, height - 1)]
        share = rows[i] & 15
        for x in range(width):
            blended[x] = (16 - share) * upper[x] + share * lower[x]
        blended[width] = blended[width - 1]
        for j in range(len(columns)):
            left, share = columns[j] >> 4, columns[j] & 15
            result[i, j] = (
                (16 - share) * blended[left] + share * blended[left + 1] + rounding
            ) >> 8
    return result


@typed_kernel(f"({_PIXELS}, i8, f4)")
def sharpen(source: Pixels, half: int, amount: float) -> Pixels:
    """Unsharp masking with a square of 2 `half` + 1 pixels. The border stays as it is."""
    height, width = source.shape
    result, side = source.copy(), 2 * half + 1
    count = width - 2 * half
    columns, windows = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(half, height - half):
        columns[:], windows[:] = 0, 0
        for row in source[y - half : y + half + 1]:
            for x in range(width):
                columns[x] += row[x]
        for shift in range(side):
            shifted = columns[shift:]
            for x in range(count):
                windows[x] += shifted[x]
        before, after = source[y, half:], result[y, half:]
        for x in range(count):
            pixel = np.float32(before[x])
            value = pixel + amount * (pixel - windows[x] / np.float32(side * side))
            after[x] = to_byte(value + np.float32(0.5))
    return result


@typed_kernel("(u1[::1], f4, f4)")
def stretch(greys: Pixels, black: float, contrast: float) -> Floats:
    """For flat `greys`: `black` becomes -1, and `black` + 2 `contrast` becomes 1."""
    result = np.empty(len(greys), np.float32)
    for i in range(len(greys)):
        result[i] = (np.float32(greys[i]) - black) / contrast - np.float32(1)
    return result
