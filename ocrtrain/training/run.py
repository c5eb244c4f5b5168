"""A run from end to end: options, inputs, plan, loop, result."""

import contextlib
import copy
import logging
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ocrtrain.data.audit import input_form
from ocrtrain.data.sources import Source
from ocrtrain.images.contact_sheet import SHEET_LINES, write_contact_sheet
from ocrtrain.images.preparation import as_greys
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, require_not_input
from ocrtrain.runtime.workers import Workers
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles
from ocrtrain.training.listeners.best_models import BestModels
from ocrtrain.training.listeners.checkpoints import Checkpoints
from ocrtrain.training.listeners.history import History
from ocrtrain.training.listeners.report import Report
from ocrtrain.training.loop import Loop
from ocrtrain.training.ranks import join_ranks
from ocrtrain.training.setup.inputs import RunInputs, read_inputs, with_models_found
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.plan import RunPlan, plan_run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainResult:
    # The model that was written to `traineddata`, and its CER in percent on the eval lines.
    model: Model
    traineddata: Path
    cer: float | None
    # That of the model given to `continue_from`, on the same lines.
    start_cer: float | None
    # Lines trained on, in all, and when the chosen model was taken.
    lines: int
    chosen_at: int
    # False if `stop` ended the run early. The same call then resumes it.
    finished: bool
    checkpoint: Path
    report: Path


def train(
    train_listfile: Source | None,
    model_output: PathLike,
    *,
    on_event: events.Listener | None = None,
    stop: threading.Event | None = None,
    **flags: Any,
) -> TrainResult:
    """Train, or resume, and write `model_output`.traineddata.

    `flags` are those of `ocrtrain train`. Setting `stop` saves a checkpoint and returns.
    """
    options = TrainOptions.of(train_listfile=train_listfile, model_output=model_output, **flags)
    options, files = with_models_found(options), RunFiles.at(options.model_output)
    with join_ranks(options.device) as ranks, contextlib.ExitStack() as held:
        writes = ranks.rank == 0
        if writes:
            held.enter_context(files.locked())
        with Workers(options.threads or ranks.threads) as workers:
            inputs = read_inputs(options, files, workers, may_write=writes)
            plan = plan_run(options, inputs, workers, ranks)
        ranks.gather(None)  # Nobody writes until all have read.
        if writes and options.preview:
            _write_preview(Path(options.preview), inputs, plan)
        listener = _listeners(inputs, plan, on_event) if writes else lambda event: None
        with Workers(plan.threads) as workers:
            ended = Loop(plan, workers, ranks, listener).run(stop or threading.Event())
        ranks.gather(None)  # A launcher ends all ranks when one exits, so all wait for the files.
        return _result(ended, plan, inputs.files)


def _write_preview(path: Path, inputs: RunInputs, plan: RunPlan) -> None:
    require_not_input(path, [*plan.options.input_files(), *inputs.lines.input_files()])
    stream, form = plan.stream(), input_form(plan.model.network)
    samples = (stream.example(number).sample for number in range(SHEET_LINES))
    write_contact_sheet(path, [as_greys(sample.image, form) for sample in samples])
    log.info("%s shows the first lines as the network sees them.", path)


def _listeners(
    inputs: RunInputs, plan: RunPlan, on_event: events.Listener | None
) -> events.LoopListener:
    files, record = inputs.files, copy.deepcopy(plan.state.record)
    in_turn = (
        History(record),
        Checkpoints(files, plan.state.origin, record, inputs.earlier),
        Report(files, plan, record),
    )

    def tell_all(event: events.LoopEvent) -> None:
        for listener in in_turn:
            listener(event)
        if on_event and isinstance(event, events.Event):
            on_event(event)

    return BestModels(files, record, then=tell_all)


def _result(ended: events.Ended, plan: RunPlan, files: RunFiles) -> TrainResult:
    best, start_cer = ended.best, plan.state.origin.start_cer
    if ended.finished and best and start_cer is not None and best.cer >= start_cer:
        log.warning(
            "The result is no better than the start model on the eval lines: CER %.2f %% "
            "before, %.2f %% after. Keep the start model, or add lines, check them with "
            "`ocrtrain check --model`, or lower --learning_rate.",
            start_cer,
            best.cer,
        )
    return TrainResult(
        model=ended.model,
        traineddata=files.traineddata,
        cer=best.cer if best else None,
        start_cer=start_cer,
        lines=ended.lines,
        chosen_at=best.lines if best else 0,
        finished=ended.finished,
        checkpoint=files.checkpoint,
        report=files.report,
    )
