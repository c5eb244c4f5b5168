"""The first convolution and its pooling in one, a strip of rows at a time.

The full-size output of the convolution would be the largest array of a pass. Here it never leaves
the cache: a strip is as high as the pool. The reference is `windows.convolve`, `reference.dense`
and `windows.maxpool` in turn.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.jit import hot_kernel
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


class _Line(NamedTuple):
    image: Floats  # (channels, height, width)
    noise: Floats  # one value for each that the windows lack beyond the edge


class _Strip(NamedTuple):
    patches: Floats  # (1 + window places * channels, strip cells): ones, then shifted copies
    totals: Floats  # (strip cells, filters), before the pooling


class CompiledStem:
    def __init__(self, weights: Floats, window: Layer, pool: Layer, scratch: Scratch) -> None:
        self._panels, self._shape, self._scratch = pack(weights), weights.shape, scratch
        self._window = _Size(window.height, window.width)
        self._pool = _Size(pool.height, pool.width)

    def __call__(
        self, images: Sequence[Floats], noise: Sequence[Floats]
    ) -> tuple[Grid, Callable[[Floats], Floats]]:
        places, filters = self._shape
        window, pool, scratch = self._window, self._pool, self._scratch
        shapes = [(image.shape[0] // pool.height, image.shape[1] // pool.width) for image in images]
        ends = np.cumsum([height * width for height, width in shapes])
        pooled = scratch.empty(ends[-1], padded(filters))
        winners = scratch.empty(ends[-1], padded(filters))
        strip_cells = pool.height * max(image.shape[1] for image in images)
        strip = _Strip(
            patches=scratch.empty(places, strip_cells),
            totals=scratch.empty(strip_cells, padded(filters)),
        )
        lines = [
            _Line(np.ascontiguousarray(image.transpose(2, 0, 1)), edge)
            for image, edge in zip(images, noise, strict=True)
        ]
        spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        for line, span in zip(lines, spans, strict=True):
            _forward(line, window, pool, strip, self._panels, pooled[span], winners[span])

        def backward(d_output: Floats) -> Floats:
            extra = padded(filters) - filters
            d_pooled = np.ascontiguousarray(
                np.pad(d_output, ((0, 0), (0, extra))) if extra else d_output
            )
            d_weights = np.zeros((places, padded(filters)), np.float32)
            for line, span in zip(lines, spans, strict=True):
                _backward(line, window, pool, strip, d_pooled[span], winners[span], d_weights)
            return d_weights[:, :filters]

        return Grid.in_order(pooled[:, :filters], shapes), backward


@hot_kernel
def _fill_patches(
    patches: Floats, line: _Line, window: _Size, top: int, rows: int, drawn: int
) -> int:
    """Lay out the windows of `rows` rows from `top`. Returns how much noise is now used."""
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


@hot_kernel
def _forward(
    line: _Line,
    window: _Size,
    pool: _Size,
    strip: _Strip,
    panels: Floats,
    pooled: Floats,
    winners: Floats,
) -> None:
    """Fill `pooled` and `winners`, both (pooled cells, filters).

    A winner is the strip cell that was the largest, counted from the first of its pool.
    """
    _, height, width = line.image.shape
    patches, totals = strip.patches, strip.totals
    down, across = pool.height, pool.width
    drawn = cell = 0
    for top in range(0, height - down + 1, down):
        drawn = _fill_patches(patches, line, window, top, down, drawn)
        used = down * width
        multiply(totals[:used], patches[:, :used].T, panels, add=False, last_first=False)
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


@hot_kernel
def _backward(
    line: _Line,
    window: _Size,
    pool: _Size,
    strip: _Strip,
    d_pooled: Floats,
    winners: Floats,
    d_weights: Floats,
) -> None:
    """Add to `d_weights` (1 + window places * channels, filters).

    Only winners have a gradient, and in a sampled pass most of those have none.
    """
    _, height, width = line.image.shape
    down, across = pool.height, pool.width
    drawn = cell = 0
    for top in range(0, height - down + 1, down):
        drawn = _fill_patches(strip.patches, line, window, top, down, drawn)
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
                            share = won * strip.patches[place, np.uintp(left + offset)]
                            store(d_weights, place, j, load(d_weights, place, j) + share)
            cell += 1
