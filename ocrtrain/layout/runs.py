"""Ink as horizontal runs of pixels, and the boxes of groups of runs."""

from typing import NamedTuple, Self

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import connected, greatest, least, spans
from ocrtrain.layout.page import Box


class Runs(NamedTuple):
    """Run i covers the pixels from `left[i]` up to `right[i]` in the row `y[i]`."""

    y: Integers
    left: Integers
    right: Integers

    @property
    def length(self) -> Integers:
        return self.right - self.left

    @property
    def x(self) -> Integers:
        """The middle pixel."""
        middle: Integers = (self.left + self.right) // 2
        return middle

    def take(self, chosen: Integers | Mask) -> Self:
        return type(self)(*(column[chosen] for column in self))

    def boxes(self, group: Integers) -> "Boxes":
        return Boxes(self.left, self.y, self.right, self.y + 1).around(group)


class Boxes(NamedTuple):
    left: Integers
    top: Integers
    right: Integers
    bottom: Integers

    @property
    def width(self) -> Integers:
        return self.right - self.left

    @property
    def height(self) -> Integers:
        return self.bottom - self.top

    @property
    def x(self) -> Floats:
        return self.left + self.width / 2

    @property
    def y(self) -> Floats:
        return self.top + self.height / 2

    def take(self, chosen: Integers | Mask) -> Self:
        return type(self)(*(column[chosen] for column in self))

    def box(self, number: int) -> Box:
        return Box(*(int(column[number]) for column in self))

    def union(self) -> Box:
        return self.around(np.zeros(len(self.left), int)).box(0)

    def around(self, group: Integers) -> "Boxes":
        """One box for each group."""
        left, top, right, bottom = self
        return Boxes(
            least(group, left), least(group, top), greatest(group, right), greatest(group, bottom)
        )

    def centred_in(self, box: Box) -> Mask:
        x, y = self.x, self.y
        return (box.left <= x) & (x < box.right) & (box.top <= y) & (y < box.bottom)


def runs_of(mask: Mask) -> Runs:
    """Row by row, from the left."""
    stride = mask.shape[1] + 2
    framed = np.zeros((len(mask), stride), bool)
    framed[:, 1:-1] = mask
    flat = framed.ravel()
    changes = np.flatnonzero(flat[1:] != flat[:-1])
    y, left = np.divmod(changes[::2], stride)
    return Runs(y, left, changes[1::2] - y * stride)


def touching(runs: Runs) -> Integers:
    """The connected component of each run. Runs that meet at a corner are connected."""
    stride = runs.right.max(initial=0) + 2
    starts, ends = runs.y * stride + runs.left, runs.y * stride + runs.right
    first_below = np.searchsorted(ends, starts + stride)
    past_below = np.searchsorted(starts, ends + stride, side="right")
    return connected(len(starts), *spans(first_below, past_below))
