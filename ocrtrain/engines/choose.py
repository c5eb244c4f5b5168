"""Picks the engine for a device."""

import importlib
import logging
import os
from pathlib import Path
from typing import Any

from ocrtrain.compiled.availability import kernels_work
from ocrtrain.engines.cpu.engine import CpuEngine
from ocrtrain.engines.cpu.operations import Operations
from ocrtrain.engines.cpu.reference import ReferenceOperations
from ocrtrain.engines.interface import Engine
from ocrtrain.errors import TrainingError
from ocrtrain.network.model import Model
from ocrtrain.runtime.workers import Workers

log = logging.getLogger(__name__)


def float_operations() -> Operations:
    if not kernels_work():
        return ReferenceOperations()
    from ocrtrain.engines.cpu.kernels.operations import CompiledOperations

    return CompiledOperations()


def cpu_engine(
    model: Model, workers: Workers, first_trained: int = 0, minstd: bool = False
) -> CpuEngine:
    """An engine that holds the model's weights. An int model gets Tesseract's int arithmetic."""
    operations = float_operations()
    if kernels_work() and model.scales:
        from ocrtrain.engines.cpu.kernels.integer import IntegerOperations

        operations = IntegerOperations(model.scales)
    engine = CpuEngine(
        model.network, model.alphabet.null, operations, workers, first_trained, minstd
    )
    engine.load(model.weights)
    return engine


def training_engine(
    model: Model, workers: Workers, device: str, first_trained: int = 0, bf16: bool = False
) -> Engine:
    if device == "cpu":
        if has_nvidia_gpu():
            log.info("This machine has an NVIDIA GPU, which --device cuda would use.")
        return cpu_engine(model, workers, first_trained)
    place = torch_device(device)
    from ocrtrain.engines.torch.engine import TorchEngine

    return TorchEngine(model, place, workers.count, first_trained, bf16)


def runs_compiled(engine: Engine) -> bool:
    """Whether this engine's arrays can be given to kernels."""
    return isinstance(engine, CpuEngine) and kernels_work()


def can_augment() -> bool:
    """Augmentation exists only as kernels."""
    return kernels_work()


def has_nvidia_gpu() -> bool:
    """Judged by the driver's files, since importing torch takes seconds."""
    windows_driver = Path(os.environ.get("SYSTEMROOT", "/"), "System32", "nvcuda.dll")
    return any(Path("/dev").glob("nvidia[0-9]*")) or windows_driver.exists()


def import_torch() -> Any:
    try:
        return importlib.import_module("torch")
    except (ImportError, OSError) as error:
        raise TrainingError(
            f"This device needs PyTorch, which cannot be imported ({error}). Install it with "
            "`pip install torch`, or use --device cpu."
        ) from error


def torch_device(name: str) -> Any:
    """Under torchrun, plain `cuda` is the GPU of this rank."""
    torch = import_torch()
    if name == "torch-cpu":
        return torch.device("cpu")
    if name == "mps":
        if not torch.backends.mps.is_available():
            raise TrainingError("--device mps needs a Mac with Apple silicon. Use --device cpu.")
        return torch.device("mps")
    number = int(name.partition(":")[2] or os.environ.get("LOCAL_RANK", "0"))
    if torch.version.cuda is None and torch.version.hip is None:
        raise TrainingError(
            f"--device {name}: PyTorch {torch.__version__} was built without CUDA. Install a CUDA "
            "build as pytorch.org describes, or use --device cpu."
        )
    if number >= (count := torch.cuda.device_count()):
        raise TrainingError(
            f"--device {name} needs GPU {number}, but PyTorch sees {count}. Check `nvidia-smi`, "
            "CUDA_VISIBLE_DEVICES and the number of ranks, or use --device cpu."
        )
    return torch.device("cuda", number)
