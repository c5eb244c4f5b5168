"""The lstm component: the layers with their weights, then a trailer.

A stock checkpoint is the same with optimiser moments after each matrix and more after the trailer.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Weights
from ocrtrain.formats.binary import ByteReader, Float32, Int8, Int32, UInt8, UInt32, Writer
from ocrtrain.formats.tesseract.recoder import read_codes
from ocrtrain.formats.tesseract.unicharset import parse_unicharset
from ocrtrain.network.layers import (
    DENSE,
    FEEDBACK_LSTMS,
    GROUPS,
    LSTMS,
    MAX_DEPTH,
    WINDOWS,
    Layer,
    child_path,
    malformed,
    weight_count,
)
from ocrtrain.network.model import int_weights
from ocrtrain.network.vgsl import describe
from ocrtrain.text.alphabet import Code

_MATRIX_INT, _MATRIX_ADAM, _MATRIX_DOUBLE = 1, 4, 128
_LAYER_RATES, _LAYER_ADAM = 64, 128
_TRAILER_INT, _TRAILER_RECODED = 1, 64
_TRAINING, _TRAINING_PAUSED = 1, 2
# Written into the trailer. lstmtraining uses them if it is given one of our networks to train.
_ADAM_BETA, _LEARNING_RATE, _MOMENTUM = 0.999, 0.001, 0.5


class _LayerStart(NamedTuple):
    # Zero says that the type follows as text.
    type_number: Int8 = 0


class _LayerHeader(NamedTuple):
    """The fields that lie between a layer's type and its name."""

    training: Int8
    # If this is wrongly 0, stock freezes the layers below.
    backpropagates: Int8
    flags: Int32
    inputs: Int32
    outputs: Int32
    weight_count: Int32


class _InputShape(NamedTuple):
    batch: Int32
    height: Int32
    width: Int32
    depth: Int32
    loss_type: Int32 = 0


class _WindowSize(NamedTuple):
    """The size of a window. That of a convolution is counted from its centre."""

    width: Int32
    height: Int32


class _LstmHeader(NamedTuple):
    # The inputs and the states that are fed back.
    sources: Int32


class _MatrixHeader(NamedTuple):
    mode: UInt8


class _TableSize(NamedTuple):
    """One unused item follows, then the rows."""

    rows: UInt32
    columns: UInt32


class _Trailer(NamedTuple):
    flags: Int32
    training_iteration: Int32
    sample_iteration: Int32
    null: Int32
    adam_beta: Float32 = _ADAM_BETA
    learning_rate: Float32 = _LEARNING_RATE
    momentum: Float32 = _MOMENTUM


class _Matrix(NamedTuple):
    values: Floats
    # For each output, if the matrix is stored as integers.
    scales: Floats | None


@dataclass(frozen=True)
class LstmComponent:
    network: Layer
    weights: Weights
    scales: Weights | None
    null: int
    sample_iteration: int = 0
    training_iteration: int = 0
    # False if the outputs are unichar ids and any recoder is to be ignored.
    recoded: bool = True
    is_checkpoint: bool = False
    # The 4.00alpha form carries its own alphabet.
    symbols: tuple[str, ...] | None = None
    codes: tuple[Code, ...] | None = None


def lstm_byte_order(start: bytes) -> str | None:
    """The byte order if this is the start of a network, else None."""
    return {b"\0\6\0\0\0Series": "<", b"\0\0\0\0\6Series": ">"}.get(start[:11])


def parse_lstm(data: bytes, name: object) -> LstmComponent:
    reader = ByteReader(data, name, lstm_byte_order(data) or "<")
    parser = _NetworkReader(reader)
    network = parser.layer("", 0)
    if parser.scales and len(parser.scales) != len(parser.weights):
        reader.fail("the network mixes int and float layers")
    symbols = _embedded_unicharset(reader)
    reader.blob("the spec")
    trailer = reader.fields(_Trailer, "the trailer")
    recoded = bool(trailer.flags & _TRAILER_RECODED)
    codes = read_codes(reader) if symbols and recoded else None
    is_checkpoint = reader.remaining > 0
    if is_checkpoint:
        _skip_trainer_state(reader)
    return LstmComponent(
        network=network,
        weights=parser.weights,
        scales=parser.scales or None,
        null=trailer.null,
        sample_iteration=trailer.sample_iteration,
        training_iteration=trailer.training_iteration,
        recoded=recoded,
        is_checkpoint=is_checkpoint,
        symbols=symbols,
        codes=codes,
    )


