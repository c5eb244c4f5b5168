"""`read`: from page scans to the finished book.

The first pass finds each page's lines and runs the network on them. The second decodes them with
the language model that the first has given, and writes the pages.
"""

import functools
import hashlib
import logging
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ocrtrain.arrays import Pixels
from ocrtrain.book.filling import FailedPage
from ocrtrain.book.folder import FolderLine, LineFolder, Status
from ocrtrain.book.locating import DEFAULT_PSM, LineLocator
from ocrtrain.book.page_outputs import LineInk, PageOutputs, load_outputs, save_outputs
from ocrtrain.book.segmenter import segmenter
from ocrtrain.book.start_models import StartModels
from ocrtrain.book.stored_page import StoredPage, page_json
from ocrtrain.book.wording import with_drop_capitals, with_text
from ocrtrain.errors import DataError, FileAccessError, OcrtrainError
from ocrtrain.jobs.book_files import BookFiles
from ocrtrain.jobs.read_options import ReadOptions
from ocrtrain.language.book_language import BookLanguage, CountedLine, OtherText
from ocrtrain.layout.cropping import line_image, straightened
from ocrtrain.layout.page import Author, Page, TextLine
from ocrtrain.publishing import WriterOptions
from ocrtrain.recognition.book_reader import AllOutputs, BookReader, counted, dictionary_of
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.legibility import doubt_in, is_initial, is_speck
from ocrtrain.recognition.words import InkProfile
from ocrtrain.runtime.files import PathLike, read_bytes
from ocrtrain.runtime.progress import Stage, StageReporter, Stopped
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef, list_pages
from ocrtrain.scans.parallel import side_by_side
from ocrtrain.tesseract.program import require_program
from ocrtrain.training.files import RunFiles
from ocrtrain.version import __version__

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FinishedBook:
    # For each format, its file or folder. It is empty if `stop` ended the run early.
    outputs: Mapping[str, Path]
    pages: int = 0
    lines: int = 0
    # Of those lines, how many have a person's text.
    typed_lines: int = 0
    failed: tuple[FailedPage, ...] = ()

    def counts(self) -> str:
        typed = f", {self.typed_lines:,} of them as a person wrote them" if self.typed_lines else ""
        return f"{self.pages:,} pages, {self.lines:,} lines{typed}"

    def summary(self) -> str:
        return f"{', '.join(map(str, self.outputs.values()))}: {self.counts()}."


def read(
    pages: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    on_event: Callable[[Stage], None] | None = None,
    stop: threading.Event | None = None,
    **flags: Any,
) -> FinishedBook:
    """Read `pages`, and write them as `output`.txt or in the other formats.

    `flags` are those of `ocrtrain read`. A page that fails keeps its place, and is listed in the
    result. After a stop or a kill, the same call goes on from the last page read.
    """
    options = ReadOptions.of(output=output, **flags)
    files = BookFiles(output, options.format)
    require_program()
    scans, start = list_pages(pages, options.page_range), StartModels.of(options.model)
    files.require_free([*(scan.path for scan in scans), *start.paths])
    folder = _line_folder(options.lines, start, files)
    progress = StageReporter(on_event, stop or threading.Event())
    try:
        with (
            RunFiles.at(files.base.with_name(f"{files.base.name}.read")).locked(),
            Workers(options.threads) as workers,
        ):
            return _Reader(options, start, folder, workers, progress).write(scans, files)
    except Stopped:
        return FinishedBook({})


def _line_folder(given: PathLike | None, start: StartModels, files: BookFiles) -> LineFolder:
    """By default the one that `adapt` left beside the model. Without one, it is an empty folder."""
    if given is not None and not Path(given).is_dir():
        raise FileAccessError(
            f"{given}: no such folder. Give --lines the folder that `adapt` or `draft` made."
        )
    beside = (path.with_suffix(".lines") for path in start.paths)
    if path := Path(given) if given is not None else next(filter(Path.is_dir, beside), None):
        log.info("Taking corrections, and the book's language, from %s.", path)
    return LineFolder(path or _work_folder(files) / "no lines")


def _work_folder(files: BookFiles) -> Path:
    return files.base.with_name(f".{files.base.name}.pages")


class _CutPage(NamedTuple):
    # Where its outputs are kept.
    file: Path
    # None if they are there already.
    page: StoredPage | None = None
    views: Sequence[Pixels] = ()
    ink: Sequence[LineInk] = ()


