"""Finds white channels that run down between words, with many rows starting or ending at them."""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import spans
from ocrtrain.segmenting.clusters import Clusters

# In type sizes: the height of one step down the page, in which a path may move by a pixel.
_STEP = 0.5
# In type sizes: how near a word must be to a path to count for it.
_REACH = 0.35
# In type sizes: a row that begins farther from a path may be in another column.
_FARTHEST_ROW = 3
# In type sizes: the most that the rows of a paragraph usually lie apart.
_WIDEST_PITCH = 1.6
# A path scores for each word beside it: the width of the gap there, in spaces of that row, up to
# this limit.
_MOST_EARNED = 3
_EARNED_BY_RULE = 1.5
# In spaces. A wider gap is hardly one between the words of a sentence.
WIDE = 1.7
_COST_OF_MOVING, _COST_OF_TOUCHING = 0.5, 8
# The spaces of five or six rows line up by chance on most pages, and earn less than this.
_LEAST_SCORE = 11


class Gutter(NamedTuple):
    # Its course from top to bottom, between the first and the last word that lies at it.
    x: Floats
    y: Floats
    score: float = 0
    # Where there are words on both sides, they are mostly farther apart than a space.
    is_wide: bool = False

    def offsets(self, clusters: Clusters) -> Floats:
        """How far each cluster's middle is to the right of it, or of its continuation."""
        offsets: Floats = clusters.boxes.x - np.interp(clusters.middle, self.y, self.x)
        return offsets

    def widths(self, clusters: Clusters, size: float) -> tuple[Clusters, Floats]:
        """Where it has words on both sides: the one on the right, and their distance in spaces."""
        boxes, y, offsets = clusters.boxes, clusters.middle, self.offsets(clusters)
        is_near, is_right = abs(offsets) - boxes.width / 2 < _FARTHEST_ROW * size, offsets > 0
        is_first = is_right & (~np.roll(is_right, 1) | np.isinf(clusters.gaps()))
        left, right = np.flatnonzero(is_near & ~is_right), np.flatnonzero(is_near & is_first)
        is_level = abs(y[right, None] - y[left]) < 0.6 * size
        gaps = np.where(is_level, boxes.left[right, None] - boxes.right[left], np.inf)
        widths = gaps.min(axis=1, initial=np.inf) / clusters.space[right]
        return clusters.take(right[np.isfinite(widths)]), widths[np.isfinite(widths)]

    def is_beside(self, clusters: Clusters, size: float) -> Mask:
        y = clusters.middle
        beside: Mask = (y > self.y[0] - size / 2) & (y < self.y[-1] + size / 2)
        return beside


def find_gutters(clusters: Clusters, dividers: Mask, size: float) -> list[Gutter]:
    """The page's gutters, the best first. The outer edges of the text are among them."""
    step = _STEP * size
    earnings, blocked = _terrain(clusters, size)
    on_divider = dividers[(np.arange(len(blocked)) * step).astype(int), : blocked.shape[1]]
    earnings[:, : on_divider.shape[1]] += _EARNED_BY_RULE * on_divider
    scores, moves = _best_paths(earnings, blocked)
    open_ends, reach, gutters = scores * (earnings > 0), round(_REACH * size), []
    taken = np.zeros(scores.shape, bool)
    while open_ends.max() >= _LEAST_SCORE:
        last_row, last_x = divmod(int(open_ends.argmax()), scores.shape[1])
        rows, x = _path_to(last_row, last_x, scores, moves, taken)
        near = rows[:, None], (x[:, None] + np.arange(-reach, reach + 1)).clip(0, len(taken[0]) - 1)
        taken[near], open_ends[near] = True, 0
        path = Gutter(x + 0.5, (rows + 0.5) * step)
        if (earned := earnings[rows, x]).sum() >= _LEAST_SCORE and len(rows) > 1:
            gutters += _uncrossed_parts(path, earned, clusters, size)
    return sorted(gutters, key=lambda gutter: -gutter.score)


