"""Trains text-line recognisers that stock Tesseract runs.

The names in `__all__` are the API, which later releases keep working; docs/python-api.md
describes them. Every submodule is internal.
"""

import importlib
import logging
from typing import TYPE_CHECKING, Any

from ocrtrain.errors import (
    DataError,
    FileAccessError,
    FormatError,
    MismatchError,
    OcrtrainError,
    SpecError,
    TrainingError,
    UsageError,
)
from ocrtrain.version import __version__

if TYPE_CHECKING:
    from ocrtrain.data.line import Line
    from ocrtrain.formats.models import load_model, save_model
    from ocrtrain.jobs.evaluate import evaluate
    from ocrtrain.jobs.pack import pack
    from ocrtrain.jobs.recognize import recognize
    from ocrtrain.jobs.render import render
    from ocrtrain.network.model import Model
    from ocrtrain.recognition.recogniser import Reading
    from ocrtrain.scoring.evaluation import Evaluation
    from ocrtrain.training.events import Evaluated, Progress
    from ocrtrain.training.run import TrainResult, train

# Imported on first use, so that `ocrtrain --help` does not wait for the compiler.
_HOMES = {
    "Evaluated": "training.events",
    "Evaluation": "scoring.evaluation",
    "Line": "data.line",
    "Model": "network.model",
    "Progress": "training.events",
    "Reading": "recognition.recogniser",
    "TrainResult": "training.run",
    "evaluate": "jobs.evaluate",
    "load_model": "formats.models",
    "pack": "jobs.pack",
    "recognize": "jobs.recognize",
    "render": "jobs.render",
    "save_model": "formats.models",
    "train": "training.run",
}

__all__ = [
    "DataError",
    "Evaluated",
    "Evaluation",
    "FileAccessError",
    "FormatError",
    "Line",
    "MismatchError",
    "Model",
    "OcrtrainError",
    "Progress",
    "Reading",
    "SpecError",
    "TrainResult",
    "TrainingError",
    "UsageError",
    "__version__",
    "evaluate",
    "load_model",
    "pack",
    "recognize",
    "render",
    "save_model",
    "train",
]

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
