"""The first convolution and its pooling in one, a strip of rows at a time.

The full-size output of the convolution would be the largest array of a pass. Here it never leaves
the cache: a strip is as high as the pool. The reference is `windows.convolve`, `reference.dense`
and `windows.maxpool` in turn.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.arena import Arena, floats
from ocrtrain.compiled.jit import shared_kernel
from ocrtrain.compiled.layouts import Matrix, Row, Stack
from ocrtrain.compiled.matmul import multiply, pack
from ocrtrain.compiled.simd import (
    LANES,
    broadcast,
    load,
    padded,
    store,
    sum_of_lanes,
    where_greater,
)
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.network.layers import Layer


class _Size(NamedTuple):
    height: int
    width: int


class Filters(NamedTuple):
    panels: Stack  # of (1 + window places * channels, filters)
    window: _Size
    pool: _Size


class Line(NamedTuple):
    image: Stack  # (channels, height, width)
    noise: Row  # one value for each that the windows lack beyond the edge


class CompiledStem:
    def __init__(self, weights: Floats, window: Layer, pool: Layer, scratch: Scratch) -> None:
        sizes = (_Size(layer.height, layer.width) for layer in (window, pool))
        self.filters = Filters(pack(weights), *sizes)
        self._shape, self._scratch = weights.shape, scratch

    def __call__(
        self, images: Sequence[Floats], noise: Sequence[Floats]
    ) -> tuple[Grid, Callable[[Floats], Floats]]:
        places, count = self._shape
        filters, pool, scratch = self.filters, self.filters.pool, self._scratch
        shapes = [(image.shape[0] // pool.height, image.shape[1] // pool.width) for image in images]
        ends = np.cumsum([height * width for height, width in shapes])
        pooled, winners = scratch.empty(2, ends[-1], padded(count))
        lines = [
            Line(np.ascontiguousarray(image.transpose(2, 0, 1)), edge)
            for image, edge in zip(images, noise, strict=True)
        ]
        spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        for line, span in zip(lines, spans, strict=True):
            forward(line, filters, pooled[span], winners[span], scratch.arena)

        def go_back(d_output: Floats) -> Floats:
            extra = padded(count) - count
            d_pooled = np.ascontiguousarray(
                np.pad(d_output, ((0, 0), (0, extra))) if extra else d_output
            )
            d_weights = np.zeros((places, padded(count)), np.float32)
            for line, span in zip(lines, spans, strict=True):
                backward(line, filters, d_pooled[span], winners[span], d_weights, scratch.arena)
            return d_weights[:, :count]

        return Grid.in_order(pooled[:, :count], shapes), go_back


@shared_kernel
def _fill_patches(
    patches: Matrix, line: Line, window: _Size, top: int, rows: int, drawn: int
) -> int:
    """Lay out the windows of `rows` rows from `top`. Returns how much noise is now used.

    `patches` is (1 + window places * channels, cells): ones, then shifted copies of the image.
    """
    image, noise = line.image, line.noise
    channels, height, width = image.shape
    half_y, half_x = window.height // 2, window.width // 2
    patches[0, :] = 1
    for y in range(top, top + rows):
        left = (y - top) * width
        for dx in range(-half_x, half_x + 1):
            for dy in range(max(-half_y, -y), min(half_y + 1, height - y)):
                for channel in range(channels):
                    place = 1 + ((dx + half_x) * window.height + dy + half_y) * channels + channel
                    source = image[channel, y + dy, max(0, dx) :]
                    target = patches[place, left + max(0, -dx) :]
                    for x in range(width - abs(dx)):
                        target[x] = source[x]
        # Tesseract draws the noise cell by cell, so the order of these loops matters.
        x = 0
        while x < width:
            if half_y <= y < height - half_y and half_x <= x < width - half_x:
                x = width - half_x
                continue
            place = 1
            for near_x in range(x - half_x, x + half_x + 1):
                for near_y in range(y - half_y, y + half_y + 1):
                    if not (0 <= near_x < width and 0 <= near_y < height):
                        for channel in range(channels):
                            patches[place + channel, left + x] = noise[drawn + channel]
                        drawn += channels
                    place += channels
            x += 1
    return drawn


@shared_kernel
def forward(line: Line, filters: Filters, pooled: Matrix, winners: Matrix, arena: Arena) -> None:
    """Fill `pooled` and `winners`, both (pooled cells, filters).

    A winner is the strip cell that was the largest, counted from the first of its pool.
    """
    _, height, width = line.image.shape
    mark, (down, across) = arena.used[0], filters.pool
    patches = floats(arena, (filters.panels.shape[1], down * width))
    totals = floats(arena, (down * width, pooled.shape[1]))
    drawn = cell = 0
    for top in range(0, height - down + 1, down):
        drawn = _fill_patches(patches, line, filters.window, top, down, drawn)
        multiply(totals, patches.T, filters.panels, add=False, last_first=False)
        for left in range(0, width - across + 1, across):
            for j in range(0, totals.shape[1], LANES):
                best, winner = load(totals, left, j), broadcast(0.0)
                for x in range(across):
                    for y in range(down):
                        value = load(totals, y * width + left + x, j)
                        winner = where_greater(value, best, y * width + x, winner)
                        best = where_greater(value, best, value, best)
                store(pooled, cell, j, best)
                store(winners, cell, j, winner)
            cell += 1
    arena.used[0] = mark


@shared_kernel
def backward(
    line: Line, filters: Filters, d_pooled: Matrix, winners: Matrix, d_weights: Matrix, arena: Arena
) -> None:
    """Add to `d_weights` (1 + window places * channels, filters).

    Only winners have a gradient, and in a sampled pass most of those have none.
    """
    _, height, width = line.image.shape
    mark, (down, across) = arena.used[0], filters.pool
    patches = floats(arena, (len(d_weights), down * width))
    drawn = cell = 0
    for top in range(0, height - down + 1, down):
        drawn = _fill_patches(patches, line, filters.window, top, down, drawn)
        for left in range(0, width - across + 1, across):
            for j in range(0, d_weights.shape[1], LANES):
                gradient, winner = load(d_pooled, cell, j), load(winners, cell, j)
                if sum_of_lanes(gradient * gradient) == 0:
                    continue
                for y in range(down):
                    for offset in range(y * width, y * width + across):
                        miss = (winner - offset) * (winner - offset)
                        won = where_greater(miss, 0.0, 0.0, gradient)
                        for place in range(len(d_weights)):
                            share = won * patches[place, np.uintp(left + offset)]
                            store(d_weights, place, j, load(d_weights, place, j) + share)
            cell += 1
    arena.used[0] = mark
