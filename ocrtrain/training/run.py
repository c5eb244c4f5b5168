"""A run from end to end: options, inputs, plan, loop, result."""

import contextlib
import copy
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ocrtrain.data.audit import input_form
from ocrtrain.data.line import Rejection
from ocrtrain.data.sources import Source
from ocrtrain.images.contact_sheet import SHEET_LINES, write_contact_sheet
from ocrtrain.images.preparation import as_greys
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, require_not_input
from ocrtrain.runtime.workers import Workers
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles
from ocrtrain.training.fit import fit
from ocrtrain.training.listeners.best_models import BestModels
from ocrtrain.training.listeners.checkpoints import Checkpoints
from ocrtrain.training.listeners.history import History
from ocrtrain.training.listeners.left_out import LeftOutList
from ocrtrain.training.listeners.report import Report
from ocrtrain.training.ranks import join_ranks
from ocrtrain.training.samples import EvalKind
from ocrtrain.training.setup.inputs import RunInputs, read_inputs, with_models_found
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.plan import RunPlan, plan_run
from ocrtrain.training.state import RunRecord

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainResult:
    # The model that was written to `traineddata`, and its CER in percent on the eval lines.
    model: Model
    traineddata: Path
    cer: float | None
    # That of the model given to `continue_from`, on the same lines.
    start_cer: float | None
    # Lines trained on, in all, and when the chosen model was taken. At 0, it is the start model.
    lines: int
    chosen_at: int
    # False if `stop` ended the run early. The same call then resumes it.
    finished: bool
    checkpoint: Path
    report: Path
    # False if `cer` is no measure of new lines: the eval lines were trained on, or have no truth.
    held_out: bool
    # What `cer` is, in words, such as "eval CER".
    measure: str
    # Every line that was not used, with the reason.
    left_out: tuple[Rejection, ...]


def train(
    train_listfile: Source | None,
    model_output: PathLike,
    *,
    on_event: events.Listener | None = None,
    on_page: Callable[[int, int], None] | None = None,
    stop: threading.Event | None = None,
    **flags: Any,
) -> TrainResult:
    """Train, or resume, and write `model_output`.traineddata.

    `flags` are those of `ocrtrain train`. Setting `stop` saves a checkpoint and returns.
    `on_page` is told how many of how many pages are cut into lines.
    """
    options = TrainOptions.of(train_listfile=train_listfile, model_output=model_output, **flags)
    options, files = with_models_found(options), RunFiles.at(options.model_output)
    with join_ranks(options.device) as ranks, contextlib.ExitStack() as held:
        writes = ranks.rank == 0
        if writes:
            held.enter_context(files.locked())
        with Workers(options.threads or ranks.threads) as workers:
            inputs = read_inputs(
                options, files, workers, may_write=writes, on_page=on_page if writes else None
            )
            plan = plan_run(options, inputs, workers, ranks)
        ranks.gather(None)  # No rank writes until all have read the earlier run's files.
        if writes and options.preview:
            _write_preview(Path(options.preview), inputs, plan)
        record = copy.deepcopy(plan.state.record)
        listener = _listeners(inputs, plan, record, on_event) if writes else lambda event: None
        with Workers(plan.threads) as workers:
            ended = fit(
                plan.model,
                plan.lines,
                plan.recipe,
                workers,
                start=plan.start,
                ranks=ranks,
                listener=listener,
                stop=stop,
            )
        ranks.gather(None)  # A launcher ends all ranks when one exits, so all wait for the files.
        if writes and ended.finished:
            _compare_with_start(ended, plan, inputs.files, record)
        return _result(ended, plan, inputs.files)


def _write_preview(path: Path, inputs: RunInputs, plan: RunPlan) -> None:
    require_not_input(path, [*plan.options.input_files(), *inputs.lines.input_files()])
    stream, form = plan.recipe.stream(plan.model, plan.lines), input_form(plan.model.network)
    samples = (example.sample for example in stream.examples(range(SHEET_LINES)))
    write_contact_sheet(path, [as_greys(sample.image, form) for sample in samples])
    log.info("%s shows the first lines as the network sees them.", path)


def _listeners(
    inputs: RunInputs, plan: RunPlan, record: RunRecord, on_event: events.Listener | None
) -> events.LoopListener:
    files = inputs.files
    in_turn = (
        History(record),
        Checkpoints(files, plan.state.origin, record, inputs.earlier),
        Report(files, plan, record),
        LeftOutList(files, plan.lines.rejected),
    )

    def tell_all(event: events.LoopEvent) -> None:
        for listener in in_turn:
            listener(event)
        if on_event and isinstance(event, events.Event):
            on_event(event)

    return BestModels(files, record, then=tell_all, held_out=plan.lines.kind == EvalKind.HELD_OUT)


def _compare_with_start(
    ended: events.Ended, plan: RunPlan, files: RunFiles, record: RunRecord
) -> None:
    before, after, origin = ended.start_cer, ended.cer, plan.state.origin
    if before is None or after is None or plan.lines.kind == EvalKind.TEACHER:
        return
    advice = "Add lines, check them with `ocrtrain check --model`, or lower --learning_rate."
    if not ended.chosen_at:
        log.warning(
            "Training made the model worse: its %s was %.2f %% before, and %.2f %% at best after. "
            "So %s holds the start model, and the trained one is in %s. %s",
            plan.lines.kind.value,
            before,
            min(row["cer"] for row in record.history if row["kind"] == "eval"),
            files.traineddata,
            files.named(record.kept[-1]) if record.kept else "no file",
            advice,
        )
    elif after > before and origin.new_characters and origin.start_edits:
        log.warning(
            "The trained model is kept although its %s is a little higher: the difference is "
            "within noise, and it has learnt new characters that the eval lines lack.",
            plan.lines.kind.value,
        )
    elif after >= before:
        log.warning("The result is no better than the start model. %s", advice)


def _result(ended: events.Ended, plan: RunPlan, files: RunFiles) -> TrainResult:
    return TrainResult(
        model=ended.model,
        traineddata=files.traineddata,
        cer=ended.cer,
        start_cer=ended.start_cer,
        lines=ended.lines,
        chosen_at=ended.chosen_at,
        finished=ended.finished,
        checkpoint=files.checkpoint,
        report=files.report,
        held_out=plan.lines.kind == EvalKind.HELD_OUT,
        measure=plan.lines.kind.value,
        left_out=(*ended.mismatches, *plan.lines.rejected),
    )
