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
    OptionError,
    SpecError,
    TesseractError,
    TrainingError,
    UsageError,
)
from ocrtrain.version import __version__

if TYPE_CHECKING:
    from ocrtrain.adapting.drafting import DraftSummary
    from ocrtrain.adapting.events import Stage
    from ocrtrain.adapting.outcome import Adaptation
    from ocrtrain.adapting.run import adapt
    from ocrtrain.adapting.transcribing import draft
    from ocrtrain.data.line import Line
    from ocrtrain.formats.models import load_model, save_model
    from ocrtrain.jobs.evaluate import evaluate
    from ocrtrain.jobs.evaluate_pages import evaluate_pages
    from ocrtrain.jobs.install import install
    from ocrtrain.jobs.pack import pack
    from ocrtrain.jobs.recognize import recognize
    from ocrtrain.jobs.render import render
    from ocrtrain.network.model import Model
    from ocrtrain.recognition.decoding import Reading
    from ocrtrain.scoring.evaluation import Evaluation
    from ocrtrain.scoring.pages import PageEvaluation
    from ocrtrain.training.events import Evaluated, Progress
    from ocrtrain.training.run import TrainResult, train

# Imported on first use, so that `ocrtrain --help` does not wait for the compiler.
_HOMES = {
    "Adaptation": "adapting.outcome",
    "DraftSummary": "adapting.drafting",
    "Evaluated": "training.events",
    "Evaluation": "scoring.evaluation",
    "Line": "data.line",
    "Model": "network.model",
    "PageEvaluation": "scoring.pages",
    "Progress": "training.events",
    "Reading": "recognition.decoding",
    "Stage": "adapting.events",
    "TrainResult": "training.run",
    "adapt": "adapting.run",
    "draft": "adapting.transcribing",
    "evaluate": "jobs.evaluate",
    "evaluate_pages": "jobs.evaluate_pages",
    "install": "jobs.install",
    "load_model": "formats.models",
    "pack": "jobs.pack",
    "recognize": "jobs.recognize",
    "render": "jobs.render",
    "save_model": "formats.models",
    "train": "training.run",
}

__all__ = [
    "Adaptation",
    "DataError",
    "DraftSummary",
    "Evaluated",
    "Evaluation",
    "FileAccessError",
    "FormatError",
    "Line",
    "MismatchError",
    "Model",
    "OcrtrainError",
    "OptionError",
    "PageEvaluation",
    "Progress",
    "Reading",
    "SpecError",
    "Stage",
    "TesseractError",
    "TrainResult",
    "TrainingError",
    "UsageError",
    "__version__",
    "adapt",
    "draft",
    "evaluate",
    "evaluate_pages",
    "install",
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
