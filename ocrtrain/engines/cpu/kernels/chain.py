"""Runs the networks that are shaped like the official ones, with hardly any Python.

Only one thread at a time runs Python, so what layers.py spends between its kernels limits the use
of many cores. Here a pass is two calls for each line, in columns.py, and one for all, in rows.py.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.compiled.simd import LANES
from ocrtrain.data.batch import Batch
from ocrtrain.engines.cpu.kernels import columns, rows
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.layers import STEM, stem_layers
from ocrtrain.engines.cpu.operations import Prepared
from ocrtrain.engines.interface import LineResult
from ocrtrain.network.layers import Layer

_DOWN = "3.0"
_NO_GRADIENT = np.empty((0, 0), np.float32)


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


class _Seen(NamedTuple):
    """The lines' columns, end to end."""

    weights: columns.Weights
    lines: list[columns.Line]
    spans: list[slice]
    summaries: Floats


class Chain:
    """A `Runner`. The lines of a batch must come widest first."""

    def __init__(
        self,
        network: Layer,
        leftwards: dict[str, bool],
        null: int,
        prepared: Callable[[str], Prepared],
        minstd: bool,
        scratch: Scratch,
    ) -> None:
        self._layers, self._leftwards, self._null = network.children, leftwards, null
        self._prepared, self._minstd, self._scratch = prepared, minstd, scratch

    def read(self, batch: Batch) -> list[Floats]:
        def trip() -> list[Floats]:
            seen = self._see(batch, sampled=False)
            lines, _ = self._run_along(batch, seen, {}, sampled=False)
            return [lines.probabilities[span].copy() for span in seen.spans]

        return self._scratch.run(trip)

    def learn(self, batch: Batch, sampled: bool, gradients: Weights) -> list[LineResult]:
        def trip() -> list[LineResult]:
            seen = self._see(batch, sampled)
            lines, d_summaries = self._run_along(batch, seen, gradients, sampled)
            if _DOWN in gradients:
                self._go_back(seen, d_summaries, gradients)
            return [
                LineResult(loss, lines.best_codes[span], rms, delta)
                for span, (loss, rms, delta) in zip(seen.spans, lines.figures.tolist(), strict=True)
            ]

        return self._scratch.run(trip)

    def _see(self, batch: Batch, sampled: bool) -> _Seen:
        pool, scratch = self._layers[2], self._scratch
        weights = columns.Weights(
            stem=self._prepared(STEM).stem.filters,  # type: ignore[union-attr]
            lstm=self._prepared(_DOWN).layer.packed(sampled),
        )
        widths = (sample.image.shape[1] // pool.width for sample in batch)
        bounds = list(itertools.accumulate(widths, initial=0))
        spans = list(itertools.starmap(slice, itertools.pairwise(bounds)))
        seen = _Seen(weights, [], spans, scratch.empty(bounds[-1], weights.lstm.states))
        for sample, span in zip(batch, spans, strict=True):
            image = np.ascontiguousarray(sample.image.transpose(2, 0, 1))
            cells = len(sample.image) // pool.height * (span.stop - span.start)
            kept = scratch.empty(2, cells, pool.outputs)
            seen.lines.append(columns.Line(image, sample.noise_seed, self._minstd, kept))
            columns.forward(seen.lines[-1], weights, seen.summaries[span], scratch.arena)
        return seen

    def _run_along(
        self, batch: Batch, seen: _Seen, gradients: Weights, sampled: bool
    ) -> tuple[rows.Lines, Floats]:
        """The results, and the gradient of the summaries."""
        scratch, steps, last = self._scratch, len(seen.summaries), str(len(self._layers) - 1)
        labels = [sample.labels for sample in batch]
        lines = rows.Lines(
            places=np.array([(span.start, 1, span.stop - span.start) for span in seen.spans]),
            labels=np.concatenate(labels),
            label_bounds=np.array(list(itertools.accumulate(map(len, labels), initial=0))),
            probabilities=scratch.empty(steps, self._layers[-1].outputs),
            best_codes=np.empty(steps, np.int64),
            figures=np.empty((len(batch), 3), np.float32),
        )
        d_summaries = scratch.empty(*seen.summaries.shape)
        lstms = tuple(
            rows.Lstm(
                weights=self._prepared(name).layer.packed(sampled),
                leftwards=leftwards,
                gradient=gradients.get(name, _NO_GRADIENT),
            )
            for name, leftwards in self._leftwards.items()
        )
        dense = self._prepared(last).layer
        output = rows.Output(
            dense.onward, dense.back, self._null, gradients.get(last, _NO_GRADIENT)
        )
        order = np.arange(steps)
        rows.run_from(0, lstms, output, lines, seen.summaries, order, d_summaries, scratch.arena)
        return lines, d_summaries

    def _go_back(self, seen: _Seen, d_summaries: Floats, gradients: Weights) -> None:
        scratch, d_lstm = self._scratch, gradients[_DOWN]
        frozen = scratch.empty(1 + self._layers[1].children[0].outputs, self._layers[2].outputs)
        d_stem = gradients.get(STEM, frozen)
        d_stem[:], d_lstm[:] = 0, 0
        for line, span in zip(seen.lines, seen.spans, strict=True):
            columns.backward(line, seen.weights, d_summaries[span], d_stem, d_lstm, scratch.arena)
