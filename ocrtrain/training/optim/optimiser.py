"""Muon for the LSTMs, Adam for the other layers, and a running average of the weights.

This code runs on any engine's arrays.
"""

import functools
import itertools
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from ocrtrain.arrays import Weights
from ocrtrain.engines.choose import runs_compiled
from ocrtrain.engines.interface import Array, Engine
from ocrtrain.network.layers import LSTMS, Layer, matrix_shapes, walk
from ocrtrain.training.optim import adam, muon
from ocrtrain.training.optim.muon import squares

# Muon takes an LSTM's input and recurrent weights apart, each in blocks of at most so many rows.
# That learns as well as the whole, for a fraction of the work, and gives more threads a task.
_MOST_ROWS = 128
# The typical change of a weight per update, at the full rate.
_MUON_STEP, _ADAM_STEP = 0.004, 0.01
_MOMENTUM, _ADAM_BETA = 0.85, 0.99
# The share by which a new LSTM's weights shrink per update. A long run needs less, so from
# `_DECAY_FADES_AT` updates on it falls with their root.
_DECAY, _DECAY_FADES_AT = 0.002, 1500
# The norm of the mean gradient per line is clipped to this. Early gradients are far larger, and
# would otherwise dominate the moments for hundreds of updates.
_GRADIENT_LIMIT = 50.0
# The average reaches back over about this share of the updates so far.
_AVERAGED_SHARE = 0.03


class _Block(NamedTuple):
    rows: slice
    # Takes the gradient of those rows, and a step of Muon or of Adam.
    update: Callable[[Array, Any], None]


class Optimiser:
    def __init__(
        self,
        engine: Engine,
        network: Layer,
        layer_steps: Mapping[str, float],
        decaying: Collection[str] = (),
        momentum: float | None = None,
        adam_beta: float | None = None,
    ) -> None:
        """Only the layers in `layer_steps` change, each by that share of the full step."""
        self._engine, self._layer_steps, self._shapes = engine, layer_steps, matrix_shapes(network)
        self._network, self._decaying = network, decaying
        self._momentum = _MOMENTUM if momentum is None else float(momentum)
        self._beta = _ADAM_BETA if adam_beta is None else float(adam_beta)
        self._lstms = {name: layer for name, layer in walk(network) if layer.kind in LSTMS}
        self._blocks: dict[str, list[_Block]] = {}
        self.steps = 0
        self._arrays: dict[str, dict[str, Array]] = {}

    def _blocks_of(self, name: str) -> list[_Block]:
        current, average, first = (self._arrays[k][name] for k in ("current", "average", "first"))
        compiled = runs_compiled(self._engine)
        if name not in self._lstms:
            whole = adam.AdamBlock(current, average, first, self._arrays["second"][name])
            update = adam.update_compiled if compiled else adam.update
            return [_Block(slice(None), functools.partial(update, whole))]
        middle, blocks = 1 + self._lstms[name].inputs, []
        for rows in (*_even_cuts(middle, len(current)), *_even_cuts(0, middle)):
            block = muon.MuonBlock(current[rows], average[rows], first[rows])
            muon_update = self._muon_for(block.current.shape, compiled)
            blocks.append(_Block(rows, functools.partial(muon_update, block)))
        return blocks

    def _muon_for(self, shape: tuple[int, int], compiled: bool) -> Callable[..., None]:
        if not compiled:
            identity = self._engine.array(np.eye(min(shape), dtype=np.float32))
            return functools.partial(muon.update, identity)
        from ocrtrain.training.optim import muon_kernel

        return muon_kernel.Updater(*shape)

    @property
    def current(self) -> dict[str, Array]:
        self._engine.settle()
        return self._arrays["current"]

    def restart(self, weights: Weights) -> None:
        zeros = {name: np.zeros_like(matrix) for name, matrix in weights.items()}
        self.restore({"current": weights, "average": weights, "first": zeros, "second": zeros}, 0)

    def restore(self, stored: Mapping[str, Weights], steps: int) -> None:
        self._engine.settle()
        for key, arrays in stored_arrays(stored, self._network).items():
            self._arrays[key] = {name: self._engine.array(a) for name, a in arrays.items()}
        # The largest layers are updated first, so that all threads finish at about the same time.
        names = sorted(self._layer_steps, key=lambda name: -math.prod(self._shapes[name]))
        self._blocks = {name: self._blocks_of(name) for name in names}
        self.steps = steps
        self._engine.load(self.current)

    def export(self) -> dict[str, Weights]:
        return {key: self._to_numpy(key) for key in self._arrays}

    def averaged(self) -> Weights:
        return self._to_numpy("average")

    def _to_numpy(self, key: str) -> Weights:
        self._engine.settle()
        return {name: self._engine.numpy(array) for name, array in self._arrays[key].items()}

    def zeros(self) -> dict[str, Array]:
        """The gradient of no lines."""
        return {name: 0 * self.current[name] for name in self._layer_steps}

    def is_finite(self) -> bool:
        self._engine.settle()
        return all(math.isfinite(squares(matrix)) for matrix in self._arrays["average"].values())

    def step(self, gradients: Mapping[str, Array], lines: int, scale: float) -> bool:
        """Update from the gradients summed over `lines`. False, and no change, if not finite."""
        norm = math.sqrt(sum(squares(gradients[name]) for name in self._layer_steps)) / lines
        if not math.isfinite(norm):
            return False
        self._engine.settle()
        self.steps += 1
        weight = _GRADIENT_LIMIT / max(norm, _GRADIENT_LIMIT) / lines

        decay = _DECAY * min(1, math.sqrt(_DECAY_FADES_AT / self.steps))
        averaging = 1 / (1 + _AVERAGED_SHARE * self.steps)
        unbias = math.sqrt(1 - self._beta**self.steps) / (1 - self._momentum**self.steps)
        for name, blocks in self._blocks.items():
            share, changes = scale * self._layer_steps[name], []
            for rows, update in blocks:
                gradient = gradients[name][rows]
                step: adam.AdamStep | muon.MuonStep
                if name in self._lstms:
                    kept = 1 - share * decay * (name in self._decaying)
                    size = share * _MUON_STEP * max(gradient.shape) ** 0.5
                    step = muon.MuonStep(weight, self._momentum, kept, size, averaging)
                else:
                    size = share * _ADAM_STEP * unbias
                    step = adam.AdamStep(weight, self._momentum, self._beta, size, averaging)
                changes.append(functools.partial(update, gradient, step))
            self._engine.revise(name, self._arrays["current"][name], changes)
        return True


def _even_cuts(start: int, end: int) -> list[slice]:
    count = math.ceil((end - start) / _MOST_ROWS)
    bounds = (start + (end - start) * number // count for number in range(count + 1))
    return [slice(*pair) for pair in itertools.pairwise(bounds)]


def stored_arrays(stored: Mapping[str, Weights], network: Layer) -> dict[str, Weights]:
    """The optimiser's arrays in a checkpoint. Raises KeyError or ValueError if they do not fit."""
    shapes = matrix_shapes(network)
    lstms = {name for name, layer in walk(network) if layer.kind in LSTMS}
    return {
        key: {
            name: stored[key][name].reshape(shape)
            for name, shape in shapes.items()
            if key != "second" or name not in lstms  # Muon has no second moment.
        }
        for key in ("current", "average", "first", "second")
    }
