"""Tesseract's network language, VGSL, to and from a layer tree."""

import logging
import re
from typing import NoReturn

from ocrtrain.errors import SpecError
from ocrtrain.network.layers import (
    ACTIVATIONS,
    DENSE,
    MAX_DEPTH,
    MAX_INPUT_HEIGHT,
    MAX_LAYER_SIZE,
    Layer,
    Shape,
    group,
    misfit,
    output_layer,
    output_shape,
    walk,
    weight_count,
)

DEFAULT_SPEC = "[1,36,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx96 Lrx96 Lfx192 O1c1]"
# They share their lower layers with the default, so that they share its head start.
NAMED_SPECS = {
    "tiny": "[1,36,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx48 Lrx48 O1c1]",
    "small": "[1,36,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx96 Lrx96 O1c1]",
    "default": DEFAULT_SPEC,
    "large": "[1,36,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx96 Lrx96 Lfx192 Lrx256 O1c1]",
}
MAX_WEIGHTS = 200_000_000
MAX_LAYERS = 1000

log = logging.getLogger(__name__)
_LETTERS = {kind: letter for letter, kind in ACTIVATIONS.items()}


def spelt_out(spec: str) -> str:
    return NAMED_SPECS.get(spec.strip().lower(), spec)


def parse(spec: str, classes: int, below: Layer | None = None) -> Layer:
    """Build the network for `spec`, with `classes` outputs whatever the spec says.

    With `below`, the spec has no input, and its layers follow the children of that series.
    """
    if below and spelt_out(spec) != spec:
        raise SpecError(
            f"--net_spec: {spec} is a whole network. With --append_index, give the new layers "
            "alone, such as [Lfx192 O1c1]."
        )
    spec = spelt_out(spec)
    if spec.strip().isalpha():
        raise SpecError(
            f"--net_spec: no network is called {spec}. Give one of {', '.join(NAMED_SPECS)}, "
            f"or VGSL such as {DEFAULT_SPEC}."
        )
    parser = _Parser(spec, classes)
    network = parser.network(below)
    weights = weight_count(network)
    if weights > MAX_WEIGHTS:
        raise SpecError(
            f"--net_spec: this network has {weights:,} weights, over the limit of "
            f"{MAX_WEIGHTS:,}. Make its layers smaller."
        )
    if problem := misfit(network):
        raise SpecError(f"--net_spec: {problem}.\n  {spec}")
    if parser.stated_classes not in (None, 1, classes):
        log.info(
            "The spec asks for %d outputs, but the alphabet needs %d. Using %d.",
            parser.stated_classes,
            classes,
            classes,
        )
    return network


class _Parser:
    def __init__(self, spec: str, classes: int) -> None:
        self.spec, self.classes = spec, classes
        self.position = self.token_start = 0
        self.stated_classes: int | None = None

    def fail(self, problem: str) -> NoReturn:
        shown = re.sub(r"\s", " ", self.spec)
        raise SpecError(f"--net_spec: {problem}.\n  {shown}\n  {' ' * self.token_start}^")

    def take(self, pattern: str) -> re.Match[str] | None:
        self.token_start = len(self.spec) - len(self.spec[self.position :].lstrip())
        match = re.compile(pattern, re.ASCII).match(self.spec, self.token_start)
        if match:
            self.position = match.end()
        return match

    def sizes(self, *digits: str, least: int = 1) -> list[int]:
        if any(len(text) > 9 or not least <= int(text) <= MAX_LAYER_SIZE for text in digits):
            self.fail(f"sizes must be from {least} to {MAX_LAYER_SIZE}")
        return [int(text) for text in digits]

    def network(self, below: Layer | None) -> Layer:
        opened = self.take(r"\[")
        layers = list(below.children) if below else [self.input()]
        if not opened and not self.take(r"\["):
            self.fail("expected [ before the layers")
        shape = output_shape(group("Series", *layers), Shape(layers[0].height, layers[0].width, 0))
        network = group("Series", *layers, *self.members(shape, "]", depth=1))
        if output_layer(network)[1].kind != "Softmax" or self.stated_classes is None:
            self.fail("the last layer must be the output; add O1c1 here")
        if not self.take(r"\Z"):
            self.fail("nothing may follow the closing ]")
        return network

    def input(self) -> Layer:
        match = self.take(r"(\d+),(\d+),(\d+),(\d+)")
        if not match:
            self.fail(
                "expected the input as batch,height,width,depth, such as 1,36,0,1, or one of the "
                f"names {', '.join(NAMED_SPECS)}"
            )
        _, height, width, depth = self.sizes(*match.groups(), least=0)
        if width:
            self.fail("lines differ in width, so the input's width must be 0")
        if depth == 0 or (height != 1 and depth not in (1, 3)):
            self.fail("the input's depth must be 1 (grey) or 3 (colour), unless its height is 1")
        if max(height, depth) > MAX_INPUT_HEIGHT:
            self.fail(f"the input may be at most {MAX_INPUT_HEIGHT} pixels high")
        return Layer("Input", depth if height == 1 else height, depth, height=height)

    def members(self, shape: Shape, closing: str, depth: int) -> list[Layer]:
        layers: list[Layer] = []
        while not self.take(re.escape(closing)):
            if self.take(r"\Z"):
                self.fail(f"the closing {closing} is missing")
            layers.append(self.layer(shape, depth))
            if closing == "]":
                shape = output_shape(layers[-1], shape)
        if not layers:
            self.fail("a group needs at least one layer")
        return layers

    def layer(self, shape: Shape, depth: int) -> Layer:
        if depth > MAX_DEPTH // 2:
            self.fail(f"groups may be nested at most {MAX_DEPTH // 2} deep")
        if self.take(r"\["):
            return group("Series", *self.members(shape, "]", depth + 1))
        if self.take(r"\("):
            return group("Parallel", *self.members(shape, ")", depth + 1))
        if match := self.take(r"R([xy])"):
            kind = "RTLReversed" if match[1] == "x" else "TTBReversed"
            return group(kind, self.layer(shape, depth + 1))
        if match := self.take(r"R(\d+)"):
            (copies,), original = self.sizes(match[1]), self.layer(shape, depth + 1)
            if copies * len(list(walk(original))) > MAX_LAYERS:
                self.fail(f"a replicated group may hold at most {MAX_LAYERS} layers")
            return group("Replicated", *[original] * copies)
        if match := self.take(r"C([stlrpnm])(\d+),(\d+),(\d+)"):
            return _convolution(ACTIVATIONS[match[1]], shape, *self.sizes(*match.groups()[1:]))
        if match := self.take(r"(Mp|S)(\d+),(\d+)"):
            height, width = self.sizes(match[2], match[3])
            if 0 < shape.height < height:
                self.fail(f"the window is {height} high, but only {shape.height} rows are left")
            if match[1] == "Mp":
                return Layer("Maxpool", shape.depth, shape.depth, height=height, width=width)
            return _reconfig(shape, height, width)
        if match := self.take(r"L([frb])([xy])(s?)(\d+)"):
            return _lstm(match[1], match[2], bool(match[3]), shape, *self.sizes(match[4]))
        if match := self.take(r"O1c(\d+)"):
            self.stated_classes = int(match[1][:9])
            return self.output(shape)
        if match := self.take(r"L2xy|L2yx|LS|LE"):
            self.fail(f"ocrtrain cannot train {match[0]} layers; use Lfx, Lrx, Lbx or Lfys")
        if self.take(r"F[stlrpnm]"):
            self.fail("F needs images of one fixed size; for a layer per step use Ct1,1,N")
        if self.take(r"O"):
            self.fail("text lines need a CTC output, such as O1c1")
        self.fail("unknown layer; expected the likes of Ct3,3,16 Mp3,3 S2,2 Lfys48 Lbx96 O1c1")

    def output(self, shape: Shape) -> Layer:
        if shape.height == 0:
            self.fail("the height still varies at the output; add a layer such as Lfys48")
        if shape.width:
            self.fail("the line has been summarised into one step; remove the s from its x layer")
        softmax = Layer("Softmax", shape.height * shape.depth, self.classes)
        if shape.height == 1:
            return softmax
        return group("Series", _reconfig(shape, shape.height, 1), softmax)