class _Reader:
    def __init__(
        self,
        options: ReadOptions,
        start: StartModels,
        folder: LineFolder,
        workers: Workers,
        progress: StageReporter,
    ) -> None:
        self._options, self._start, self._folder = options, start, folder
        self._workers, self._progress = workers, progress
        self._reader = BookReader(start.models, workers)
        self._known = {line.name: line for line in folder.lines()}
        run = hashlib.sha256(repr((__version__, options.psm)).encode())
        for path in start.paths:
            run.update(read_bytes(path))
        self._run_digest = run.digest()

    def write(self, scans: Sequence[PageRef], files: BookFiles) -> FinishedBook:
        found = list(self._first_pass(scans, _work_folder(files)))
        failed = tuple(each for each in found if isinstance(each, FailedPage))
        if len(failed) == len(found):
            raise DataError(f"No page could be read, so nothing is written. {failed[0].message}")
        decode = self._decoder([file for file in found if isinstance(file, Path)])
        counted_lines = lines = typed = 0
        pairs = zip(scans, found, strict=True)
        with files.writers(WriterOptions(self._start.name, self._options.reflow)) as writers:
            for scan, file in self._progress.counting(pairs, "Writing", len(scans), "pages"):
                page = None
                if isinstance(file, Path):
                    outputs = _loaded(file)
                    readings = map(
                        decode,
                        range(counted_lines, counted_lines + len(outputs.ink)),
                        outputs.outputs,
                    )
                    page = self._worded(outputs, list(readings))
                    counted_lines, lines = counted_lines + len(outputs.ink), lines + len(page.lines)
                    typed += sum(line.author == Author.PERSON for line in page.lines)
                for writer in writers:
                    writer.add(page, scan)
        shutil.rmtree(_work_folder(files), ignore_errors=True)
        return FinishedBook(files.paths, len(scans), lines, typed, failed)

    def _first_pass(self, scans: Sequence[PageRef], work: Path) -> Iterator[Path | FailedPage]:
        """For each page, the file with its outputs."""
        psm = self._options.psm or DEFAULT_PSM
        with segmenter(psm, self._start.models) as segment:
            cut = functools.partial(
                self._cut, LineLocator(self._folder, self._options.psm, segment), work
            )
            results = side_by_side(cut, scans, self._workers.count, self._progress.stop)
            for scan, result in self._progress.counting(results, "Reading", len(scans), "pages"):
                if isinstance(result, OcrtrainError):
                    log.warning("%s", result)
                    yield FailedPage(scan.source, str(result))
                    continue
                if result.page:
                    outputs = list(self._reader.outputs([view.copy for view in result.views]))
                    save_outputs(result.file, PageOutputs(result.page, list(result.ink), outputs))
                yield result.file
        self._progress.require_not_stopped()

    def _cut(self, locator: LineLocator, work: Path, ref: PageRef) -> _CutPage:
        """Several threads call this at once."""
        scan = locator.recognise(ref)
        key = (
            self._run_digest
            + scan.likeness.digest.encode()
            + (page_json(scan.stored) if scan.stored else ref.name.encode())
        )
        if load_outputs(file := work / hashlib.sha256(key).hexdigest()[:32]):
            return _CutPage(file)
        page, upright, _, _ = locator.locate(ref, scan)
        views = [
            straightened(line_image(upright, *place), *place) for place in page.places.values()
        ]
        ink = [LineInk(InkProfile.of(view.pixels), view.positions) for view in views]
        page = replace(page, page=replace(page.page, resolution=scan.scan.resolution))
        return _CutPage(file, page, [view.pixels for view in views], ink)

    def _decoder(self, files: Sequence[Path]) -> Callable[[int, AllOutputs], Reading]:
        """The lines of `files` are numbered from 0. The folder's other lines count too."""
        lines, others = [], dict(self._known)

        def counting() -> Iterator[Reading]:
            for outputs in map(_loaded, files):
                for name, own in zip(outputs.page.places, outputs.outputs, strict=True):
                    truth = (known := others.pop(name, None)) and known.truth
                    alone = self._reader.read_alone(own)
                    lines.append(CountedLine.certain(truth) if truth else counted(alone))
                    yield alone

        doubt = doubt_in(counting())
        lines += [
            CountedLine.certain(line.text)
            for line in others.values()
            if line.status != Status.ASIDE
        ]
        other = OtherText(self._folder.index.text(), dictionary_of(self._start.models))
        return self._reader.with_language(BookLanguage(lines, other), doubt)

    def _worded(self, outputs: PageOutputs, readings: Sequence[Reading]) -> Page:
        page = outputs.page.page
        worded = {
            line.name: _line_with_text(line, ink, reading, self._known.get(line.name))
            for line, ink, reading in zip(page.lines, outputs.ink, readings, strict=True)
        }
        regions = (
            replace(
                region,
                lines=tuple(
                    with_drop_capitals([w for line in region.lines if (w := worded[line.name])])
                ),
            )
            for region in page.regions
        )
        return replace(page, regions=tuple(region for region in regions if region.lines))


def _line_with_text(
    line: TextLine, ink: LineInk, reading: Reading, known: FolderLine | None
) -> TextLine | None:
    """None for a speck, an initial that cannot be read, or a line that a person has set aside."""
    if known and known.status == Status.ASIDE:
        return None
    if known and known.truth:
        author = Author.PERSON if known.status == Status.TYPED else Author.E_TEXT
        return with_text(line, ink, reading, known.truth, author)
    # Replace on the correction page changes drafts, which nobody has confirmed yet.
    if known and known.draft_is_kept and known.place:
        return with_text(line, ink, reading, known.draft, Author.ENGINE)
    if line.is_drop_capital and not is_initial(reading):
        return None
    return None if is_speck(reading) else with_text(line, ink, reading, reading.text, Author.ENGINE)


def _loaded(file: Path) -> PageOutputs:
    if outputs := load_outputs(file):
        return outputs
    raise FileAccessError(
        f"{file}: it was removed or damaged during the run. Run the command again."
    )
