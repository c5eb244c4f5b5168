"""`adapt` from end to end: choose a start, find the lines, learn in rounds, and write the model."""

import contextlib
import logging
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ocrtrain.adapting.alignment import Reference, load_reference
from ocrtrain.adapting.book import BookLine, read_book, read_true_lines
from ocrtrain.adapting.drafting import draft_pages
from ocrtrain.adapting.events import RoundDone
from ocrtrain.adapting.finishing import finished
from ocrtrain.adapting.options import AdaptOptions
from ocrtrain.adapting.outcome import Adaptation, with_figures
from ocrtrain.adapting.progress import Listener, Progress, Stopped
from ocrtrain.adapting.report import choose_samples, write_report
from ocrtrain.adapting.rounds import Rounds
from ocrtrain.adapting.state import Standing, Verdict, digest, load_standing, save_standing
from ocrtrain.adapting.transcribing import require_line_folder, text_layer_of
from ocrtrain.adapting.trials import Trials
from ocrtrain.data.corpus import Corpus
from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import traineddata_bytes
from ocrtrain.network.model import Model
from ocrtrain.pages.folder import LineFolder, Status
from ocrtrain.pages.installed import find_model
from ocrtrain.pages.program import require_program
from ocrtrain.pages.scans import PageRef, list_pages
from ocrtrain.recognition.recogniser import runnable_model
from ocrtrain.runtime.files import PathLike, read_bytes, write_bytes
from ocrtrain.runtime.workers import Workers
from ocrtrain.training.files import RunFiles

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Inputs:
    options: AdaptOptions
    files: RunFiles
    folder: LineFolder
    models: dict[Path, Model]
    # Empty if the folder is taken as it is.
    scans: Sequence[PageRef] = ()
    reference: Reference | None = None


def adapt(
    pages: PathLike | Iterable[PathLike],
    model: PathLike | Iterable[PathLike],
    model_output: PathLike,
    *,
    on_event: Listener | None = None,
    stop: threading.Event | None = None,
    **flags: Any,
) -> Adaptation:
    """From page scans to a model that reads that book, in `model_output`.traineddata.

    `flags` are those of `ocrtrain adapt`. The same call resumes, and takes up new corrections.
    """
    options = AdaptOptions.of(model=model, model_output=model_output, **flags)
    require_program()
    folder = RunFiles.at(model_output).named(".lines")
    scans = list_pages(pages, options.page_range)
    require_line_folder(folder, scans)
    reference = load_reference(options.text) if options.text is not None else None
    inputs = replace(
        _read_inputs(options, folder),
        scans=scans,
        reference=text_layer_of(scans) if options.text_layer else reference,
    )
    return _run(inputs, Progress(on_event, stop or threading.Event()))


def adapt_folder(
    folder: Path,
    model: PathLike,
    model_output: PathLike,
    *,
    on_event: Listener | None = None,
    stop: threading.Event | None = None,
    **flags: Any,
) -> Adaptation:
    """The same for lines that are cut already. It needs no `tesseract`."""
    options = AdaptOptions.of(model=model, model_output=model_output, **flags)
    return _run(_read_inputs(options, folder), Progress(on_event, stop or threading.Event()))


def _read_inputs(options: AdaptOptions, folder: Path) -> _Inputs:
    models = {path: runnable_model(path) for path in map(find_model, options.model)}
    files = RunFiles.at(options.model_output).sparing([*models, *options.input_files()])
    return _Inputs(options, files, LineFolder(folder), models)


def _run(inputs: _Inputs, progress: Progress) -> Adaptation:
    files = inputs.files
    unfinished = Adaptation(
        traineddata=files.traineddata,
        folder=inputs.folder.path,
        report=files.report,
        finished=False,
    )
    with files.locked(), Workers(inputs.options.threads) as workers, contextlib.suppress(Stopped):
        return _adapt(inputs, unfinished, workers, progress)
    return unfinished


