"""The lines that there are to learn from: those of the line folder, and true ones given besides."""

import functools
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ocrtrain.adapting.alignment import AlignedLine
from ocrtrain.arrays import Pixels
from ocrtrain.data.audit import describe_rejections, require_lines
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.sources import Source
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import too_wide
from ocrtrain.pages.folder import FolderLine, LineFolder, Status
from ocrtrain.pages.index import Place
from ocrtrain.runtime.files import read_bytes
from ocrtrain.runtime.workers import Workers

log = logging.getLogger(__name__)


class BookLine(NamedTuple):
    name: str
    image: Callable[[], Pixels]
    status: Status
    truth: str | None
    # Where `tesseract` found it, and what it read there.
    place: Place | None = None
    # What the book's text says of a line that it gave no truth.
    doubtful: AlignedLine | None = None
    in_folder: bool = True


def read_true_lines(source: Source | None, workers: Workers) -> Corpus | None:
    if source is None:
        return None
    corpus = load_corpus(source, workers)
    require_lines(corpus)
    if corpus.rejected:
        log.warning("%d left out:%s", len(corpus.rejected), describe_rejections(corpus.rejected))
    return corpus


def read_book(folder: LineFolder, more: Corpus | None, workers: Workers) -> list[BookLine]:
    """Without the lines that a person has set aside, and those whose image is unusable."""
    cache = ImageCache()
    lines = [_of_folder(line, cache) for line in folder.lines() if line.status != Status.ASIDE]
    faults = list(workers.ahead(_fault, lines, depth=32))
    if rejected := [fault for fault in faults if fault]:
        log.warning("%d left out:%s", len(rejected), describe_rejections(rejected))
    usable = [line for line, fault in zip(lines, faults, strict=True) if not fault]
    return usable + (_of_corpus(more) if more else [])


def with_alignment(book: Sequence[BookLine], aligned: Mapping[str, AlignedLine]) -> list[BookLine]:
    def updated(line: BookLine) -> BookLine:
        found = aligned.get(line.name)
        if found is None or line.status == Status.TYPED:
            return line
        if found.sure and found.label:
            return line._replace(status=Status.ALIGNED, truth=found.label, doubtful=None)
        return line._replace(status=Status.DRAFT, truth=None, doubtful=found)

    return list(map(updated, book))


def _of_folder(line: FolderLine, cache: ImageCache) -> BookLine:
    stored = LineRef(functools.partial(read_bytes, line.image), "", str(line.image))
    image = functools.partial(cache.pixels, line.name, stored)
    return BookLine(line.name, image, line.status, line.truth, line.place)


def _of_corpus(corpus: Corpus) -> list[BookLine]:
    return [
        BookLine(
            name=f"{line.source} ({index + 1})",
            image=functools.partial(corpus.pixels, index),
            status=Status.TYPED,
            truth=line.text,
            in_folder=False,
        )
        for index, line in enumerate(corpus)
    ]


def _fault(line: BookLine) -> Rejection | None:
    try:
        height, width = line.image().shape[:2]
    except OcrtrainError as error:
        return Rejection(line.name, "unreadable image", str(error))
    problem = too_wide(width, height)
    return Rejection(line.name, "image too wide", problem) if problem else None
