"""Runs a layer tree over some lines. Each layer returns its output and its way back."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers, Weights
from ocrtrain.engines.cpu import windows
from ocrtrain.engines.cpu.grid import Grid
from ocrtrain.engines.cpu.operations import Lstm, Operations, Order, Prepared
from ocrtrain.engines.cpu.windows import Back
from ocrtrain.engines.interface import LineResult
from ocrtrain.engines.noise import EdgeNoise, cells_outside
from ocrtrain.network.layers import (
    DENSE,
    LSTMS,
    PARALLELS,
    Layer,
    child_path,
    matrix_shapes,
    output_layer,
)

# The name of the weights of a convolution that directly follows the input.
STEM = "1.1"
_REORIENT: dict[str, Callable[[Integers], Integers]] = {
    "RTLReversed": np.fliplr,
    "TTBReversed": np.flipud,
    "XYTranspose": np.transpose,
}


class StemLayers(NamedTuple):
    window: Layer
    dense: Layer
    pool: Layer


def stem_layers(network: Layer) -> StemLayers | None:
    """None unless the network starts as the official ones do."""
    match network.children:
        case (
            Layer("Input"),
            Layer("Series", children=(Layer("Convolve") as window, dense)),
            Layer("Maxpool") as pool,
            *_,
        ) if dense.kind in DENSE and "Softmax" not in dense.kind:
            return StemLayers(window, dense, pool)
    return None


class LayersJob:
    """The `Job` for any network."""

    def __init__(self, order: Order, operations: Operations) -> None:
        self._order, self._operations, self._prepared = order, operations, order.prepared()
        self._results: dict[int, LineResult] = {}

    def read(self, lines: range) -> list[Floats]:
        def run() -> list[Floats]:
            with self._pass(lines) as trip:
                output = trip.forward()
                return [output.values[cells[0]] for cells in output.cells]

        return self._operations.run_pass(run)

    def learn(self, lines: range, gradient: Floats) -> None:
        def run() -> None:
            with self._pass(lines) as trip:
                output = trip.forward()
                for number, cells in zip(lines, output.cells, strict=True):
                    self._score(number, output.values[cells[0, 0] : cells[0, -1] + 1])
                found = trip.backward(output.values, self._order.first_trained)
                for name, matrix in matrices_in(
                    gradient, matrix_shapes(self._order.network)
                ).items():
                    matrix[:] = found.get(name, 0)

        self._operations.run_pass(run)

    def results(self) -> list[LineResult]:
        return [self._results[number] for number in range(len(self._order.batch))]

    def _score(self, number: int, steps: Floats) -> None:
        """Also turns the probabilities `steps` into their gradient."""
        best_codes = steps.argmax(axis=1)
        loss = self._operations.ctc(steps, self._order.batch[number].labels, self._order.null)
        rms = float(np.sqrt(np.vdot(steps, steps) / steps.size))
        delta = np.count_nonzero(np.abs(steps) >= 0.5) / len(steps)
        self._results[number] = LineResult(loss, best_codes, rms, float(delta))

    @contextlib.contextmanager
    def _pass(self, lines: range) -> Iterator["Pass"]:
        trip = Pass(self._order, lines, self._operations, self._prepared)
        try:
            with np.errstate(all="ignore"):  # The training loop deals with divergence.
                yield trip
        finally:
            trip.release()


def matrices_in(flat: Floats, shapes: Mapping[str, tuple[int, int]]) -> Weights:
    """Views of the matrices, which lie end to end in `flat`."""
    matrices, start = {}, 0
    for name, (rows, columns) in shapes.items():
        matrices[name] = flat[start : start + rows * columns].reshape(rows, columns)
        start += rows * columns
    return matrices


class Pass:
    """One thread's trip through the network and, if asked, back."""

    def __init__(
        self, order: Order, lines: range, operations: Operations, prepared: Mapping[str, Prepared]
    ) -> None:
        self._network, self._operations, self._prepared = order.network, operations, prepared
        self._images = [order.batch[number].image for number in lines]
        self._noise = [EdgeNoise(order.batch[number].noise_seed, order.minstd) for number in lines]
        self._output_name = output_layer(order.network)[0]
        self._way_back: list[tuple[int, Back]] = []
        self._gradients: Weights = {}
        self._sampled = order.sampled

    def forward(self) -> Grid:
        """The probabilities of the codes."""
        grid, done = self._start()
        for index, layer in enumerate(self._network.children[done:], done):
            grid, back = self._run(layer, str(index), grid)
            self._way_back.append((index, back))
        return grid

    def backward(self, gradient: Floats, first_trained: int) -> Weights:
        """From the gradient before the softmax to those of the root's children from one on."""
        for index, back in reversed(self._way_back):
            if index >= first_trained:
                gradient = back(gradient)
        return self._gradients

    def release(self) -> None:
        """Free the activations now: the way back holds them, in a cycle with this object."""
        self._way_back.clear()

    def _start(self) -> tuple[Grid, int]:
        """The first grid, and how many of the root's children went into making it."""
        layers = stem_layers(self._network)
        stem = layers and self._prepared[STEM].stem
        if not (layers and stem):
            values = np.concatenate([image.reshape(-1, image.shape[2]) for image in self._images])
            return Grid.in_order(values, [image.shape for image in self._images]), 0
        window, dense = layers.window, layers.dense
        noise = [
            stream.take(cells_outside(image.shape, window))
            for image, stream in zip(self._images, self._noise, strict=True)
        ]
        # The activation never falls, so it can wait until after the pooling, for far fewer cells.
        pooled, back = stem(self._images, noise)
        values = self._operations.activate(dense.kind, pooled.values)

        def backward(d_output: Floats) -> Floats:
            self._gradients[STEM] = back(
                self._operations.activate_back(dense.kind, values, d_output)
            )
            return d_output

        self._way_back.append((1, backward))
        return Grid(values, pooled.cells), 3

    def _run(self, layer: Layer, name: str, grid: Grid) -> tuple[Grid, Back]:
        if layer.kind in DENSE:
            return self._dense(layer, name, grid)
        if layer.kind in LSTMS:
            return self._lstm(layer, name, grid)
        if layer.kind in PARALLELS:
            return self._parallel(layer, name, grid)
        if layer.kind == "Series":
            return self._series(layer, name, grid)
        if layer.kind == "Convolve":
            return windows.convolve(layer, grid, self._noise)
        if tiling := windows.WINDOW_TILINGS.get(layer.kind):
            return tiling(layer, grid)
        if turn := _REORIENT.get(layer.kind):
            output, back = self._run(layer.children[0], child_path(name, 0), grid.rearranged(turn))
            return output.rearranged(turn), back
        return grid, lambda gradient: gradient  # Input

    def _dense(self, layer: Layer, name: str, grid: Grid) -> tuple[Grid, Back]:
        order = grid.order
        totals, back = self._prepared[name].layer(grid.values.take(order, axis=0))
        values = self._operations.activate(layer.kind, totals)

        def backward(d_output: Floats) -> Floats:
            if name != self._output_name:  # CTC has already gone back through its softmax.
                d_output = self._operations.activate_back(layer.kind, values, d_output)
            d_input, self._gradients[name] = back(d_output)
            return grid.spread(d_input, order)

        return Grid.in_order(values, grid.shapes), backward

    def _lstm(self, layer: Layer, name: str, grid: Grid) -> tuple[Grid, Back]:
        lstm: Lstm = self._prepared[name].layer
        output, back = lstm(grid, self._sampled)
        if layer.kind == "SummLSTM":
            output = output.rearranged(lambda cells: cells[:, -1:])

        def backward(d_output: Floats) -> Floats:
            d_input, self._gradients[name] = back(d_output)
            return d_input

        return output, backward

    def _series(self, layer: Layer, name: str, grid: Grid) -> tuple[Grid, Back]:
        way_back = []
        for index, child in enumerate(layer.children):
            grid, back = self._run(child, child_path(name, index), grid)
            way_back.append(back)

        def backward(gradient: Floats) -> Floats:
            for back in reversed(way_back):
                gradient = back(gradient)
            return gradient

        return grid, backward

    def _parallel(self, layer: Layer, name: str, grid: Grid) -> tuple[Grid, Back]:
        branches = [
            self._run(child, child_path(name, index), grid)
            for index, child in enumerate(layer.children)
        ]
        values = np.hstack([output.values[output.order] for output, _ in branches])

        def backward(d_output: Floats) -> Floats:
            ends = np.cumsum([child.outputs for child in layer.children])
            d_input = np.zeros(grid.values.shape, d_output.dtype)
            for (output, back), share in zip(branches, np.hsplit(d_output, ends[:-1]), strict=True):
                d_input += back(output.spread(share, output.order))
            return d_input

        return Grid.in_order(values, branches[0][0].shapes), backward
