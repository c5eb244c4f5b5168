"""Tells ink from paper, also in shadows, and takes printed rules out of it."""

from typing import NamedTuple, TypeVar

import numpy as np

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import greatest, mean, quantile
from ocrtrain.layout.runs import Boxes, Runs, runs_of, touching

Plane = TypeVar("Plane", Pixels, Mask)

# In type sizes: what is dark and thicker than this is a shadow, a picture or the scanner's lid.
_THICKEST_STROKE = 1.3
# In type sizes: a straight stroke of this length is a rule.
_SHORTEST_RULE, _SHORTEST_DIVIDER = 6, 2.5
# Ink takes away at least this share of the paper's light. Less is the paper's own grain.
_FAINTEST_INK = 0.1
# In type sizes: the height of a letter with an ascender. So many letters are needed to measure it.
_TALL_LETTER, _FEWEST_LETTERS = 0.78, 20
# In type sizes: the height of a letter without an ascender, and the share of a page's letters that
# may be smaller than that.
_SHORT_LETTER, _SMALLER_SHARE = 0.42, 0.3


class PageInk(NamedTuple):
    """A blob is a connected patch of ink: mostly a letter, or several that touch."""

    runs: Runs
    blob_of_run: Integers
    # These have a row for each blob.
    boxes: Boxes
    area: Floats
    # How dark it is at its darkest, and how light the paper around it. 1 is usual on this page.
    darkness: Floats
    paper: Floats
    # The mean length of its runs, which tells how thick its strokes are.
    stroke: Floats
    # The share of the paper's light that usual letters take away, at their darkest.
    contrast: float
    # Which pixels are rules.
    rules: Mask
    # Which lie along thin upright rules, such as stand between columns. They are often faint.
    dividers: Mask


