"""The torch engine. Weights and gradients stay on the device."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from ocrtrain.arrays import Floats
from ocrtrain.data.batch import Batch
from ocrtrain.engines.interface import Gradients, LineResult, OnLine, ignore_line
from ocrtrain.engines.noise import EdgeNoise
from ocrtrain.engines.torch.layers import Network, Padded, Tensor, on_device
from ocrtrain.network.layers import Shape, activation_count, top_level
from ocrtrain.network.model import Model

# Activations per pass, as counted by `activation_count`, where the device's memory is unknown.
_HOST_BUDGET = 100_000_000
_BYTES_PER_VALUE = 16

log = logging.getLogger(__name__)


def _within_openmp_limit(threads: int) -> int:
    """Given fewer threads than it asks for, torch's LSTM on the CPU returns wrong gradients.

    Users of Tesseract are often told to set this limit to 1.
    """
    setting = os.environ.get("OMP_THREAD_LIMIT", "").strip()
    if setting.isdecimal() and 0 < int(setting) < threads:
        log.info("OMP_THREAD_LIMIT keeps PyTorch to %s of the %d threads.", setting, threads)
        return int(setting)
    return threads


class TorchEngine:
    def __init__(
        self, model: Model, device: Any, threads: int, first_trained: int = 0, bf16: bool = False
    ) -> None:
        torch.set_num_threads(_within_openmp_limit(threads))
        self._network, self._null = model.network, model.alphabet.null
        self._device, self._bf16 = device, bf16
        self._trained = [n for n in model.weights if top_level(n) >= first_trained]
        self._budget = _HOST_BUDGET
        if device.type == "cuda":
            self._budget = torch.cuda.get_device_properties(device).total_memory // _BYTES_PER_VALUE
        self._weights = {name: self.array(matrix) for name, matrix in model.weights.items()}

    def array(self, values: Floats) -> Tensor:
        return torch.tensor(np.ascontiguousarray(values), device=self._device)

    def numpy(self, array: Tensor) -> Floats:
        return np.array(array.detach().cpu().numpy())

    def load(self, weights: Mapping[str, Tensor]) -> None:
        self._weights.update(weights)

    def revise(self, name: str, weights: Tensor, changes: Sequence[Callable[[], None]]) -> None:
        for change in changes:
            change()
        self._weights[name] = weights

    def settle(self) -> None:
        """A device does its work in order."""

    def probabilities(
        self, batch: Batch, rounded: bool = False, on_line: OnLine = ignore_line
    ) -> list[Floats]:
        results = {}
        for lines in self._portions(batch):
            with torch.no_grad():  # Always in float32, as Tesseract will run it.
                logits = self._logits([batch[i] for i in lines], self._weights)
            outputs = logits.values[:, 0].softmax(-1).cpu().numpy()
            for index, output, steps in zip(lines, outputs, logits.sizes[:, 1], strict=True):
                results[index] = output[:steps].copy()
                on_line(index, results[index])
        return [results[index] for index in range(len(batch))]

    def gradients(self, batch: Batch, sampled: bool = False) -> Gradients:
        """Always exact."""
        leaves = {name: self._weights[name].detach().requires_grad_() for name in self._trained}
        results = {}
        for lines in self._portions(batch):
            samples = [batch[index] for index in lines]
            with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
                logits = self._logits(samples, self._weights | leaves)
            scores, steps = logits.values[:, 0].float(), logits.sizes[:, 1]
            scores.retain_grad()
            losses = self._ctc(scores, steps.tolist(), samples)
            losses.sum().backward()
            squares = scores.grad.square().mean(dim=2).sum(dim=1)
            large = (scores.grad.abs() >= 0.5).sum(dim=(1, 2)).float()
            figures = torch.stack([losses.detach().to(squares), squares, large], dim=1)
            # In one piece, since each transfer waits for the device.
            rows = torch.cat([figures, scores.argmax(dim=2).to(figures)], dim=1).cpu().numpy()
            for index, row, n in zip(lines, rows, steps.tolist(), strict=True):
                (loss, square, count), codes = row[:3].tolist(), row[3 : 3 + n].astype(np.int64)
                results[index] = LineResult(loss, codes, rms=(square / n) ** 0.5, delta=count / n)
        matrices = {name: leaf.grad for name, leaf in leaves.items()}
        return Gradients(matrices, [results[index] for index in range(len(batch))])

    def _ctc(self, scores: Tensor, steps: list[int], samples: Batch) -> Tensor:
        if self._device.type == "mps":  # which has neither CTC nor float64
            scores = scores.cpu()
        # Log probabilities of a long line run into the thousands, too coarse in float32.
        log_probabilities = scores.double().log_softmax(-1).transpose(0, 1)
        labels = on_device(np.concatenate([sample.labels for sample in samples]), scores.device)
        lengths = [len(sample.labels) for sample in samples]
        return torch.nn.functional.ctc_loss(
            log_probabilities, labels, steps, lengths, self._null, "none"
        )

    def _logits(self, samples: Batch, weights: Mapping[str, Tensor]) -> Padded:
        sizes = np.array([sample.image.shape[:2] for sample in samples])
        images = np.zeros((len(samples), *sizes.max(axis=0), samples[0].image.shape[2]), np.float32)
        for padded, sample, (height, width) in zip(images, samples, sizes, strict=True):
            padded[:height, :width] = sample.image
        noise = [EdgeNoise(sample.noise_seed) for sample in samples]
        values = on_device(images, self._device)
        return Network(self._network, weights, noise).logits(Padded(values, sizes))

    def _portions(self, batch: Batch) -> Iterator[list[int]]:
        """Lines of similar width, as many as the budget allows once they are padded."""
        order = sorted(range(len(batch)), key=lambda index: -batch[index].image.shape[1])
        height = max((len(sample.image) for sample in batch), default=0)
        while order:
            _, width, depth = batch[order[0]].image.shape
            count = max(
                1, self._budget // activation_count(self._network, Shape(height, width, depth))
            )
            yield order[:count]
            order = order[count:]
