"""The layer tree: Tesseract's layer types as plain data, and the shapes that they imply."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ocrtrain.errors import SpecError

# VGSL letter to Tesseract's type name, for the layers that are one matrix and an activation.
ACTIVATIONS = {
    "s": "Logistic",
    "t": "Tanh",
    "r": "Relu",
    "l": "Linear",
    "p": "LinLogistic",
    "n": "LinTanh",
    "m": "Softmax",
}
DENSE = frozenset({*ACTIVATIONS.values(), "SoftmaxNoCTC"})
FEEDBACK_LSTMS = frozenset({"LSTMSoftmax", "LSTMBinarySoftmax"})
LSTMS = frozenset({"LSTM", "SummLSTM"}) | FEEDBACK_LSTMS
WINDOWS = frozenset({"Convolve", "Maxpool", "Reconfig"})
PARALLELS = frozenset({"Parallel", "Replicated", "ParBidiLSTM", "Par2dLSTM", "DepParUDLSTM"})
REORIENTING = frozenset({"RTLReversed", "TTBReversed", "XYTranspose"})
GROUPS = PARALLELS | REORIENTING | {"Series"}
KINDS = DENSE | LSTMS | WINDOWS | GROUPS | {"Input"}

# Tesseract clips an LSTM cell to this magnitude.
CELL_LIMIT = 100.0
MAX_DEPTH = 32
MAX_LAYER_SIZE = 65_534
MAX_INPUT_HEIGHT = 512


@dataclass(frozen=True)
class Layer:
    kind: str
    inputs: int
    outputs: int
    children: tuple["Layer", ...] = ()
    # Input: the image size, 0 where it varies. Convolve: the window. Maxpool, Reconfig: the stride.
    height: int = 0
    width: int = 0
    # LSTMs only.
    states: int = 0
    two_dimensional: bool = False

    @property
    def matrix_shape(self) -> tuple[int, int] | None:
        """Rows are the bias, the inputs, then what an LSTM feeds back to itself.

        An LSTM's columns are four blocks: candidate, input gate, forget gate, output gate.
        """
        if self.kind in DENSE:
            return 1 + self.inputs, self.outputs
        if self.kind not in LSTMS:
            return None
        fed_back = {
            "LSTMSoftmax": self.outputs,
            "LSTMBinarySoftmax": (self.outputs - 1).bit_length(),
        }
        rows = 1 + self.inputs + fed_back.get(self.kind, 0) + self.states
        if self.two_dimensional:
            return rows + self.states, 5 * self.states
        return rows, 4 * self.states


class Shape(NamedTuple):
    height: int
    width: int
    depth: int


def group(kind: str, *children: Layer) -> Layer:
    outputs = (
        sum(child.outputs for child in children) if kind in PARALLELS else children[-1].outputs
    )
    return Layer(kind, children[0].inputs, outputs, children)


def child_path(path: str, index: int) -> str:
    """Layers are named by position: "4.0" is the first child of the root's fifth."""
    return f"{path}.{index}" if path else str(index)


def top_level(name: str) -> int:
    """Which of the root's children a layer is, or is in."""
    return int(name.partition(".")[0])


def walk(layer: Layer, path: str = "") -> Iterator[tuple[str, Layer]]:
    yield path, layer
    for index, child in enumerate(layer.children):
        yield from walk(child, child_path(path, index))


def matrix_shapes(layer: Layer, path: str = "") -> dict[str, tuple[int, int]]:
    return {name: shape for name, part in walk(layer, path) if (shape := part.matrix_shape)}


def weight_count(layer: Layer) -> int:
    return sum(rows * columns for rows, columns in matrix_shapes(layer).values())


def input_layer(network: Layer) -> Layer:
    while network.kind == "Series":
        network = network.children[0]
    return network


def output_layer(network: Layer) -> tuple[str, Layer]:
    path = ""
    while network.kind == "Series":
        path, network = child_path(path, len(network.children) - 1), network.children[-1]
    return path, network


def output_shape(layer: Layer, shape: Shape) -> Shape:
    """What `layer` makes of an input of `shape`. A size of 0, for unknown, stays 0."""
    height, width, _ = shape
    if layer.kind == "Series":
        for child in layer.children:
            shape = output_shape(child, shape)
        return shape
    if layer.kind == "XYTranspose":
        width, height, _ = output_shape(layer.children[0], Shape(width, height, shape.depth))
    elif layer.kind in GROUPS:
        height, width, _ = output_shape(layer.children[0], shape)
    elif layer.kind in ("Maxpool", "Reconfig"):
        height, width = height // layer.height, width // layer.width
    elif layer.kind == "SummLSTM":
        width = 1
    return Shape(height, width, layer.outputs)