def _reconfig(shape: Shape, height: int, width: int) -> Layer:
    return Layer("Reconfig", shape.depth, shape.depth * height * width, height=height, width=width)


def _convolution(kind: str, shape: Shape, height: int, width: int, filters: int) -> Layer:
    if height == width == 1:
        return Layer(kind, shape.depth, filters)
    height, width = height | 1, width | 1  # A window has a centre, so 2 acts as 3.
    patch = shape.depth * height * width
    window = Layer("Convolve", shape.depth, patch, height=height, width=width)
    return group("Series", window, Layer(kind, patch, filters))


def _lstm(direction: str, axis: str, summarise: bool, shape: Shape, states: int) -> Layer:
    layer = Layer("SummLSTM" if summarise else "LSTM", shape.depth, states, states=states)
    if direction != "f":
        backwards = group("RTLReversed", layer)
        layer = backwards if direction == "r" else group("ParBidiLSTM", layer, backwards)
    return group("XYTranspose", layer) if axis == "y" else layer


def describe(layer: Layer, is_last: bool = True) -> str:
    """The spec of a layer tree. The one stored in a model is a comment and may be wrong."""
    last = len(layer.children) - 1 if is_last and layer.kind == "Series" else None
    parts = [describe(child, index == last) for index, child in enumerate(layer.children)]
    match layer.kind, [child.kind for child in layer.children]:
        case "Input", _:
            return f"1,{layer.height},{layer.width},{layer.outputs}"
        case "Series", ["Convolve", kind] if kind in _LETTERS:
            window = layer.children[0]
            return f"C{_LETTERS[kind]}{window.height},{window.width},{layer.outputs}"
        case "Series", ["Reconfig", "Softmax"] if is_last:
            return parts[1]
        case "Series", _:
            return f"[{' '.join(parts)}]"
        case "Replicated", _:
            return f"R{len(parts)}{parts[0]}"
        case "ParBidiLSTM", _:
            return f"Lb{parts[0][2:]}"
        case "Par2dLSTM", _:
            return f"L2yx{layer.outputs // 4}"
        case "XYTranspose", ["Par2dLSTM"]:
            return f"L2xy{layer.outputs // 4}"
        case "XYTranspose", _:
            return parts[0].replace("x", "y", 1)
        case "RTLReversed", ["LSTM" | "SummLSTM"]:
            return f"Lr{parts[0][2:]}"
        case "RTLReversed" | "TTBReversed", _:
            return ("Rx" if layer.kind == "RTLReversed" else "Ry") + parts[0]
        case "Softmax", _ if is_last:
            return f"O1c{layer.outputs}"
        case "Maxpool" | "Reconfig" | "Convolve", _:
            name = {"Maxpool": "Mp", "Reconfig": "S", "Convolve": "Convolve"}[layer.kind]
            return f"{name}{layer.height},{layer.width}"
        case kind, _ if kind in DENSE:
            return f"C{_LETTERS.get(kind, 'm')}1,1,{layer.outputs}"
        case kind, _ if layer.states:
            names = {"LSTM": "Lfx", "SummLSTM": "Lfxs", "LSTMSoftmax": "LS"}
            return f"{names.get(kind, 'LE')}{layer.states}"
    return f"({' '.join(parts)})"
