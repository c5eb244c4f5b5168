"""`adapt` from end to end: choose a start, find the lines, learn in rounds, and write the model."""

import contextlib
import functools
import logging
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ocrtrain.adapting.events import RoundDone
from ocrtrain.adapting.finishing import book_words, finished
from ocrtrain.adapting.options import AdaptOptions
from ocrtrain.adapting.outcome import Adaptation, with_figures
from ocrtrain.adapting.page_trial import PageTrial
from ocrtrain.adapting.preparing import AdaptInputs, PreparedBook, prepare
from ocrtrain.adapting.report import compared_lines, write_report
from ocrtrain.adapting.rounds import Rounds
from ocrtrain.adapting.state import AdaptState, Verdict, load_state, save_state
from ocrtrain.book.filling import holds_another_book, require_line_folder
from ocrtrain.book.folder import LineFolder
from ocrtrain.book.reading import ReadBook
from ocrtrain.book.start_models import StartModels
from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import traineddata_bytes
from ocrtrain.jobs.book_files import BookFiles
from ocrtrain.jobs.read import read
from ocrtrain.labelling.alignment import Convention, load_reference
from ocrtrain.labelling.e_text import text_layer_of
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, read_bytes, write_bytes
from ocrtrain.runtime.progress import Stage, StageReporter, Stopped
from ocrtrain.runtime.workers import Workers, meanwhile
from ocrtrain.scans.pages import list_pages
from ocrtrain.tesseract.program import require_program
from ocrtrain.training.files import RunFiles

Listener = Callable[[Stage | RoundDone], None]

log = logging.getLogger(__name__)


