"""The compiled operations, as the engine asks for them."""

from ocrtrain.arrays import Floats, Integers
from ocrtrain.engines.cpu.activations import ACTIVATIONS
from ocrtrain.engines.cpu.kernels.activations import COMPILED_ACTIVATIONS, tanh_back
from ocrtrain.engines.cpu.kernels.ctc import ctc
from ocrtrain.engines.cpu.kernels.dense import CompiledDense
from ocrtrain.engines.cpu.kernels.lstm import CompiledLstm
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.kernels.stem import CompiledStem
from ocrtrain.engines.cpu.operations import Dense, Lstm, Stem
from ocrtrain.network.layers import Layer


class CompiledOperations:
    def __init__(self) -> None:
        self._scratch = Scratch()

    def dense(self, name: str, weights: Floats) -> Dense:
        return CompiledDense(weights, self._scratch)

    def lstm(self, name: str, weights: Floats) -> Lstm:
        return CompiledLstm(weights, self._scratch)

    def stem(self, name: str, weights: Floats, window: Layer, pool: Layer) -> Stem:
        return CompiledStem(weights, window, pool, self._scratch)

    def activate(self, kind: str, values: Floats) -> Floats:
        return COMPILED_ACTIVATIONS.get(kind, ACTIVATIONS[kind].forward)(values)

    def activate_back(self, kind: str, output: Floats, d_output: Floats) -> Floats:
        return (tanh_back if kind == "Tanh" else ACTIVATIONS[kind].backward)(output, d_output)

    def ctc(self, probabilities: Floats, labels: Integers, null: int) -> float:
        return ctc(probabilities, labels, null)

    def begin_pass(self) -> None:
        self._scratch.reset()