def ink_of(grey: Pixels, size: float) -> PageInk:
    reach = round(_THICKEST_STROKE * size / 2)
    paper = _spread(_spread(grey, np.maximum, reach, reach), np.minimum, reach, reach)
    # Noise in a black area is no ink, however large a share of its light it takes.
    floor = np.float32(max(1, int(paper.max()) // 3))
    darkness = (paper - grey) / np.maximum(paper, floor)
    threshold = _threshold(darkness[::2, ::3])
    mask = darkness > threshold
    dividers = _dividers(darkness > 0.5 * threshold, size)
    rules = _rules(mask, round(_SHORTEST_RULE * size / 2)) | (mask & dividers)
    runs = runs_of(mask & ~rules)
    blob = touching(runs)
    area, x = np.bincount(blob, runs.length), runs.x
    darkest = greatest(blob, darkness[runs.y, x])
    ground = mean(blob, paper[runs.y, x].astype(float), runs.length)
    weights = np.minimum(area, 0.1 * size**2)
    contrast = quantile(darkest, weights) if len(area) else 1
    return PageInk(
        runs=runs,
        blob_of_run=blob,
        boxes=runs.boxes(blob),
        area=area,
        darkness=darkest / contrast,
        paper=ground / quantile(ground, weights) if len(area) else area,
        stroke=area / np.bincount(blob),
        contrast=contrast,
        rules=rules,
        dividers=dividers,
    )


def is_negative(grey: Pixels, size: float) -> bool:
    """Whether the print is lighter than its ground, as on some microfilm.

    Strokes cover less than the ground does. So where there is contrast, the mean is nearer to the
    ground's grey than to theirs.
    """
    cell, sparse = max(2, round(size * 0.75)), grey[::2, ::2]
    rows, columns = (side // cell for side in sparse.shape)
    tiles = sparse[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell)
    cells = tiles.swapaxes(1, 2).reshape(-1, cell * cell)
    low, high = cells.min(axis=1).astype(int), cells.max(axis=1).astype(int)
    printed = high - low > 0.5 * (high - low).max(initial=0)
    is_dark = cells[printed].mean(axis=1) < (0.55 * low + 0.45 * high)[printed]
    return bool(np.count_nonzero(is_dark) > max(10, 0.75 * len(is_dark)))


def type_size(ink: PageInk, expected: float) -> float:
    """The type size that the heights of the blobs suggest. With few letters, it is `expected`.

    Where sizes are mixed, as on a title page, it is that of the smaller type. Letters that are far
    larger than the type size are still traced, but those that are far smaller pass for specks.
    """
    boxes = ink.boxes
    fit = (ink.darkness > 0.7) & (ink.paper > 0.7) & (boxes.height > 3)
    fit &= (boxes.height < 5 * expected) & (boxes.width < 8 * boxes.height)
    if np.count_nonzero(fit) < _FEWEST_LETTERS:
        return expected
    weights = np.minimum(boxes.width, boxes.height) * boxes.height.clip(0, expected / 2)
    size = quantile(boxes.height[fit], weights[fit], 0.85) / _TALL_LETTER
    heights = _heights_in_rows(boxes.take(fit), expected)
    if len(heights) < _FEWEST_LETTERS:
        return size
    return min(size, max(expected, float(np.quantile(heights, _SMALLER_SHARE)) / _SHORT_LETTER))


def _heights_in_rows(boxes: Boxes, size: float) -> Integers:
    """The heights of the blobs that stand between two like them. Bits of pictures seldom do."""
    level = (5 * boxes.bottom / size).astype(int)
    order = np.lexsort((boxes.left, level))
    boxes, height = boxes.take(order), boxes.height[order]
    lower, higher = np.minimum(height[1:], height[:-1]), np.maximum(height[1:], height[:-1])
    gap = boxes.left[1:] - boxes.right[:-1]
    are_alike = (np.diff(level[order]) == 0) & (higher < 1.7 * lower)
    are_alike &= (gap > -0.2 * lower) & (gap < 1.5 * higher)
    heights: Integers = height[1:-1][are_alike[1:] & are_alike[:-1]]
    return heights


def _threshold(darkness: Floats) -> float:
    """Otsu's threshold: the level that best parts the values into two classes."""
    counts = np.bincount((darkness.ravel() * 100).astype(int), minlength=101)
    below, total = np.cumsum(counts), np.cumsum(counts * np.arange(101.0))
    spread = (total[-1] * below / below[-1] - total) ** 2 / np.maximum(
        below * (below[-1] - below), 1
    )
    return max(_FAINTEST_INK, (int(spread.argmax()) + 1) / 100)


def _rules(mask: Mask, reach: int) -> Mask:
    """Which pixels lie on long straight strokes.

    Ink is thickened first, so that a rule may waver.
    """
    level = _spread(_spread(mask, np.maximum, 1, 0), np.minimum, 0, reach)
    upright = _spread(_spread(mask, np.maximum, 0, 1), np.minimum, reach, 0)
    return mask & (_spread(level, np.maximum, 0, reach) | _spread(upright, np.maximum, reach, 0))


def _dividers(faint: Mask, size: float) -> Mask:
    near, far = max(1, round(0.12 * size)), round(_SHORTEST_DIVIDER * size / 2)
    thin = faint & ~_spread(_spread(faint, np.minimum, 0, near), np.maximum, 1, near)
    upright = _spread(_spread(thin, np.maximum, 0, 1), np.minimum, far, 0)
    return _spread(upright, np.maximum, far, 1)


def _spread(image: Plane, pick: np.ufunc, down: int, across: int) -> Plane:
    """Each pixel becomes the greatest or the least of those that are so near."""
    padded = np.pad(image, ((down, down), (across, across)), mode="edge")
    # With the rows end to end, each step is one long run of bytes, between the same two arrays.
    source, target = padded.ravel().view(np.uint8), np.empty(padded.size, np.uint8)
    length = padded.size
    for reach, stride in ((down, padded.shape[1]), (across, 1)):
        covered = 1
        while step := min(covered, 2 * reach + 1 - covered):
            shift = step * stride
            length, covered = length - shift, covered + step
            pick(source[:length], source[shift : shift + length], out=target[:length])
            source, target = target, source
    result: Plane = source.view(image.dtype).reshape(padded.shape)[: len(image), : image.shape[1]]
    return result
