"""Compiled counterparts of the functions of the same names in reference.py.

Images are (height, width). Source positions are whole sixteenths of a pixel.
"""

import numpy as np

from ocrtrain.compiled.functions import to_byte
from ocrtrain.compiled.jit import typed_kernel
from ocrtrain.compiled.layouts import Greys, Matrix, NewGreys
from ocrtrain.images.levels import black_and_contrast, boxes, scaling


@typed_kernel
def halve(source: Greys) -> NewGreys:
    result = np.empty((source.shape[0] >> 1, source.shape[1] >> 1), np.uint8)
    for i in range(result.shape[0]):
        upper, lower = source[2 * i], source[2 * i + 1]
        for j in range(result.shape[1]):
            result[i, j] = (upper[2 * j] + upper[2 * j + 1] + lower[2 * j] + lower[2 * j + 1]) >> 2
    return result


@typed_kernel
def area_mean(source: Greys, new_height: int, new_width: int) -> NewGreys:
    """The mean of each box. Rows are summed first; a box is then a difference of running sums."""
    height, width = source.shape
    (tops, bottoms), (lefts, rights) = boxes(height, new_height), boxes(width, new_width)
    result = np.empty((new_height, new_width), np.uint8)
    columns, running = np.empty(width, np.int32), np.zeros(width + 1, np.int64)
    for i in range(len(tops)):
        top, bottom = tops[i], bottoms[i]
        for x in range(width):
            columns[x] = 0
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


@typed_kernel
def bilinear(source: Greys, new_height: int, new_width: int, rounding: int) -> NewGreys:
    """Two source rows are blended, then two columns of that. `rounding` is in 256ths of a grey."""
    height, width = source.shape
    rows, columns = boxes(height, new_height)[0], boxes(width, new_width)[0]
    result = np.empty((new_height, new_width), np.uint8)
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


@typed_kernel
def sharpen(source: Greys, half: int, amount: float) -> NewGreys:
    """Unsharp masking with a square of 2 `half` + 1 pixels. The border stays as it is."""
    height, width = source.shape
    result, side, count = np.empty(source.shape, np.uint8), 2 * half + 1, width - 2 * half
    for y in range(height):
        for x in range(width):
            result[y, x] = source[y, x]
    columns, windows = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(half, height - half):
        for x in range(width):
            columns[x] = windows[x] = 0
        for near in range(y - half, y + half + 1):
            for x in range(width):
                columns[x] += source[near, x]
        for shift in range(side):
            shifted = columns[shift:]
            for x in range(count):
                windows[x] += shifted[x]
        before, after = source[y, half:], result[y, half:]
        for x in range(count):
            pixel = np.float32(before[x])
            value = pixel + np.float32(amount) * (pixel - windows[x] / np.float32(side * side))
            after[x] = to_byte(value + np.float32(0.5))
    return result


@typed_kernel
def scale_and_stretch(source: Greys, factor: np.float32) -> tuple[Greys, Matrix]:
    """The scaled image; and that again, with its middle row's black at -1 and white at 1."""
    greys, how = source, scaling(source.shape[0], source.shape[1], factor)
    for _ in range(how.halvings):
        greys = halve(greys)
    if how.height != greys.shape[0] or how.width != greys.shape[1]:
        if how.by_area:
            greys = area_mean(source, how.height, how.width)
        else:
            greys = bilinear(source, how.height, how.width, how.rounding)
    if how.sharp_half:
        greys = sharpen(greys, how.sharp_half, how.sharp_amount)
    black, contrast = black_and_contrast(greys[len(greys) >> 1])
    result = np.empty(greys.shape, np.float32)
    for y in range(greys.shape[0]):
        for x in range(greys.shape[1]):
            result[y, x] = (np.float32(greys[y, x]) - black) / contrast - np.float32(1)
    return greys, result