def _embedded_unicharset(reader: ByteReader) -> tuple[str, ...] | None:
    header = re.compile(rb"([0-9]{1,6})\r?\n[^\0]{3}").match(reader.data, reader.offset)
    if not header:
        return None
    start = reader.offset
    for _ in range(int(header[1]) + 1):
        reader.skip(reader.data.find(b"\n", reader.offset) + 1 - reader.offset, "the unicharset")
    return parse_unicharset(reader.data[start : reader.offset], reader.name)


def _skip_trainer_state(reader: ByteReader) -> None:
    """Only the weights are used, but a checkpoint that is cut short must not pass for whole."""
    what = "the trainer's state"
    reader.skip(16, what)
    for _ in range(5):
        reader.vector("f8", what)
    reader.skip(5 * 8 + 4, what)  # five error rates and the stage
    amount = reader.array("u1", 1, what)[0]  # how much of the rest was saved
    if amount:
        reader.skip(2 * 52 + 4, what)
        for _ in range(4 if amount == 2 else 3):
            reader.skip(reader.count(what), what)
        reader.vector("f8", what)
        reader.vector("i4", what)
        reader.skip(4, what)
    reader.expect_end()


class _NetworkReader:
    def __init__(self, reader: ByteReader) -> None:
        self.reader = reader
        self.weights: Weights = {}
        self.scales: Weights = {}

    def layer(self, path: str, depth: int) -> Layer:
        reader = self.reader
        if depth > MAX_DEPTH:
            reader.fail(f"layers are nested more than {MAX_DEPTH} deep")
        if reader.fields(_LayerStart, "a layer").type_number:
            reader.fail("this is not a Tesseract network, or one from before 2017")
        kind = reader.text("a layer's type")
        header = reader.fields(_LayerHeader, f"layer {kind[:40]!r}")
        reader.blob("a layer's name")
        layer = Layer(kind, header.inputs, header.outputs)
        if kind == "Input":
            shape = reader.fields(_InputShape, "the input's shape")
            layer = replace(layer, height=shape.height, width=shape.width)
        elif kind in WINDOWS:
            sizes = reader.fields(_WindowSize, "a window's size")
            width, height = (2 * size + 1 for size in sizes) if kind == "Convolve" else sizes
            layer = replace(layer, height=height, width=width)
        elif kind in GROUPS:
            count = reader.count("a count of layers")
            children = [self.layer(child_path(path, i), depth + 1) for i in range(count)]
            layer = replace(layer, children=tuple(children))
            if header.flags & _LAYER_RATES:
                reader.vector("f4", "the learning rates")
        elif kind in DENSE:
            self.store(path, [self.matrix(header.training)])
        elif kind in LSTMS:
            layer = self.lstm(layer, path, header.training, depth)
        if problem := malformed(layer):
            reader.fail(problem)
        if layer.matrix_shape and layer.matrix_shape != self.weights[path].shape:
            reader.fail(f"the weights of a {kind} layer do not fit its sizes")
        return layer

    def lstm(self, layer: Layer, path: str, training: int, depth: int) -> Layer:
        sources = self.reader.fields(_LstmHeader, "an LSTM's size").sources
        gates = [self.matrix(training) for _ in range(4)]
        layer = replace(layer, states=gates[0].values.shape[1])
        if layer.matrix_shape and 1 + sources == layer.matrix_shape[0] + layer.states:
            layer = replace(layer, two_dimensional=True)
            gates.append(self.matrix(training))
        self.store(path, gates)
        if layer.kind in FEEDBACK_LSTMS:
            layer = replace(layer, children=(self.layer(child_path(path, 0), depth + 1),))
        return layer

    def store(self, path: str, parts: list[_Matrix]) -> None:
        if len({(matrix.shape, scale is None) for matrix, scale in parts}) > 1:
            self.reader.fail("the gates of an LSTM differ in size")
        self.weights[path] = np.ascontiguousarray(np.hstack([matrix for matrix, _ in parts]))
        if scales := [scale for _, scale in parts if scale is not None]:
            self.scales[path] = np.concatenate(scales)

    def matrix(self, training: int) -> _Matrix:
        """On disk each row is an output, with the bias last."""
        mode = self.reader.fields(_MatrixHeader, "a matrix").mode
        scale = None
        if not mode & _MATRIX_DOUBLE:
            self.reader.fail("the weights are in a format from before 2017, or damaged")
        with np.errstate(all="ignore"):  # Model refuses weights that are not finite.
            values = self.table("i1" if mode & _MATRIX_INT else "f8").astype(np.float32)
            if mode & _MATRIX_INT:
                scale = self.reader.vector("f8", "the scales")[: len(values)].astype(np.float32)
                if len(scale) != len(values):
                    self.reader.fail("an int matrix has too few scales")
                values *= scale[:, None]
            elif training == _TRAINING:
                for _ in range(2 if mode & _MATRIX_ADAM else 1):
                    self.table("f8")
        return _Matrix(np.roll(values.T, 1, axis=0), scale)

    def table(self, dtype: str) -> Floats:
        rows, columns = self.reader.fields(_TableSize, "a matrix's size")
        if not (0 < rows < 65_536 and 0 < columns < 65_536):
            self.reader.fail(f"a matrix claims to be {rows} x {columns}")
        return self.reader.array(dtype, 1 + rows * columns, "a matrix")[1:].reshape(rows, columns)


