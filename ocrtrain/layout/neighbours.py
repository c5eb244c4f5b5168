"""Takes the parts of the lines above and below out of a level line's image."""

import numpy as np

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.compiled.availability import inlined_if_possible, kernel_if_possible
from ocrtrain.images.cutting import Mask


def paint_out_neighbours(level: Pixels, body: tuple[int, int], ink: int, paper: int) -> None:
    """They are the blobs that come in from above or below, and miss the rows of the `body`."""
    dark = level < round(0.55 * paper + 0.45 * ink)
    dark[body[0] + 1 : body[1]] = False  # Most of the ink is there, and none of it matters.
    _paint_out(level, dark, np.empty((np.count_nonzero(dark), 2), np.int64), *body, paper)


@kernel_if_possible
def _paint_out(
    level: Pixels, dark: Mask, blob: Integers, body_top: int, body_bottom: int, paper: int
) -> None:
    """`blob` has room for the places of all dark pixels."""
    (height, width), halo = level.shape, 1 + len(level) // 50
    for edge in (0, height - 1):
        for start in range(width):
            if not dark[edge, start]:
                continue
            count, top, bottom = _take_blob(dark, edge, start, blob), height, 0
            for i in range(count):
                top, bottom = min(top, blob[i, 0]), max(bottom, blob[i, 0] + 1)
            if (top == 0 and bottom < body_top) or (bottom == height and top > body_bottom):
                for i in range(count):
                    y, x = blob[i, 0], blob[i, 1]
                    for row in (max(y - halo, 0), y, min(y + halo, height - 1)):
                        for column in range(max(x - halo, 0), min(x + halo + 1, width)):
                            level[row, column] = paper


@inlined_if_possible
def _take_blob(dark: Mask, y: int, x: int, blob: Integers) -> int:
    """Moves the pixels connected to this one from `dark` to `blob`, as (y, x), and counts them."""
    blob[0, 0], blob[0, 1], dark[y, x] = y, x, False
    done, count = 0, 1
    while done < count:
        y, x, done = blob[done, 0], blob[done, 1], done + 1
        for row in range(max(y - 1, 0), min(y + 2, dark.shape[0])):
            for column in range(max(x - 1, 0), min(x + 2, dark.shape[1])):
                if dark[row, column]:
                    blob[count, 0], blob[count, 1], dark[row, column] = row, column, False
                    count += 1
    return count
