"""Changing a trained model: another alphabet, or new layers on top."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ocrtrain.arrays import Weights
from ocrtrain.errors import UsageError
from ocrtrain.network import vgsl
from ocrtrain.network.layers import Layer, group, output_layer
from ocrtrain.network.model import Model
from ocrtrain.text.alphabet import Alphabet

# A copied output starts this much less likely, in logits, so that the model reads as before.
_COPY_HANDICAP = 3
# The logit of an output that is never to win.
_NEVER = -30


def weights_for(model: Model, alphabet: Alphabet, look_alikes: Mapping[str, str]) -> Weights:
    """Each code keeps the weights of the code at the same place in the same character.

    A new character's code starts from that of its entry in `look_alikes`.
    """
    name, old = output_layer(model.network)[0], model.alphabet
    sources = {alphabet.null: old.null}
    for number, symbol in alphabet.readable.items():
        code, old_code = alphabet.codes[number], old.encode(symbol) or []
        if len(code) == len(old_code):
            for new_part, old_part in zip(code, old_code, strict=True):
                sources.setdefault(new_part, old_part)
    before = model.weights[name]
    # A new code starts as the average one, which never wins but is never far from it.
    after = np.repeat(before.mean(axis=1, keepdims=True), alphabet.classes, axis=1)
    after[:, list(sources)] = before[:, list(sources.values())]
    for character, look_alike in look_alikes.items():
        pairs = zip(alphabet.encode(character) or (), old.encode(look_alike) or (), strict=False)
        for new_part, old_part in pairs:
            if new_part not in sources:
                after[:, new_part] = before[:, old_part]
                after[0, new_part] -= _COPY_HANDICAP  # The first row is the bias.
    return model.weights | {name: after}


def without_outputs(model: Model, symbols: Collection[str]) -> Model:
    """A model that never reads these symbols. Codes that other symbols need stay."""
    name, alphabet = output_layer(model.network)[0], model.alphabet
    codes = {symbol: alphabet.codes[number] for number, symbol in alphabet.readable.items()}
    needed = {part for symbol, code in codes.items() if symbol not in symbols for part in code}
    unwanted = [part for symbol in symbols for part in codes[symbol] if part not in needed]
    weights = model.weights[name].copy()
    weights[:, unwanted] = 0
    weights[0, unwanted] = _NEVER  # The first row is the bias.
    return replace(model, weights=model.weights | {name: weights})


def with_classes(layer: Layer, classes: int) -> Layer:
    if layer.kind != "Series":
        return Layer(layer.kind, layer.inputs, classes)
    return group("Series", *layer.children[:-1], with_classes(layer.children[-1], classes))


def lower_layers(network: Layer, index: int, flag: str) -> Layer:
    """The root's children up to and including `index`, which leaves at least the output above."""
    if not 0 <= index < len(network.children) - 1:
        layers = "".join(f"\n  {i}  {vgsl.describe(c)}" for i, c in enumerate(network.children))
        raise UsageError(
            f"{flag} must be from 0 to {len(network.children) - 2}, not {index}. "
            f"The layers are:{layers}"
        )
    return group("Series", *network.children[: index + 1])
