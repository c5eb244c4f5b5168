"""The frame in which mending works: a small copy of the scan, turned so that lines are level."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.layout.page import Box, Points

# A scan is reduced by a whole factor, which leaves its type at least this many pixels high.
_LEAST_TYPE_SIZE = 17
# In degrees. Less skew is not worth the time that turning takes, and more is not looked for.
_LEAST_SKEW, _MOST_SKEW = 0.4, 10
_POINTS_FOR_SKEW = 12_000
# In type sizes.
_STRIP_WIDTH = 14


class WorkingFrame(NamedTuple):
    grey: Pixels
    # The height of the page's usual type, with ascenders and descenders, in this copy's pixels.
    size: float
    # From (x, y, 1) in this copy to (x, y, 1) on the page.
    matrix: Floats
    page_size: tuple[int, int]

    @property
    def scale(self) -> float:
        """How many of the page's pixels one of these is long."""
        return float(np.hypot(*self.matrix[:2, 0]))

    def to_page(self, points: Points) -> Points:
        result: Points = points @ self.matrix[:2, :2].T + self.matrix[:2, 2]
        return result

    def box_on_page(self, points: Points) -> Box:
        """The box on the page around points of this copy.

        It has at least one pixel, within the page.
        """
        left, top, right, bottom = Box.around(self.to_page(points))
        width, height = self.page_size
        left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
        return Box(left, top, min(max(right, left + 1), width), min(max(bottom, top + 1), height))

    def box_from_page(self, box: Box) -> Box:
        """The box in this copy for a box on the page.

        It keeps its size, and is not widened by skew.
        """
        inverse = np.linalg.inv(self.matrix[:2, :2])
        middle = inverse @ (box.corners().mean(axis=0) - self.matrix[:2, 2])
        half = abs((inverse * self.scale).round() @ (box.width, box.height)) / (2 * self.scale)
        return Box.around(np.array([middle - half, middle + half]))


def frame_of(page: Pixels, type_size: float, angle: float) -> WorkingFrame:
    """The page's type is `type_size` pixels high, and its lines have an `angle` of 0, 90 or -90."""
    factor = max(1, int(type_size / _LEAST_TYPE_SIZE))
    image = Image.fromarray(page).reduce(factor).convert("L")
    skew = _skew(np.rot90(np.asarray(image), round(-angle / 90)), type_size / factor)
    turn = angle + (skew if abs(skew) >= _LEAST_SKEW else 0)
    paper = int(np.median(np.asarray(image)[::8, ::8]))
    level = image.rotate(-turn, Image.Resampling.BILINEAR, expand=True, fillcolor=paper)
    cos, sin = np.cos(np.radians(turn)).round(9), np.sin(np.radians(turn)).round(9)
    rotation = np.array([(cos, sin), (-sin, cos)])
    matrix = np.eye(3)
    matrix[:2, :2] = factor * rotation
    matrix[:2, 2] = factor * (np.array(image.size) - rotation @ level.size) / 2
    return WorkingFrame(
        np.asarray(level), type_size / factor, matrix, (page.shape[1], page.shape[0])
    )


def _skew(grey: Pixels, size: float) -> float:
    """In degrees counterclockwise: the slope at which the sides of strokes best fall into rows.

    A typewriter's letters also line up aslant, in finer stripes. So only coarse stripes count.
    """
    steps = np.abs(np.diff(grey[:, ::2].astype(np.int16)))
    places = np.flatnonzero(steps > 0.4 * steps.max(initial=0))
    y, x = np.divmod(places[:: len(places) // _POINTS_FOR_SKEW + 1], max(1, steps.shape[1]))
    # Strips are counted apart, since the rows of two columns need not be level with each other.
    strip = (2 * x / (_STRIP_WIDTH * size)).astype(int)
    # Half a row of ink, and half a row of paper.
    edge = np.repeat([1, -1], 4)

    def sharpness(degrees: float) -> float:
        heights = (y + 2 * x * np.tan(np.radians(degrees))) * len(edge) / size
        rows = (heights - heights.min(initial=0)).astype(int)
        counts = np.bincount(strip * (rows.max(initial=0) + len(edge)) + rows, minlength=1)
        # A few words fit any slope about equally well. The small penalty on the angle makes them
        # count as level.
        return float(np.square(np.convolve(counts, edge)).sum()) * (1 - 0.03 * abs(degrees))

    # `max` takes the first of equal scores, so the angles are sorted with the smallest first.
    rough = max(sorted(np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.5), key=abs), key=sharpness)
    return float(max(rough + np.array([0, -0.15, 0.15, -0.3, 0.3]), key=sharpness))