def lstm_to_bytes(component: LstmComponent, order: str = "<") -> bytes:
    writer = Writer(order)
    _write_layer(writer, component, component.network, "", after_weights=False)
    writer.text(describe(component.network).replace(" ", ""))
    flags = _TRAILER_RECODED * component.recoded + _TRAILER_INT * (component.scales is not None)
    writer.fields(
        _Trailer(
            flags=flags,
            training_iteration=component.training_iteration,
            sample_iteration=component.sample_iteration,
            null=component.null,
        )
    )
    return writer.result()


def _write_layer(
    writer: Writer, component: LstmComponent, layer: Layer, path: str, after_weights: bool
) -> None:
    writer.fields(_LayerStart())
    writer.text(layer.kind)
    writer.fields(
        _LayerHeader(
            training=_TRAINING_PAUSED if component.scales is None else 0,
            backpropagates=after_weights,
            flags=_LAYER_RATES | _LAYER_ADAM,
            inputs=layer.inputs,
            outputs=layer.outputs,
            weight_count=weight_count(layer),
        )
    )
    writer.text(layer.kind)
    if layer.kind == "Input":
        writer.fields(_InputShape(1, height=layer.height, width=layer.width, depth=layer.outputs))
    elif layer.kind in WINDOWS:
        divisor = 2 if layer.kind == "Convolve" else 1
        writer.fields(_WindowSize(width=layer.width // divisor, height=layer.height // divisor))
    elif layer.kind in GROUPS:
        writer.count(len(layer.children))
    elif shape := layer.matrix_shape:
        if layer.states:
            writer.fields(_LstmHeader(sources=shape[0] - 1))
        _write_matrices(writer, component, path, layer.states or layer.outputs)
    for index, child in enumerate(layer.children):
        _write_layer(writer, component, child, child_path(path, index), after_weights)
        after_weights |= layer.kind == "Series" and weight_count(child) > 0
    if layer.kind in GROUPS:
        writer.vector("f4", [_LEARNING_RATE] * len(layer.children))


def _write_matrices(writer: Writer, component: LstmComponent, path: str, width: int) -> None:
    weights, scales = component.weights[path], component.scales
    table = np.roll(int_weights(weights, scales[path]) if scales else weights, -1, axis=0).T
    for start in range(0, len(table), width):
        mode = _MATRIX_DOUBLE | _MATRIX_ADAM | (_MATRIX_INT if scales else 0)
        writer.fields(_MatrixHeader(mode))
        writer.fields(_TableSize(rows=width, columns=table.shape[1]))
        writer.array("i1" if scales else "f8", np.append(0, table[start : start + width]))
        if scales:
            writer.vector("f8", scales[path][start : start + width])
