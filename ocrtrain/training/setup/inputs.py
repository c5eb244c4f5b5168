"""Reads everything that the options name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ocrtrain.runtime.files import same_file
from ocrtrain.runtime.workers import Workers
from ocrtrain.tesseract.installed import find_model
from ocrtrain.training.files import RunFiles
from ocrtrain.training.setup.earlier import EarlierRun, find_earlier_run
from ocrtrain.training.setup.lines import LineSources, read_line_sources
from ocrtrain.training.setup.model_files import ModelFiles, read_model_files
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.synthetic import line_generator


@dataclass(frozen=True)
class RunInputs:
    files: RunFiles
    earlier: EarlierRun
    models: ModelFiles
    lines: LineSources
    # The run starts from its own BASE_checkpoint, so options that describe a model do not count.
    starts_in_place: bool = False


def with_models_found(options: TrainOptions) -> TrainOptions:
    """The names of installed languages become their paths."""
    names = ("continue_from", "old_traineddata", "traineddata", "teacher")
    found: dict[str, Any] = {
        name: find_model(model) for name in names if (model := getattr(options, name))
    }
    return replace(options, **found)


def read_inputs(
    options: TrainOptions,
    files: RunFiles,
    workers: Workers,
    *,
    may_write: bool = True,
    on_page: Callable[[int, int], None] | None = None,
) -> RunInputs:
    earlier = find_earlier_run(files, may_write=may_write)
    names_own_checkpoint = bool(
        earlier.checkpoint
        and options.continue_from
        and same_file(Path(options.continue_from), files.checkpoint)
    )
    if earlier.stock_checkpoint:
        # As in Tesseract, a checkpoint that exists overrides the model to start from.
        models = read_model_files(
            replace(
                options,
                continue_from=earlier.stock_checkpoint,
                old_traineddata=None,
                append_index=None,
            )
        )
    else:
        models = ModelFiles() if names_own_checkpoint else read_model_files(options)
    rehearsed = models.reader or (earlier.checkpoint.model if earlier.checkpoint else None)
    unseen = earlier.checkpoint.state.get("unseen_characters", ()) if earlier.checkpoint else None
    generator = line_generator(options, rehearsed, unseen)
    lines = read_line_sources(
        options, generator, workers, resumes=earlier.checkpoint is not None, on_page=on_page
    )
    return RunInputs(
        files=files.sparing([*options.input_files(), *lines.input_files()]),
        earlier=earlier,
        models=models,
        lines=lines,
        starts_in_place=bool(earlier.stock_checkpoint) or names_own_checkpoint,
    )
