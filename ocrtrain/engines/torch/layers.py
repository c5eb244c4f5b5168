"""A layer tree as PyTorch operations on a padded batch.

Each line sits in the top left corner of (lines, height, width, depth). What lies beyond its true
size is arbitrary, and never reaches a cell inside it.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ocrtrain.arrays import Floats, Integers
from ocrtrain.engines.noise import EdgeNoise, cells_outside
from ocrtrain.network.layers import DENSE, LSTMS, PARALLELS, Layer, child_path, output_layer

Tensor = Any

_HEIGHT, _WIDTH = 0, 1
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "Tanh": torch.tanh,
    "Logistic": torch.sigmoid,
    "Relu": torch.relu,
    "Linear": lambda x: x,
    "LinLogistic": lambda x: x.clamp(0, 1),
    "LinTanh": lambda x: x.clamp(-1, 1),
    "Softmax": lambda x: x.softmax(-1),
    "SoftmaxNoCTC": lambda x: x.softmax(-1),
}

# Our weights are rearranged for each call, so cuDNN has to gather them; they are small.
warnings.filterwarnings("ignore", message="RNN module weights are not part of single contiguous")


class Padded(NamedTuple):
    values: Tensor
    # (lines, 2): true heights and widths. They stay on the host, so nothing waits for the device.
    sizes: Integers


class Network:
    def __init__(
        self, network: Layer, weights: Mapping[str, Tensor], noise: Sequence[EdgeNoise]
    ) -> None:
        self._network, self._weights, self._noise = network, weights, noise
        self._output_name = output_layer(network)[0]

    def logits(self, images: Padded) -> Padded:
        return self._run(self._network, "", images)

    def _run(self, layer: Layer, name: str, x: Padded) -> Padded:
        children = [(child, child_path(name, i)) for i, child in enumerate(layer.children)]
        if layer.kind in DENSE:
            weights = self._weights[name]
            totals = functional.linear(x.values, weights[1:].T, weights[0])
            values = totals if name == self._output_name else _ACTIVATIONS[layer.kind](totals)
            return Padded(values, x.sizes)
        if layer.kind in LSTMS:
            return _lstm(layer, self._weights[name], x)
        if layer.kind in PARALLELS:
            branches = [self._run(*child, x) for child in children]
            return Padded(torch.cat([branch.values for branch in branches], -1), branches[0].sizes)
        if layer.kind == "Convolve":
            return _convolve(layer, x, self._noise)
        if layer.kind in ("Maxpool", "Reconfig"):
            return _tile(layer, x)
        turn = _REORIENT.get(layer.kind, lambda same: same)
        x = turn(x)
        for child in children:
            x = self._run(*child, x)
        return turn(x)


def _transpose(x: Padded) -> Padded:
    return Padded(x.values.transpose(1, 2), x.sizes[:, ::-1])


def on_device(array: Floats | Integers, device: Any) -> Tensor:
    """A copy from memory that is not pinned would wait for the device."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def _flip_across(x: Padded) -> Padded:
    """Reverse each line within its true width, so that padding still comes last."""
    columns, widths = np.arange(x.values.shape[2]), x.sizes[:, _WIDTH, None]
    sources = on_device(np.where(columns < widths, widths - 1 - columns, columns), x.values.device)
    return Padded(x.values.gather(2, sources[:, None, :, None].expand(x.values.shape)), x.sizes)


_REORIENT: dict[str, Callable[[Padded], Padded]] = {
    "XYTranspose": _transpose,
    "RTLReversed": _flip_across,
    "TTBReversed": lambda x: _transpose(_flip_across(_transpose(x))),
}


def _lstm(layer: Layer, weights: Tensor, x: Padded) -> Padded:
    """The fused LSTM. It differs from Tesseract's only in not clipping the cell at ±100."""
    lines, height, width, inputs = x.values.shape
    candidate, input_gate, forget, output = weights.chunk(4, dim=1)
    rearranged = torch.cat([input_gate, forget, candidate, output], dim=1).T
    parts = rearranged[:, 1 : 1 + inputs], rearranged[:, 1 + inputs :], rearranged[:, 0]
    dtype = x.values.dtype
    parameters = [part.to(dtype).contiguous() for part in (*parts, torch.zeros_like(parts[2]))]
    zero = x.values.new_zeros(1, lines * height, layer.states)
    hidden = torch.lstm(
        x.values.reshape(lines * height, width, inputs),
        hx=(zero, zero),
        params=parameters,
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=torch.is_grad_enabled(),
        bidirectional=False,
        batch_first=True,
    )[0].reshape(lines, height, width, layer.states)
    if layer.kind != "SummLSTM":
        return Padded(hidden, x.sizes)
    last = on_device(x.sizes[:, _WIDTH] - 1, hidden.device)[:, None, None, None]
    summary = hidden.gather(2, last.expand(lines, height, 1, layer.states))
    return Padded(summary, np.minimum(x.sizes, (height, 1)))


def _convolve(layer: Layer, x: Padded, noise: Sequence[EdgeNoise]) -> Padded:
    lines, height, width, _ = x.values.shape
    down, across = layer.height // 2, layer.width // 2
    framed = functional.pad(x.values, (0, 0, across, across, down, down))
    # (lines, height, width, window x, window y, depth): the order in which noise is drawn.
    patches = framed.unfold(1, layer.height, 1).unfold(2, layer.width, 1).permute(0, 1, 2, 5, 4, 3)

    def within(axis: int, extent: int, half: int) -> Tensor:
        places = np.arange(extent)[:, None] + np.arange(-half, half + 1)
        return on_device((places >= 0) & (places < x.sizes[:, axis, None, None]), x.values.device)

    rows, columns = within(_HEIGHT, height, down), within(_WIDTH, width, across)
    inside = rows[:, :, None, None, :] & columns[:, None, :, :, None]
    outside = ~inside & inside[..., across, down, None, None]
    draws = [
        stream.take(cells_outside(size, layer))
        for stream, size in zip(noise, x.sizes.tolist(), strict=True)
    ]
    fill = on_device(np.concatenate(draws), x.values.device).to(x.values.dtype)
    patches = patches.masked_scatter(outside[..., None], fill)
    return Padded(patches.reshape(lines, height, width, -1), x.sizes)


def _tile(layer: Layer, x: Padded) -> Padded:
    lines, height, width, depth = x.values.shape
    down, across = height // layer.height, width // layer.width
    whole = x.values[:, : down * layer.height, : across * layer.width]
    tiles = whole.reshape(lines, down, layer.height, across, layer.width, depth)
    windows = tiles.permute(0, 1, 3, 4, 2, 5).reshape(lines, down, across, -1, depth)
    values = windows.max(dim=3).values if layer.kind == "Maxpool" else windows.flatten(3)
    return Padded(values, x.sizes // (layer.height, layer.width))
