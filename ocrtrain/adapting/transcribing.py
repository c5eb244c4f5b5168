"""`draft`: from page scans to line images with a first transcription, for a person to correct."""

import logging
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ocrtrain.adapting.alignment import Reference, align_folder, load_reference
from ocrtrain.adapting.drafting import DraftSummary, draft_pages
from ocrtrain.adapting.events import Stage
from ocrtrain.data.line import Line, LineRef
from ocrtrain.data.pairs import DRAFT_SUFFIX, TEXT_SUFFIX, is_junk
from ocrtrain.data.writing import encode, write_lines
from ocrtrain.errors import DataError, OcrtrainError, UsageError
from ocrtrain.images.loading import decode
from ocrtrain.network.model import Model
from ocrtrain.options import checked
from ocrtrain.pages.folder import LineFolder
from ocrtrain.pages.program import require_program
from ocrtrain.pages.scans import PageRef, list_pages
from ocrtrain.runtime.files import PathLike, read_bytes, same_file

PAGE_MODES = (3, 4, 5, 6)

_PACKED_SUFFIXES = (".records", ".lstmf")

log = logging.getLogger(__name__)


@checked
def draft(
    pages: PathLike | Iterable[PathLike],
    model: Model | PathLike,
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
    if psm not in PAGE_MODES:
        raise UsageError(f"--psm must be one of {PAGE_MODES}, not {psm!r}.")
    if text is not None and text_layer:
        raise UsageError("Give --text or --text_layer, not both.")
    require_program()
    output, scans = Path(output), list_pages(pages, page_range)
    reference = load_reference(text) if text is not None else None
    reference = text_layer_of(scans) if text_layer else reference

    def fill(folder: LineFolder) -> DraftSummary:
        summary = draft_pages(scans, model, folder, psm=psm, threads=threads, on_event=on_event)
        if not summary.lines:
            why = summary.failed[0].message if summary.failed else "No page has text."
            raise DataError(f"{output}: there is no line to write. {why}")
        return summary

    if output.suffix.lower() in _PACKED_SUFFIXES:
        if reference:
            raise UsageError(f"{output}: aligned lines need a folder as --output. Then `pack` it.")
        with tempfile.TemporaryDirectory() as name:
            summary = fill(folder := LineFolder(Path(name)))
            write_lines(map(encode, _drafts_as_lines(folder)), output)
            return summary
    require_line_folder(output, scans)
    summary = fill(folder := LineFolder(output))
    if reference is None:
        return summary
    alignment = align_folder(folder, reference, only_pages=set(summary.names.values()))
    for notice in alignment.notices():
        log.info("%s", notice)
    return replace(summary, aligned=len(alignment.labelled))


def text_layer_of(pages: Sequence[PageRef]) -> Reference:
    texts = {}
    for page in pages:
        try:
            texts[page.name] = page.text_layer()
        except OcrtrainError as error:
            log.warning("%s", error)
    if not any(text.strip() for text in texts.values()):
        raise DataError(
            f"{pages[0].path}: these pages have no text layer. Leave --text_layer out, or give "
            "the text with --text."
        )
    return Reference.of_pages(texts)


def require_line_folder(output: Path, pages: Sequence[PageRef]) -> None:
    if not output.exists():
        return
    if any(same_file(output, folder) for folder in {page.path.parent for page in pages}):
        raise DataError(f"{output}: it holds the pages themselves. Name a new folder.")
    if output.is_dir():
        names = [entry.name.lower() for entry in output.iterdir() if not is_junk(entry.name)]
        has_lines = any(name.endswith((DRAFT_SUFFIX, TEXT_SUFFIX)) for name in names)
        if not names or has_lines or (output / ".index").is_dir():
            return
    raise DataError(
        f"{output}: it exists and is not an empty folder, nor one of lines. Name a new folder."
    )


def _drafts_as_lines(folder: LineFolder) -> Iterable[LineRef]:
    for page in folder.index.pages():
        for number, (name, place) in enumerate(page.lines.items(), 1):
            pixels = decode(read_bytes(folder.path / f"{name}.png"), name)
            yield LineRef.of(Line(pixels, place.found.text, f"{page.source}#{number}"))