def _adapt(inputs: _Inputs, result: Adaptation, workers: Workers, progress: Progress) -> Adaptation:
    options, state_file = inputs.options, inputs.files.named(".adapt_checkpoint")
    true_lines = read_true_lines(options.train_listfile, workers)
    trials = Trials(inputs.scans, inputs.reference, options.psm, workers.count, progress)
    start_path = trials.best_model(inputs.models)
    start = inputs.models[start_path]
    pages, failed_pages = _draft(inputs, start, progress)
    rounds = Rounds(options, start, inputs.folder, inputs.reference, pages, workers, progress)
    book, alignment = rounds.align(read_book(inputs.folder, true_lines, workers))
    if not book:
        raise DataError(f"{inputs.folder.path}: it holds no usable line. Run `ocrtrain draft`.")
    model, standing = _resume(state_file, start, _fingerprint(inputs, start, book, true_lines))
    standing = replace(standing, start=str(start_path.absolute()))
    while standing.verdict == Verdict.LEARNING:
        rounds_before = standing.rounds
        model, standing = rounds.next_round(model, standing, book)
        # After the first round, a better model aligns few more lines.
        if standing.verdict == Verdict.LEARNT or (inputs.reference and standing.rounds == 1):
            rounds.redraft(model, book)
            book, alignment = rounds.align(book)
        save_standing(state_file, model, standing)
        if standing.rounds > rounds_before and not standing.learnt_held_back:
            progress(_round_done(with_figures(result, standing, book), standing))
    if standing.verdict == Verdict.LEARNT and standing.settings is None and inputs.scans:
        standing = replace(standing, settings=trials.best_settings(model))
    result = replace(result, finished=True, start_model=start_path, failed_pages=failed_pages)
    result = with_figures(result, standing, book)
    if result.improved:
        data = traineddata_bytes(finished(model, book, inputs.reference, standing.settings or {}))
    else:
        is_ready = identify(start_path) == FileKind.TRAINEDDATA
        data = read_bytes(start_path) if is_ready else traineddata_bytes(start)
    # A model that is handed back does not replace a better one of an earlier run without a copy.
    own = result.improved and standing.has_written(result.traineddata)
    save_standing(state_file, model, standing.about_to_write(data))
    write_bytes(result.traineddata, data, own=own)
    notices = alignment.notices() if alignment else []
    for notice in notices:
        log.info("%s", notice)
    samples = choose_samples(rounds, model, standing, book) if result.improved else []
    write_report(result, samples, notices, options.described())
    return result


def _draft(
    inputs: _Inputs, start: Model, progress: Progress
) -> tuple[set[str] | None, tuple[str, ...]]:
    """The names of the scans' pages in the folder, and a message for each that failed."""
    if not inputs.scans:
        return None, ()
    summary = draft_pages(
        inputs.scans,
        start,
        inputs.folder,
        psm=inputs.options.psm,
        threads=inputs.options.threads,
        on_event=progress,
        stop=progress.stop,
    )
    progress.require_not_stopped()
    if not summary.lines:
        why = summary.failed[0].message if summary.failed else "No page has text."
        raise DataError(f"{inputs.scans[0].path}: there is no line to learn from. {why}")
    return set(summary.names.values()), tuple(page.message for page in summary.failed)


def _fingerprint(
    inputs: _Inputs, start: Model, book: Sequence[BookLine], true_lines: Corpus | None
) -> str:
    # With a text, aligned truth changes from round to round, and follows from the rest.
    fixed = (Status.TYPED,) if inputs.reference else (Status.TYPED, Status.ALIGNED)
    parts = (
        digest(traineddata_bytes(start)),
        [(line.name, line.truth if line.status in fixed else None) for line in book],
        true_lines.fingerprint() if true_lines else None,
        inputs.reference.text if inputs.reference else None,
        inputs.options.max_iterations,
        inputs.options.seed,
    )
    return digest(ascii(parts).encode())


def _resume(path: Path, start: Model, fingerprint: str) -> tuple[Model, Standing]:
    stored = load_standing(path)
    if stored is None:
        return start.as_float(), Standing(fingerprint)
    model, standing = stored
    if standing.fingerprint == fingerprint:
        if standing.verdict == Verdict.LEARNING:
            log.info("Resuming after round %d.", standing.rounds)
        else:
            log.info("Nothing has changed since the last run, so there is nothing new to learn.")
        return model, standing
    # From the start, since the last model has learnt lines that may be held back this time.
    log.info("Lines, texts or options have changed since the last run. Learning anew.")
    return start.as_float(), Standing(
        fingerprint, settings=standing.settings, written=standing.written
    )


def _round_done(figures: Adaptation, standing: Standing) -> RoundDone:
    return RoundDone(
        number=standing.rounds,
        true_lines=figures.typed_lines + figures.aligned_lines,
        held_back=figures.held_back,
        cer_before=figures.cer_before,
        cer_after=figures.cer_after,
    )
