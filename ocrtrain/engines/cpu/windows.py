"""Layers that gather neighbouring cells. Within a window x is outermost, then y, then depth."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ocrtrain.arrays import Floats, Integers
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.noise import EdgeNoise
from ocrtrain.network.layers import Layer

Back = Callable[[Floats], Floats]


def convolve(layer: Layer, grid: Grid, noise: Sequence[EdgeNoise]) -> tuple[Grid, Back]:
    """Give each cell the window around it, with noise where that leaves the line."""
    places, depth = layer.height * layer.width, layer.inputs
    border = ((layer.height // 2,) * 2, (layer.width // 2,) * 2)
    windows, fill = [], []
    for cells, stream in zip(grid.cells, noise, strict=True):
        framed = np.pad(cells, border, constant_values=-1)
        view = sliding_window_view(framed, (layer.height, layer.width))
        windows.append(view.transpose(0, 1, 3, 2).reshape(-1, places))
        fill.append(stream.take(int((windows[-1] < 0).sum()) * depth))
    rows = np.concatenate(windows)
    patches = grid.values[rows]
    patches[rows < 0] = np.concatenate(fill).reshape(-1, depth)

    def backward(d_output: Floats) -> Floats:
        # The extra last row, which -1 selects, swallows the gradient of the noise.
        d_input = np.zeros((len(grid.values) + 1, depth), d_output.dtype)
        for place in range(places):
            d_input[rows[:, place]] += d_output[:, place * depth : (place + 1) * depth]
        return d_input[:-1]

    return Grid.in_order(patches.reshape(len(rows), -1), grid.shapes), backward


def reconfig(layer: Layer, grid: Grid) -> tuple[Grid, Back]:
    """Move each window into depth."""
    rows, shapes = _tiles(layer, grid)

    def backward(d_output: Floats) -> Floats:
        return grid.spread(d_output.reshape(-1, layer.inputs), rows.ravel())

    return Grid.in_order(grid.values[rows].reshape(len(rows), -1), shapes), backward


def maxpool(layer: Layer, grid: Grid) -> tuple[Grid, Back]:
    rows, shapes = _tiles(layer, grid)
    candidates = grid.values[rows]

    def backward(d_output: Floats) -> Floats:
        winners = np.take_along_axis(rows, candidates.argmax(axis=1), axis=1)
        d_input = np.zeros(grid.values.shape, d_output.dtype)
        d_input[winners, np.arange(layer.inputs)] = d_output
        return d_input

    return Grid.in_order(candidates.max(axis=1), shapes), backward


def _tiles(layer: Layer, grid: Grid) -> tuple[Integers, list[tuple[int, int]]]:
    """The rows of each window that fits whole, and how many such windows each line has."""
    windows, shapes = [], []
    for cells in grid.cells:
        down, across = cells.shape[0] // layer.height, cells.shape[1] // layer.width
        whole = cells[: down * layer.height, : across * layer.width]
        tiles = whole.reshape(down, layer.height, across, layer.width).transpose(0, 2, 3, 1)
        windows.append(tiles.reshape(down * across, -1))
        shapes.append((down, across))
    return np.concatenate(windows), shapes


WINDOW_TILINGS = {"Maxpool": maxpool, "Reconfig": reconfig}
