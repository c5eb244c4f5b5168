"""All that comes before the rounds: the start model, the lines, and the record of both."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrtrain.adapting.options import AdaptOptions
from ocrtrain.adapting.state import digest
from ocrtrain.book.filling import Filling
from ocrtrain.book.folder import LineFolder
from ocrtrain.book.inputs import BookInputs
from ocrtrain.book.lines import BookLine, lines_of_corpus, load_lines
from ocrtrain.book.locating import DEFAULT_PSM
from ocrtrain.book.opening import BookOpener, take_up_edits
from ocrtrain.book.segmenter import FoundPages
from ocrtrain.book.start_models import StartModels
from ocrtrain.data.audit import describe_rejections, require_lines
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.errors import DataError
from ocrtrain.formats.models import traineddata_bytes
from ocrtrain.labelling.alignment import Reference
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef, evenly_spread
from ocrtrain.text.map_file import read_replacements
from ocrtrain.text.normalise import CharacterMap

# So many pages are enough to learn how `tesseract` cuts the book's lines into groups of words.
_FOUND_SHARE, _LEAST_FOUND_PAGES = 0.25, 8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AdaptInputs:
    options: AdaptOptions
    folder: LineFolder
    # The candidates for the start. If there are none, it is chosen among all models.
    given: Sequence[StartModels]
    # Empty if the folder is taken as it is.
    scans: Sequence[PageRef] = ()
    # None if no text is given this time.
    reference: Reference | None = None


@dataclass(frozen=True)
class PreparedBook:
    folder: LineFolder
    start: StartModels
    lines: Sequence[BookLine]
    reference: Reference | None
    character_map: CharacterMap | None
    # What the folder is to record of this run.
    record: BookInputs
    # The given pages that `tesseract` can read as they lie, by their names in the folder.
    upright_scans: Mapping[str, PageRef]
    found: FoundPages
    # A message for each page that could not be read.
    failed_pages: tuple[str, ...]
    # Of all that the result depends on.
    fingerprint: str


def prepare(inputs: AdaptInputs, workers: Workers, progress: StageReporter) -> PreparedBook:
    """A text or a --char_map that is not given again is taken from the folder's record."""
    options, folder, reference = inputs.options, inputs.folder, inputs.reference
    earlier = folder.index.inputs() or BookInputs()
    replacements = (
        dict(read_replacements(Path(options.char_map))) if options.char_map else earlier.char_map
    )
    character_map = CharacterMap(replacements) if replacements else None
    if replacements and not options.char_map:
        log.info("Taking the replacements of --char_map, as before.")
    more = _true_lines(options, character_map, workers)
    opener = BookOpener(folder, inputs.scans, options.psm, workers, progress)
    start = opener.start_models(inputs.given, reference.letters_in_words if reference else None)
    count = max(_LEAST_FOUND_PAGES, round(_FOUND_SHARE * len(inputs.scans)))
    found = FoundPages(evenly_spread(inputs.scans, count), memory={})
    filling = _filled(opener, start, found)
    pages = [page.name for page in filling.pages] if inputs.scans else None
    lines = load_lines(folder, pages, character_map, workers) + (
        lines_of_corpus(more) if more else []
    )
    if not lines:
        raise DataError(f"{folder.path}: it holds no usable line. Run `ocrtrain draft`.")
    text_pages = pages or []
    if reference is None and earlier.text:
        log.info("Taking the text of %s, as before.", earlier.text)
        reference, text_pages = Reference([folder.index.text()], earlier.text), earlier.text_pages
    record = BookInputs(
        start_models=start.for_record(),
        text=reference.source if reference else "",
        text_pages=text_pages if reference else [],
        char_map=replacements,
        options=options.described() if inputs.scans else earlier.options,
    )
    stored = ((filling.stored.get(scan.name), scan) for scan in inputs.scans)
    return PreparedBook(
        folder=folder,
        start=start,
        lines=lines,
        reference=reference,
        character_map=character_map,
        record=record,
        upright_scans={
            own.name: scan for own, scan in stored if own and not own.page.quarter_turns
        },
        found=found,
        failed_pages=tuple(page.message for page in filling.failed),
        fingerprint=_fingerprint(options, start, lines, more, reference, record),
    )


def _filled(opener: BookOpener, start: StartModels, found: FoundPages) -> Filling:
    if opener.scans:
        return opener.fill(start, found)
    take_up_edits(opener.folder)
    return Filling(stored={}, skipped=0, failed=())


def _true_lines(
    options: AdaptOptions, character_map: CharacterMap | None, workers: Workers
) -> Corpus | None:
    if options.train_listfile is None:
        return None
    corpus = load_corpus(
        options.train_listfile,
        workers,
        character_map,
        accept_engine_output=options.accept_engine_output,
    )
    require_lines(corpus)
    if corpus.rejected:
        log.warning("%d left out:%s", len(corpus.rejected), describe_rejections(corpus.rejected))
    return corpus


def _fingerprint(
    options: AdaptOptions,
    start: StartModels,
    lines: Sequence[BookLine],
    more: Corpus | None,
    reference: Reference | None,
    record: BookInputs,
) -> str:
    """Checkpoints store it, so a part that is added later may count only where it is in use."""
    first, *others = (digest(traineddata_bytes(model)) for model in start.models)
    in_order = sorted(
        lines, key=lambda line: (not line.in_folder, line.name if line.in_folder else "")
    )
    # With a text, aligned truth changes from round to round, and follows from the rest.
    truths = [
        (line.name, line.truth if line.is_typed or not reference else None) for line in in_order
    ]
    parts: list[object] = [
        first,
        truths,
        more and more.fingerprint(),
        reference and reference.text,
        options.max_iterations,
        options.seed,
    ]
    rejected = [line.name for line in in_order if line.rejected]
    parts += filter(
        None, (others, record.char_map, rejected, options.psm != DEFAULT_PSM and options.psm)
    )
    return digest(ascii(tuple(parts)).encode())