def adapt(
    pages: PathLike | Iterable[PathLike],
    model: PathLike | Iterable[PathLike] | None = None,
    model_output: PathLike | None = None,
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
    files = RunFiles.at(options.model_output)
    pages = pages if isinstance(pages, str | os.PathLike) else list(pages)
    scans, folder = list_pages(pages, options.page_range), LineFolder(files.named(".lines"))
    require_line_folder(folder.path, scans)
    BookFiles(files.base, options.format, "--model_output").require_free(
        [*(scan.path for scan in scans), *options.input_files()]
    )
    reference = load_reference(options.text) if options.text is not None else None
    reference = text_layer_of(scans) if options.text_layer else reference
    inputs = AdaptInputs(
        options, folder, list(map(StartModels.of, options.model)), scans, reference
    )
    if holds_another_book(folder, list_pages(pages)):
        raise DataError(
            f"{folder.path}: it holds the lines of another book, such as "
            f"{folder.index.pages()[0].source}. Name another --model_output. To add pages to that "
            "book, give them together with its earlier ones."
        )
    progress = StageReporter(on_event, stop or threading.Event())
    result = _run(inputs, progress)
    if not (result.finished and options.format):
        return result
    shared = {
        name: getattr(options, name) for name in ("format", "reflow", "page_range", "threads")
    }
    book = read(
        pages,
        files.base,
        model=result.traineddata,
        lines=folder.path,
        on_event=on_event,
        stop=progress.stop,
        **shared,
    )
    return replace(result, finished=bool(book.outputs), outputs=book.outputs)


def adapt_folder(
    folder: Path,
    start: Sequence[Path],
    model_output: PathLike,
    *,
    on_event: Listener | None = None,
    stop: threading.Event | None = None,
    **flags: Any,
) -> Adaptation:
    """The same for lines that are cut already. It needs no `tesseract`.

    `start` has more than one model for a book in several scripts.
    """
    options = AdaptOptions.of(model_output=model_output, **flags)
    inputs = AdaptInputs(options, LineFolder(folder), [StartModels.at(start)])
    return _run(inputs, StageReporter(on_event, stop or threading.Event()))


def _run(inputs: AdaptInputs, progress: StageReporter) -> Adaptation:
    options = inputs.options
    models = [path for start in inputs.given for path in start.paths]
    files = RunFiles.at(options.model_output).sparing([*models, *options.input_files()])
    result = Adaptation(
        traineddata=files.traineddata,
        folder=inputs.folder.path,
        report=files.report,
        finished=False,
    )
    state_file = files.named(".adapt_checkpoint")
    with files.locked(), Workers(options.threads) as workers, contextlib.suppress(Stopped):
        earlier = load_state(state_file)
        rounds = Rounds(options, prepare(inputs, workers, progress), workers, progress)
        model, state = _resume(earlier, rounds.book)
        while state.verdict == Verdict.LEARNING:
            rounds_before = state.rounds
            model, state = rounds.next_round(model, state)
            save_state(state_file, model, state)
            if state.rounds > rounds_before and not state.learnt_held_back:
                progress(_round_done(state))
        return _finish(rounds, model, state, state_file, result)
    return result


def _resume(
    earlier: tuple[Model, AdaptState] | None, book: PreparedBook
) -> tuple[Model, AdaptState]:
    state = AdaptState(book.fingerprint, start=book.start.for_record())
    if earlier and earlier[1].fingerprint == book.fingerprint:
        if earlier[1].verdict == Verdict.LEARNING:
            log.info("Resuming after round %d.", earlier[1].rounds)
        else:
            log.info("Nothing has changed since the last run, so there is nothing new to learn.")
        return earlier
    if earlier:
        # From the start, since the last model has learnt lines that may be held back this time.
        log.info("Lines, texts or options have changed since the last run. Learning anew.")
        state = replace(state, settings=earlier[1].settings, written=earlier[1].written)
    return book.start.models[0].as_float(), state


def _round_done(state: AdaptState) -> RoundDone:
    held_back, before, after = state.error_rates()
    return RoundDone(state.rounds, state.true_labels, held_back, before, after)


def _finish(
    rounds: Rounds, model: Model, state: AdaptState, state_file: Path, result: Adaptation
) -> Adaptation:
    """Reads every line with the model that is handed out, and writes all the results."""
    book, has_learnt = rounds.book, state.verdict == Verdict.LEARNT
    last, alignment = rounds.read(
        [model] if has_learnt else book.start.models, book.lines, "Reading all lines", state
    )
    with meanwhile(functools.partial(rounds.store, alignment, last)):
        state = _with_page_trial(rounds, model if has_learnt else book.start.models[0], state, last)
    alignment = alignment and replace(
        alignment, conventions=tuple(Convention(*c) for c in state.conventions)
    )
    result = with_figures(replace(result, finished=True), book, state, alignment)
    if result.improved:
        data = traineddata_bytes(
            finished(
                model,
                book_words(last, alignment, book.reference),
                state.settings or {},
                book.character_map,
            )
        )
    elif book.start.paths and identify(book.start.paths[0]) == FileKind.TRAINEDDATA:
        data = read_bytes(book.start.paths[0])
    else:
        data = traineddata_bytes(book.start.models[0])
    # A model that is handed back does not replace a better one of an earlier run without a copy.
    own = has_learnt and state.has_written(result.traineddata)
    save_state(state_file, model, state.about_to_write(data))
    write_bytes(result.traineddata, data, own=own)
    notices = alignment.notices() if alignment else []
    for notice in notices:
        log.info("%s", notice)
    samples = compared_lines(rounds, model, state) if has_learnt else []
    write_report(result, samples, notices, rounds.options.described())
    return result


def _with_page_trial(rounds: Rounds, model: Model, state: AdaptState, last: ReadBook) -> AdaptState:
    scans = rounds.book.upright_scans
    if not scans or state.page_difference is not None or state.verdict == Verdict.TOO_POOR:
        return state
    trial = PageTrial(
        scans=scans,
        found=rounds.book.found,
        book=last,
        model=model,
        psm=rounds.options.psm,
        workers=rounds.workers,
        progress=rounds.progress,
    )
    if state.verdict == Verdict.WORSE:
        return replace(state, page_difference=trial.with_given({}).difference)
    # The settings suit the scans and not the model, so an earlier run's choice stands.
    settings, difference, _ = (
        trial.with_best_settings() if state.settings is None else trial.with_given(state.settings)
    )
    return replace(state, settings=settings, page_difference=difference)
