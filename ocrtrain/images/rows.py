"""Tells whether an image that should be one line holds several rows of writing."""

import numpy as np

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.compiled.availability import inlined_if_possible, kernel_if_possible
from ocrtrain.images.counting import count_edges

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
    count = min(max(1, width // (_STRIP_WIDTH_IN_HEIGHTS * height)), _MOST_STRIPS)
    strip = (width - 1) // count
    edges = count_edges(grey if grey.flags.carray else grey.copy(), count, strip)
    return _strips_with_rows(edges, strip) >= min(2, count / 2)


@kernel_if_possible
def _strips_with_rows(edges: Integers, width: int) -> int:
    """How many have several. `edges` is (strips, rows of pixels), with two to a stroke."""
    bands, votes = np.empty((edges.shape[1], 3), np.int64), 0
    for strip in range(len(edges)):
        most = 0
        for y in range(edges.shape[1]):
            most = max(most, edges[strip, y])
        if most >= 2 * _LEAST_STROKES:
            count = _find_bands(edges[strip], most, bands)
            votes += _are_rows(bands[:count], edges[strip], most, width)
    return votes


@inlined_if_possible
def _find_bands(edges: Integers, most: int, bands: Integers) -> int:
    """Where many strokes are crossed: top, bottom and the most edges of each. Returns how many."""
    count = 0
    for y in range(len(edges)):
        # Ascenders and descenders reach into the gap between two rows, but they are few.
        if edges[y] > 0.3 * most:
            if not count or bands[count - 1, 1] < y:
                bands[count, 0], bands[count, 2] = y, 0
                count += 1
            bands[count - 1, 1], bands[count - 1, 2] = y + 1, max(bands[count - 1, 2], edges[y])
    return count


@inlined_if_possible
def _are_rows(bands: Integers, edges: Integers, most: int, width: int) -> bool:
    """Whether two of them are rows of writing, with a clear gap in between."""
    highest, gap_from = 0, len(edges)
    for band in range(len(bands)):
        highest = max(highest, bands[band, 1] - bands[band, 0])
    for band in range(len(bands)):
        top, bottom, peak = bands[band, 0], bands[band, 1], bands[band, 2]
        # A lower band that the image's edge cuts through is a scrap of a neighbouring line.
        at_edge = max(edges[0] * (top == 0), edges[-1] * (bottom == len(edges)))
        if (
            bottom - top >= max(_LEAST_ROW_HEIGHT, 0.7 * highest)
            and peak / 2 * (bottom - top) >= _LEAST_STROKES_PER_HEIGHT * width
            and (at_edge < 0.6 * most or bottom - top >= 0.9 * highest)
        ):
            for y in range(gap_from, top):
                if top - gap_from >= 0.2 * highest and edges[y] < 0.2 * most:
                    return True
            gap_from = bottom
    return False