def activation_count(layer: Layer, shape: Shape) -> int:
    """About how many values a pass forward and back holds for one line of `shape`."""
    if layer.kind == "XYTranspose":
        shape = Shape(shape.width, shape.height, shape.depth)
    total = 0
    for child in layer.children:
        total += activation_count(child, shape)
        if layer.kind == "Series":
            shape = output_shape(child, shape)
    per_cell = 3 * layer.inputs + 8 * layer.states if layer.states else 4 * layer.outputs
    return total if layer.children else per_cell * shape.height * shape.width


def strides(network: Layer) -> tuple[int, int]:
    """The least image height and width that leave every layer a cell to work on."""
    down, across = 1, 1
    if network.kind in ("Maxpool", "Reconfig"):
        return network.height, network.width
    for child in network.children if network.kind == "Series" else network.children[:1]:
        child_down, child_across = strides(child)
        down, across = down * child_down, across * child_across
    return (across, down) if network.kind == "XYTranspose" else (down, across)


def malformed(layer: Layer) -> str | None:
    """Why a layer that was read from a file cannot be one, or None."""
    if layer.kind not in KINDS:
        return f"unknown layer type {layer.kind[:40]!r}"
    sizes = [layer.outputs]
    if layer.kind in WINDOWS:
        sizes += [layer.height, layer.width]
    if layer.kind in LSTMS:
        sizes.append(layer.states)
    limit = MAX_INPUT_HEIGHT if layer.kind == "Input" else MAX_LAYER_SIZE + 1
    if min(sizes) < 1 or min(layer.inputs, layer.height) < 0 or max(layer.height, *sizes) > limit:
        return f"a {layer.kind} layer has impossible sizes"
    if bool(layer.children) != (layer.kind in GROUPS | FEEDBACK_LSTMS):
        return f"a {layer.kind} layer holds {len(layer.children)} layers"
    return None


def misfit(layer: Layer, depth: int | None = None) -> str | None:
    """Why the layers do not connect to each other, or None if they do."""
    if layer.kind == "Input":
        return None if depth is None else "an Input layer stands inside the network"
    if depth is None and layer.kind != "Series":
        return "the network does not start with an Input layer"
    if depth is not None and layer.inputs != depth:
        return f"a {layer.kind} layer takes {layer.inputs} values per cell but is given {depth}"
    if layer.kind in REORIENTING and len(layer.children) != 1:
        return f"a {layer.kind} layer holds {len(layer.children)} layers instead of one"
    for child in layer.children:
        if problem := misfit(child, layer.states if layer.kind in LSTMS else depth):
            return problem
        if layer.kind == "Series":
            depth = child.outputs
    if layer.kind in PARALLELS:
        shapes = {(strides(c), output_shape(c, Shape(0, 0, 0))[:2]) for c in layer.children}
        if len(shapes) > 1:
            return "layers side by side make outputs of different sizes"
    if layer.children:
        expected = group(layer.kind, *layer.children).outputs
    elif layer.kind in WINDOWS:
        expected = layer.inputs * (1 if layer.kind == "Maxpool" else layer.height * layer.width)
    else:
        expected = layer.states or layer.outputs
    if layer.outputs != expected:
        return f"a {layer.kind} layer claims {layer.outputs} outputs but makes {expected}"
    return None


def require_runnable(network: Layer, name: object) -> None:
    """Refuse the layers that are read and written but that no engine computes."""
    for _, layer in walk(network):
        if layer.two_dimensional or layer.kind in FEEDBACK_LSTMS:
            spec = {"LSTMSoftmax": "LS", "LSTMBinarySoftmax": "LE"}.get(layer.kind, "L2xy")
            raise SpecError(
                f"{name}: ocrtrain cannot train or run the layer {spec}. "
                "Use Lfx, Lrx, Lbx or Lfys layers and an O1c output."
            )
    if output_layer(network)[1].kind != "Softmax":
        raise SpecError(f"{name}: the network does not end in a CTC output. End it with O1c1.")
