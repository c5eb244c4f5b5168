"""Tells whether an image that should be one line holds several rows of writing."""

import itertools

import numpy as np

from ocrtrain.arrays import Pixels

# Rows are counted in upright strips, so that a slanting row does not run into the next.
_STRIP_WIDTH_IN_HEIGHTS, _MOST_STRIPS = 2, 6
_LEAST_ROW_HEIGHT = 5
_LEAST_STROKES = 5
# Writing has about two strokes in each stretch that is as wide as its small letters are high, and
# a short row fills only a part of its strip. One row of a dot-matrix printer's dots has fewer.
_LEAST_STROKES_PER_HEIGHT = 0.45


def has_several_rows(pixels: Pixels) -> bool:
    """Underlining, accents, small glosses and scraps of the neighbouring lines are no rows."""
    grey = pixels if pixels.ndim == 2 else pixels[..., 1]
    height, width = grey.shape
    if height < 3 * _LEAST_ROW_HEIGHT or width < 2 * _LEAST_STROKES:
        return False
    dark = grey < (int(grey.min()) + int(grey.max())) // 2
    edges = (dark[:, 1:] != dark[:, :-1]).view(np.uint8)
    count = min(max(1, width // (_STRIP_WIDTH_IN_HEIGHTS * height)), _MOST_STRIPS)
    strip = (width - 1) // count
    strips = edges[:, : count * strip].reshape(height, count, strip)
    strokes = strips.sum(axis=2, dtype=np.uint32).T / 2
    # Ascenders and descenders reach into the gap between two rows, but they are few.
    busy = np.zeros((count, height + 2), bool)
    busy[:, 1:-1] = strokes > 0.3 * strokes.max(axis=1, keepdims=True)
    borders = busy[:, 1:] != busy[:, :-1]
    votes = 0
    for number in np.flatnonzero(borders.sum(axis=1) > 2).tolist():
        ends = np.flatnonzero(borders[number]).tolist()
        bands = list(zip(ends[::2], ends[1::2], strict=True))
        votes += _count_rows(bands, strokes[number].tolist(), strip) > 1
    return votes >= min(2, count / 2)


def _count_rows(bands: list[tuple[int, int]], strokes: list[float], width: int) -> int:
    """Each row of pixels crosses so many `strokes`. In the `bands`, that number is high."""
    most = max(strokes)
    if most < _LEAST_STROKES:
        return 0
    highest = max(bottom - top for top, bottom in bands)

    def is_row(band: tuple[int, int]) -> bool:
        top, bottom = band
        # A lower band that the image's edge cuts through is a scrap of a neighbouring line.
        at_edge = max(strokes[0] * (top == 0), strokes[-1] * (bottom == len(strokes)))
        return (
            bottom - top >= max(_LEAST_ROW_HEIGHT, 0.7 * highest)
            and max(strokes[top:bottom]) * (bottom - top) >= _LEAST_STROKES_PER_HEIGHT * width
            and (at_edge < 0.6 * most or bottom - top >= 0.9 * highest)
        )

    rows = filter(is_row, bands)
    gaps = (strokes[above[1] : below[0]] for above, below in itertools.pairwise(rows))
    return 1 + sum(len(gap) >= 0.2 * highest and min(gap) < 0.2 * most for gap in gaps)
