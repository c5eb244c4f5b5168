"""`draft`: from page scans to line images with a first transcription, for a person to correct."""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ocrtrain.book.filling import FailedPage, require_line_folder
from ocrtrain.book.folder import LineFolder, Status
from ocrtrain.book.inputs import BookInputs
from ocrtrain.book.lines import load_lines
from ocrtrain.book.opening import BookOpener
from ocrtrain.book.reading import read_lines
from ocrtrain.book.segmenter import FoundPages
from ocrtrain.book.start_models import StartModels
from ocrtrain.data.line import Line, LineRef
from ocrtrain.data.writing import encode, write_lines
from ocrtrain.errors import UsageError
from ocrtrain.images.loading import decode
from ocrtrain.labelling.alignment import Reference, load_reference
from ocrtrain.labelling.e_text import SecondOpinion, align_book, store_labels, text_layer_of
from ocrtrain.language.book_language import OtherText
from ocrtrain.network.model import Model
from ocrtrain.options import checked
from ocrtrain.recognition.book_reader import BookReader, dictionary_of
from ocrtrain.runtime.files import PathLike, read_bytes
from ocrtrain.runtime.progress import Stage, StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import list_pages
from ocrtrain.tesseract.program import require_program

PAGE_MODES = (3, 4, 5, 6)
PACKED_SUFFIXES = (".records", ".lstmf")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DraftSummary:
    # The given pages that the folder holds, and their lines.
    pages: int
    lines: int
    # How many of those pages it had already.
    skipped: int
    failed: tuple[FailedPage, ...]
    # Lines whose truth was found in the e-text.
    aligned: int


@checked
def draft(
    pages: PathLike | Iterable[PathLike],
    model: Model | PathLike | None,
    output: PathLike,
    *,
    text: PathLike | None = None,
    text_layer: bool = False,
    psm: int = 3,
    page_range: str | None = None,
    threads: int | None = None,
    on_event: Callable[[Stage], None] | None = None,
) -> DraftSummary:
    """Cut pages into lines in the folder `output`, each with the reading of `model`.

    Lines that are surely found in `text`, or in the PDF's own `text_layer`, get it as their truth.
    A page that fails is listed in the result. It raises only if there is no line at all.
    """
    output = Path(output)
    is_packed = output.suffix.lower() in PACKED_SUFFIXES
    if psm not in PAGE_MODES:
        raise UsageError(f"--psm must be one of {PAGE_MODES}, not {psm!r}.")
    if text is not None and text_layer:
        raise UsageError("Give --text or --text_layer, not both.")
    if is_packed and text is None and not text_layer:
        raise UsageError(
            f"{output}: such a file holds only truth, and a draft is none. Give the book's text "
            "with --text, or name a folder as --output and correct its lines."
        )
    require_program()
    scans = list_pages(pages, page_range)
    reference = load_reference(text) if text is not None else None
    reference = text_layer_of(scans) if text_layer else reference
    given = [StartModels.of(model)] if model is not None else []
    with Workers(threads) as workers, tempfile.TemporaryDirectory() as scratch:
        folder = LineFolder(Path(scratch) if is_packed else output)
        require_line_folder(folder.path, scans)
        opener = BookOpener(folder, scans, psm, workers, StageReporter(on_event))
        summary = _draft(opener, given, reference)
        if is_packed:
            write_lines(map(encode, _aligned_lines(folder)), output)
    return summary


def _draft(
    opener: BookOpener, given: Sequence[StartModels], reference: Reference | None
) -> DraftSummary:
    folder, start = (
        opener.folder,
        opener.start_models(given, reference.letters_in_words if reference else None),
    )
    filling = opener.fill(start, FoundPages(opener.scans))
    record = folder.index.inputs() or BookInputs()
    folder.index.write_inputs(
        record := replace(record, start_models=record.start_models or start.for_record())
    )
    pages = [page.name for page in filling.pages]
    # The texts that the folder has already stay, whichever model wrote them.
    unread = {files.name for files in folder.scan() if not any(map(Path.exists, files[2:]))}
    aligned = 0
    if unread or reference:
        lines = load_lines(folder, pages, None, opener.workers)
        other = OtherText(reference.text if reference else "", dictionary_of(start.models))
        reader = BookReader(start.models, opener.workers)
        book = read_lines(lines, reader, other, opener.progress, "Reading lines")
        folder.write_drafts({name: new for name, new in book.drafts().items() if name in unread})
        if reference:
            alignment = align_book(
                book, reference, pages, SecondOpinion(opener.workers, opener.progress)
            )
            store_labels(folder, alignment)
            folder.index.write_inputs(
                replace(record, text=reference.source, text_pages=pages), reference.rows
            )
            aligned = len(alignment.labelled)
            for notice in alignment.notices():
                log.info("%s", notice)
    lines_found = sum(len(page.places) for page in filling.pages)
    return DraftSummary(len(filling.stored), lines_found, filling.skipped, filling.failed, aligned)


def _aligned_lines(folder: LineFolder) -> Iterator[LineRef]:
    sources = {page.name: page.source for page in folder.index.pages()}
    for line in folder.lines():
        if line.status == Status.ALIGNED:
            source = f"{sources[line.page]}#{int(line.name.rpartition('_')[2])}"
            yield LineRef.of(Line(decode(read_bytes(line.image), line.name), line.text, source))