def _terrain(clusters: Clusters, size: float) -> tuple[Floats, Mask]:
    """For each step and each x: what a path earns there, and whether a word is in its way."""
    boxes, step, reach = clusters.boxes, _STEP * size, round(_REACH * size)
    shape = int((boxes.bottom.max() - 0.5) / step) + 1, boxes.right.max() + reach + 1
    row = (clusters.middle / step).astype(int)
    blocked, earnings = np.zeros(shape, bool), np.zeros(shape, np.float32)
    owner, x = spans(boxes.left, boxes.right)
    touched = np.zeros(shape, bool)
    touched[row[owner], x] = True
    # A speck, or a letter that sticks out into the gutter, must not end it.
    owner, x = spans(boxes.left + reach, boxes.right - reach)
    blocked[row[owner], x] = True
    before = clusters.gaps()
    for gaps, start in ((before, (boxes.left - reach).clip(0)), (np.roll(before, -1), boxes.right)):
        owner, x = spans(start, start + reach)
        earnings[row[owner], x] += np.minimum(gaps / clusters.space - 0.8, _MOST_EARNED)[owner]
    return np.where(touched, np.float32(-_COST_OF_TOUCHING), earnings), blocked


def _best_paths(earnings: Floats, blocked: Mask) -> tuple[Floats, Integers]:
    """The score of the best path down to each place, and by how much its x differs a step above."""
    scores, moves = np.zeros_like(earnings), np.zeros(earnings.shape, np.int8)
    above = np.zeros(earnings.shape[1] + 2, np.float32)
    for row in range(len(scores)):
        straight, aslant = above[1:-1], np.maximum(above[:-2], above[2:]) - _COST_OF_MOVING
        moves[row] = np.where(above[:-2] > above[2:], -1, 1) * (aslant > straight)
        scores[row] = (np.maximum(straight, aslant) + earnings[row]).clip(0) * ~blocked[row]
        above[1:-1] = scores[row]
    return scores, moves


def _path_to(
    row: int, x: int, scores: Floats, moves: Integers, taken: Mask
) -> tuple[Integers, Integers]:
    """Traces the best path back up: to its start, or to where it meets a path already taken."""
    path = []
    while row >= 0 and scores[row, x] > 0 and not taken[row, x]:
        path.append((row, x))
        row, x = row - 1, x + int(moves[row, x])
    rows, columns = np.array(path[::-1]).T
    return rows, columns


def _uncrossed_parts(path: Gutter, earned: Floats, clusters: Clusters, size: float) -> list[Gutter]:
    """The stretches between the headings that cross it, if they earn enough by themselves."""
    firsts, widths = path.widths(clusters.take(path.is_beside(clusters, size)), size)
    usual = np.median(widths) if len(widths) else np.inf
    is_narrow = (widths < WIDE) & ((widths < 0.6 * usual) | (firsts.letter_height > 0.8 * size))
    crossings = _crossings(firsts.middle, is_narrow, size)
    at_crossing = (abs(path.y[:, None] - crossings) <= path.y[1] - path.y[0]).any(axis=1)
    part = np.cumsum(at_crossing)
    parts = [(part == number) & ~at_crossing & (earned > 0) for number in np.unique(part)]
    gutters = [
        Gutter(path.x[steps], path.y[steps], earned[steps].sum(), usual > WIDE) for steps in parts
    ]
    return [gutter for gutter in gutters if gutter.score >= _LEAST_SCORE]


def _crossings(heights: Floats, is_narrow: Mask, size: float) -> Floats:
    """A path may slip through a space in a heading, where it `is_narrow` for the size of the type.

    A speck narrows it too. But then the columns go on at once, both above and below.
    """
    rise = heights[is_narrow, None] - heights[~is_narrow]
    is_near = abs(rise) < _WIDEST_PITCH * size
    is_speck = (is_near & (rise > 0)).any(axis=1) & (is_near & (rise < 0)).any(axis=1)
    crossings: Floats = heights[is_narrow][~is_speck]
    return crossings
