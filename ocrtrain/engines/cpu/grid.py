"""The value that passes between layers: several lines, each of its own size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ocrtrain.arrays import Floats, Integers


@dataclass(frozen=True)
class Grid:
    """Line i at (y, x) is the vector values[cells[i][y, x]].

    Flips and transposes only rearrange `cells`, and a layer may keep `values` in the order that
    suits it. A gradient is laid out like `values`. No row belongs to two cells.
    """

    values: Floats  # (rows, depth)
    cells: list[Integers]  # per line, (height, width)

    @staticmethod
    def in_order(values: Floats, shapes: Sequence[tuple[int, ...]]) -> "Grid":
        """For values that lie line after line and row after row."""
        cells, start = [], 0
        for height, width, *_ in shapes:
            cells.append(np.arange(start, start + height * width).reshape(height, width))
            start += height * width
        return Grid(values, cells)

    def rearranged(self, change: Callable[[Integers], Integers]) -> "Grid":
        return Grid(self.values, [change(cells) for cells in self.cells])

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        return [cells.shape for cells in self.cells]

    @property
    def order(self) -> Integers:
        """The rows of `values`, line after line and row after row."""
        return np.concatenate([cells.ravel() for cells in self.cells])

    def spread(self, gradient: Floats, rows: Integers) -> Floats:
        """The gradient of `values`, given that of values[rows], where no row repeats."""
        whole = np.zeros(self.values.shape, gradient.dtype)
        whole[rows] = gradient
        return whole
