"""The compiled operations, as the engine asks for them."""

from collections.abc import Callable

from ocrtrain.arrays import Floats, Integers
from ocrtrain.engines.cpu.activations import ACTIVATIONS
from ocrtrain.engines.cpu.kernels.activations import COMPILED_ACTIVATIONS, tanh_back
from ocrtrain.engines.cpu.kernels.chain import ChainJob, lstms_along
from ocrtrain.engines.cpu.kernels.ctc import ctc
from ocrtrain.engines.cpu.kernels.dense import CompiledDense
from ocrtrain.engines.cpu.kernels.lstm_layer import CompiledLstm
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from ocrtrain.engines.cpu.kernels.stem import CompiledStem
from ocrtrain.engines.cpu.operations import Dense, Job, Lstm, Order, Result, Stem
from ocrtrain.network.layers import Layer


class CompiledOperations:
    def __init__(self) -> None:
        self._scratch = Scratch()
        self._lstms: dict[str, CompiledLstm] = {}
        self._denses: dict[str, CompiledDense] = {}

    def dense(self, name: str, weights: Floats) -> Dense:
        if name not in self._denses:
            self._denses[name] = CompiledDense(weights.shape, self._scratch)
        self._denses[name].load(weights)
        return self._denses[name]

    def lstm(self, name: str, weights: Floats) -> Lstm:
        if name not in self._lstms:
            self._lstms[name] = CompiledLstm(weights.shape, self._scratch)
        self._lstms[name].load(weights)
        return self._lstms[name]

    def stem(self, name: str, weights: Floats, window: Layer, pool: Layer) -> Stem:
        return CompiledStem(weights, window, pool, self._scratch)

    def activate(self, kind: str, values: Floats) -> Floats:
        return COMPILED_ACTIVATIONS.get(kind, ACTIVATIONS[kind].forward)(values)

    def activate_back(self, kind: str, output: Floats, d_output: Floats) -> Floats:
        return (tanh_back if kind == "Tanh" else ACTIVATIONS[kind].backward)(output, d_output)

    def ctc(self, probabilities: Floats, labels: Integers, null: int) -> float:
        return ctc(probabilities, labels, null, self._scratch.arena)

    def chain(self, order: Order) -> Job | None:
        leftwards = lstms_along(order.network)
        return ChainJob(order, leftwards, self._scratch) if leftwards else None

    def run_pass(self, trip: Callable[[], Result]) -> Result:
        return self._scratch.run(trip)
