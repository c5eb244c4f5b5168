"""Runs the networks that are shaped like the official ones, with one compiled call to a pass.

Only one thread at a time runs Python, so what layers.py spends between its kernels would limit the
use of many cores. A chain is columns.py for each line, then rows.py for all.
"""

import itertools
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.arena import Arena, floats, floats_at, integers
from ocrtrain.compiled.jit import hot_kernel, inlined
from ocrtrain.compiled.layouts import Indices, Matrix, Row, Table
from ocrtrain.compiled.matmul import clear
from ocrtrain.compiled.simd import LANES
from ocrtrain.compiled.words import WORDS_ARE_FASTER
from ocrtrain.engines.cpu.kernels import columns, rows
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.layers import STEM, stem_layers
from ocrtrain.engines.cpu.operations import Order
from ocrtrain.engines.interface import LineResult
from ocrtrain.network.layers import Layer, top_level

_DOWN = "3.0"
# See `rows.Output`. It is low, and adds little noise, but most steps are sure nulls far below it.
_OUTPUT_SURE_FROM = 0.25
_NO_GRADIENT = np.empty(0, np.float32)


class _Network(NamedTuple):
    columns: columns.Weights
    columns_are_trained: bool
    lstms: tuple[rows.Lstm, ...]
    output: rows.Output
    # Of the image, the stem and the output layer.
    channels: int
    filters: int
    classes: int
    minstd: bool


class _Batch(NamedTuple):
    """The lines' steps lie end to end, and so do their labels."""

    images: Table  # (lines, 4): address, height, width, noise seed
    step_bounds: Indices  # (lines + 1,)
    labels: Indices
    label_bounds: Indices  # (lines + 1,)
    # As in `rows.Lines`.
    best_codes: Indices
    figures: Matrix


def lstms_along(network: Layer) -> dict[str, bool] | None:
    """Their names, and whether each runs leftwards. None if the network is no chain."""
    stem, leftwards = stem_layers(network), {}
    match network.children[3:]:
        case (Layer("XYTranspose", children=(Layer("SummLSTM"),)), *along, Layer("Softmax")):
            for index, layer in enumerate(along, 4):
                match layer:
                    case Layer("LSTM"):
                        leftwards[str(index)] = False
                    case Layer("RTLReversed", children=(Layer("LSTM"),)):
                        leftwards[f"{index}.0"] = True
                    case _:
                        return None
    whole_vectors = all(layer.outputs % LANES == 0 for layer in network.children[1:-1])
    return leftwards if leftwards and stem and stem.dense.kind == "Tanh" and whole_vectors else None


