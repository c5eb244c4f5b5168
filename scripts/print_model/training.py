"""Trains one model on a mixture of line sets, and stores it compactly."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.data.batching import Batching
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.line import Line
from ocrtrain.network import vgsl
from ocrtrain.network.initialise import initial_weights
from ocrtrain.network.layers import LSTMS, Layer, walk
from ocrtrain.network.model import Model
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.recoding import alphabet_for
from ocrtrain.training import events
from ocrtrain.training.fit import fit
from ocrtrain.training.recipe import usual_recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.setup.head_start import head_start
from ocrtrain.training.state import Origin
from print_model.convention import CHARACTERS
from print_model.mixture import Mixture

# The first model has ocrtrain's usual layers, and the final one wider ones. docs/print-model.md
# compares them.
_FIRST_SPEC = "[1,48,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx96 Lrx96 Lfx192 O1c1]"
_FINAL_SPEC = "[1,48,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx128 Lrx128 Lfx192 O1c1]"
_BATCH_SIZE, _EVAL_INTERVAL = 32, 25_000
# What added units pass on to the next layer begins this small, so that they disturb nothing.
_NEW_WEIGHT_SCALE = 0.15


def new_model() -> Model:
    """ocrtrain's own head start, which has seen only rendered lines."""
    alphabet = alphabet_for(CHARACTERS)
    start = head_start(vgsl.parse(vgsl.DEFAULT_SPEC, alphabet.classes), alphabet)
    return Model(vgsl.parse(_FIRST_SPEC, alphabet.classes), start, alphabet)


def widened(first: Model, seed: int) -> Model:
    """The final network, which begins by reading as the first model does."""
    alphabet = first.alphabet
    network = vgsl.parse(_FINAL_SPEC, alphabet.classes)
    weights = initial_weights(network, alphabet.null, np.random.default_rng(seed), None)
    layers, small_layers = dict(walk(network)), dict(walk(first.network))
    for name, known in first.weights.items():
        fits = known.shape == weights[name].shape
        weights[name] = (
            known if fits else _widened(known, small_layers[name], weights[name], layers[name])
        )
    return Model(network, weights, alphabet)


def _widened(known: Floats, small: Layer, fresh: Floats, layer: Layer) -> Floats:
    """A matrix has a row of biases, then rows for the inputs, then an LSTM's recurrent rows."""
    matrix = _NEW_WEIGHT_SCALE * fresh
    if layer.kind not in LSTMS:
        matrix[: len(known)] = known
        return matrix
    units, inputs = known.shape[1] // 4, 1 + small.inputs
    parts = (np.split(each, 4, axis=1) for each in (matrix, known, fresh))
    for gate, known_gate, fresh_gate in zip(*parts, strict=True):
        gate[:, :units], gate[:, units:] = 0, fresh_gate[:, units:]
        gate[:inputs, :units] = known_gate[:inputs]
        gate[1 + layer.inputs :][:units, :units] = known_gate[inputs:]
    return matrix


def trained(
    model: Model,
    mixture: Mixture,
    held_out: Sequence[Line],
    lines: int,
    step_scale: float,
    seed: int,
    workers: Workers,
) -> Model:
    recipe = replace(
        usual_recipe(model, Origin(head_start=list(model.weights))),
        limit=lines,
        eval_interval=_EVAL_INTERVAL,
        step_scale=step_scale,
        batching=Batching(_BATCH_SIZE),
        seed=seed,
    )
    samples = Samples(generator=mixture, evaluation=load_corpus(list(held_out), workers))
    return fit(model, samples, recipe, workers, listener=_print_scores).model


def _print_scores(event: events.LoopEvent) -> None:
    if isinstance(event, events.Scored):
        by_type = defaultdict(list)
        for score in event.evaluation.scores:
            by_type[score.group].append(score)
        rates = (
            f"{kind} {replace(event.evaluation, scores=scores).cer:.2f}"
            for kind, scores in by_type.items()
        )
        print(f"{event.lines:,} lines: CER {event.evaluation.cer:.2f};", *rates, flush=True)


def finished(*models: Model) -> Model:
    """Their mean, with the precision of 16-bit floats, which compresses to half the size."""
    means = {name: np.mean([m.weights[name] for m in models], axis=0) for name in models[0].weights}
    weights = {name: mean.astype(np.float16).astype(np.float32) for name, mean in means.items()}
    return replace(models[0], weights=weights)
