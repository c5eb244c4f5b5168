"""Leptonica's resampling in plain numpy. Tests hold kernels.py to it, and both to Leptonica."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.images.levels import black_and_contrast, boxes, scaling


def halve(source: Pixels) -> Pixels:
    even = source[: len(source) & ~1, : source.shape[1] & ~1].astype(np.uint16)
    pairs = even[::2] + even[1::2]
    result: Pixels = ((pairs[:, ::2] + pairs[:, 1::2]) // 4).astype(np.uint8)
    return result


def area_mean(source: Pixels, height: int, width: int) -> Pixels:
    (tops, bottoms), (lefts, rights) = map(boxes, source.shape, (height, width))

    def sums(values: Integers, starts: Integers, ends: Integers) -> Integers:
        fine = np.cumsum(np.repeat(np.pad(values, ((0, 1), (0, 0))), 16, axis=0), axis=0)
        running = np.pad(fine, ((1, 0), (0, 0)))
        between: Integers = running[ends] - running[starts]
        return between

    totals = sums(sums(source.astype(np.int64), tops, bottoms).T, lefts, rights).T
    means = (totals + 128) // np.outer(bottoms - tops, rights - lefts)
    at_edge = (bottoms[:, None] // 16 >= source.shape[0] - 1) | (
        rights // 16 >= source.shape[1] - 1
    )
    result: Pixels = np.where(at_edge, source[np.ix_(tops // 16, lefts // 16)], means).astype(
        np.uint8
    )
    return result


def bilinear(source: Pixels, height: int, width: int, rounding: int) -> Pixels:
    (rows, _), (columns, _) = map(boxes, source.shape, (height, width))

    def blend(values: Integers, positions: Integers) -> Integers:
        first, share = positions // 16, positions[:, None] % 16
        second = np.minimum(first + 1, len(values) - 1)
        blended: Integers = (16 - share) * values[first] + share * values[second]
        return blended

    totals = blend(blend(source.astype(np.int64), rows).T, columns).T
    result: Pixels = ((totals + rounding) // 256).astype(np.uint8)
    return result


def sharpen(source: Pixels, half: int, amount: float) -> Pixels:
    result, side = source.copy(), 2 * half + 1
    if min(source.shape) >= side:
        inner = source[half:-half, half:-half].astype(np.float64)
        mean = sliding_window_view(source, (side, side)).mean(axis=(2, 3))
        result[half:-half, half:-half] = np.clip(inner + amount * (inner - mean) + 0.5, 0, 255)
    return result


def scale_and_stretch(source: Pixels, factor: np.float32) -> tuple[Pixels, Floats]:
    greys, how = source, scaling(source.shape[0], source.shape[1], factor)
    for _ in range(how.halvings):
        greys = halve(greys)
    if (size := (how.height, how.width)) != greys.shape:
        greys = area_mean(source, *size) if how.by_area else bilinear(source, *size, how.rounding)
    if how.sharp_half:
        greys = sharpen(greys, how.sharp_half, how.sharp_amount)
    black, contrast = black_and_contrast(greys[len(greys) // 2])
    return greys, (greys.astype(np.float32) - black) / contrast - 1