class ChainJob:
    """A `Job`."""

    def __init__(self, order: Order, leftwards: dict[str, bool], scratch: Scratch) -> None:
        # The kernel has only their addresses, so they are held here.
        self._images = [
            np.ascontiguousarray(sample.image.transpose(2, 0, 1), np.float32)
            for sample in order.batch
        ]
        across = order.network.children[2].width
        steps = (image.shape[2] // across for image in self._images)
        self._bounds = list(itertools.accumulate(steps, initial=0))
        facts = [
            (image.ctypes.data, *image.shape[1:], sample.noise_seed)
            for image, sample in zip(self._images, order.batch, strict=True)
        ]
        labels = [sample.labels for sample in order.batch]
        self._batch = _Batch(
            images=np.array(facts, np.int64),
            step_bounds=np.array(self._bounds, np.int64),
            labels=np.concatenate(labels, dtype=np.int64),
            label_bounds=np.cumsum([0, *map(len, labels)], dtype=np.int64),
            best_codes=np.empty(self._bounds[-1], np.int64),
            figures=np.empty((len(labels), 3), np.float32),
        )
        self._network, self._scratch = _network(order, leftwards), scratch

    def read(self, lines: range) -> list[Floats]:
        bounds = [
            bound - self._bounds[lines.start]
            for bound in self._bounds[lines.start : lines.stop + 1]
        ]
        result = np.empty((bounds[-1], self._network.classes), np.float32)
        self._run(lines, result.reshape(-1), _NO_GRADIENT)
        return [result[start:end] for start, end in itertools.pairwise(bounds)]

    def learn(self, lines: range, gradient: Floats) -> None:
        self._run(lines, _NO_GRADIENT, gradient)

    def results(self) -> list[LineResult]:
        spans, figures = itertools.pairwise(self._bounds), self._batch.figures.tolist()
        return [
            LineResult(loss, self._batch.best_codes[start:end], rms, delta)
            for (start, end), (loss, rms, delta) in zip(spans, figures, strict=True)
        ]

    def _run(self, lines: range, result: Floats, gradient: Floats) -> None:
        given = self._network, self._batch, lines.start, lines.stop, result, gradient
        self._scratch.run(lambda: run_pass(*given, self._scratch.arena))


def _network(order: Order, leftwards: dict[str, bool]) -> _Network:
    layers, prepared = order.network.children, order.prepared()
    dense = prepared[str(len(layers) - 1)].layer.packed
    rounded = order.sampled and WORDS_ARE_FASTER
    return _Network(
        columns=columns.Weights(
            stem=prepared[STEM].stem.filters,  # type: ignore[union-attr]
            lstm=prepared[_DOWN].layer.packed(order.sampled, in_chain=True),
        ),
        columns_are_trained=top_level(_DOWN) >= order.first_trained,
        lstms=tuple(
            rows.Lstm(
                weights=prepared[name].layer.packed(order.sampled, in_chain=True),
                leftwards=turned,
                is_trained=top_level(name) >= order.first_trained,
            )
            for name, turned in leftwards.items()
        ),
        output=rows.Output(
            onward=dense.rounded if rounded else dense.onward,
            rounded=rounded,
            back=dense.back,
            null=order.null,
            sure_from=_OUTPUT_SURE_FROM if order.sampled else 0.0,
        ),
        channels=layers[0].outputs,
        filters=layers[1].outputs,
        classes=layers[-1].outputs,
        minstd=order.minstd,
    )


@inlined
def _line(network: _Network, batch: _Batch, number: int, arena: Arena) -> columns.Line:
    facts, pool = batch.images[number], network.columns.stem.pool
    address, height, width, noise_seed = facts[0], facts[1], facts[2], facts[3]
    return columns.Line(
        image=floats_at(address, (network.channels, height, width)),
        noise_seed=noise_seed,
        minstd=network.minstd,
        kept=floats(arena, (2, (height // pool.height) * (width // pool.width), network.filters)),
    )


@hot_kernel
def run_pass(
    network: _Network,
    batch: _Batch,
    first: int,
    last: int,
    result: Row,
    gradient: Row,
    arena: Arena,
) -> None:
    """Of lines `first` to `last`, fill the flat probabilities `result` or `gradient`."""
    start, states = batch.step_bounds[first], network.columns.lstm.states
    steps, learning = batch.step_bounds[last] - start, len(gradient) > 0
    room = floats(arena, (steps * network.classes,)) if learning else result
    lines = rows.Lines(
        places=integers(arena, (last - first, 3)),
        labels=batch.labels,
        label_bounds=batch.label_bounds[first : last + 1],
        probabilities=floats_at(room.ctypes.data, (steps, network.classes)),
        best_codes=batch.best_codes[start : start + steps],
        figures=batch.figures[first:last],
    )
    summaries, d_summaries = floats(arena, (steps, states)), floats(arena, (steps, states))
    kept_from = arena.used[0]
    for i in range(last - first):
        left, right = batch.step_bounds[first + i] - start, batch.step_bounds[first + i + 1] - start
        lines.places[i, 0], lines.places[i, 1], lines.places[i, 2] = left, 1, right - left
        line = _line(network, batch, first + i, arena)
        columns.forward(line, network.columns, summaries[left:right], arena)
    d_stem = floats_at(
        gradient.ctypes.data, (network.columns.stem.panels.shape[1], network.filters)
    )
    d_down = floats_at(
        gradient[d_stem.size :].ctypes.data, (1 + network.filters + states, 4 * states)
    )
    above, kept_until = gradient[d_stem.size + d_down.size :], arena.used[0]
    rows.run(network.lstms, network.output, lines, summaries, d_summaries, above, arena)
    if learning and network.columns_are_trained:
        clear(d_stem)
        clear(d_down)
        for i in range(last - first):
            # Taking the same arrays again finds them as they were left.
            arena.used[0] = kept_from
            line = _line(network, batch, first + i, arena)
            kept_from, arena.used[0] = arena.used[0], kept_until
            d_line = d_summaries[lines.places[i, 0] :][: lines.places[i, 2]]
            columns.backward(line, network.columns, d_line, d_stem, d_down, arena)
