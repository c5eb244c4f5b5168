"""Tells from a line's pixels whether it has ink, and whether the ink is lighter than the paper."""

import math

import numpy as np

from ocrtrain.arrays import Floats, Pixels

# Steps between grey levels: one that no pixel of paper makes, one that averaged paper seldom
# makes, and the least that print makes.
_PLAIN_STEP = 100
_CLEAR_STEP = 30
_FAINTEST_STEP = 10
# Pixels are averaged until a line is about this high, which evens out grain and keeps strokes.
_ROWS, _LARGEST_CELL = 20, 3
# A speck of dust makes no more steps than this.
_SPECK_STEPS = 8
_LEAST_COHERENCE = 0.1


def is_blank(pixels: Pixels) -> bool:
    """Whether there is only paper, however grainy or unevenly lit, with at most a speck."""
    channels = [pixels] if pixels.ndim == 2 else [pixels[..., c] for c in range(3)]
    return not any(map(_has_ink, channels))


def _has_ink(grey: Pixels) -> bool:
    # Nearly every line is settled here, at little cost.
    sparse = grey[::2, ::4].astype(np.int16)
    steps = np.abs(sparse[:, 1:] - sparse[:, :-1])
    if np.count_nonzero(steps > _PLAIN_STEP) > len(grey):
        return True
    size = min(max(1, min(grey.shape) // _ROWS), _LARGEST_CELL)
    rows, columns = (side // size for side in grey.shape)
    if min(rows, columns) < 4:
        return bool(np.ptp(grey) >= _FAINTEST_STEP)
    cells = grey[: rows * size, : columns * size].reshape(rows, size, columns, size)
    small = cells.mean(axis=(1, 3), dtype=np.float32)
    return _has_strokes(small) or _has_strokes(small.T)


def _has_strokes(small: Floats) -> bool:
    """A stroke makes a step from left to right that is repeated in the row below. Grain is not."""
    steps = small[:, 2:] - small[:, :-2]
    steps -= steps.mean()
    sizes = np.abs(steps)
    # Even in dense print a fifth of the steps are on bare paper, and within a quarter deviation.
    grain = 4 * float(np.percentile(sizes, 20))
    least = np.clip(5 * grain, _FAINTEST_STEP, _CLEAR_STEP)
    if np.count_nonzero(sizes >= least) <= _SPECK_STEPS:
        return False
    coherence = (steps[1:] * steps[:-1]).mean() / (steps * steps).mean()
    return bool(coherence > max(_LEAST_COHERENCE, min(0.3, 4 / math.sqrt(steps.size))))


def dark_on_light(pixels: Pixels) -> Pixels:
    return 255 - pixels if is_light_on_dark(pixels) else pixels


def is_light_on_dark(pixels: Pixels) -> bool:
    """Paper covers most of a line, and nearly all of its top and bottom edges."""
    green = pixels if pixels.ndim == 2 else pixels[..., 1]
    sparse = green[:, ::4].copy()
    middle = math.ceil((int(sparse.min()) + int(sparse.max())) / 2)
    dark = sparse < middle
    if np.count_nonzero(dark) / dark.size <= 0.6 or dark[[0, -1]].mean() <= 0.7:
        return False
    # Very heavy type that is cropped closely is as dark. But there, light columns run from top
    # to bottom between the letters.
    light = green >= middle
    inked = np.flatnonzero(~light.all(axis=0))
    light = light[:, inked[0] : inked[-1] + 1]
    gaps = np.count_nonzero(light.all(axis=0))
    return bool(gaps <= 0.5 * light[[0, -1]].sum(axis=1).mean())
