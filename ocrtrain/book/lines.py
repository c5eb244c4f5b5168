"""A book's lines in memory, for reading and learning."""

import functools
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.book.folder import FolderLine, LineFolder, Status
from ocrtrain.book.stored_page import Place
from ocrtrain.data.audit import describe_rejections
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, line_fault
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import facts_of, too_wide
from ocrtrain.layout.cropping import Straightened, straightened
from ocrtrain.runtime.files import read_bytes, read_text
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.normalise import CharacterMap

log = logging.getLogger(__name__)


class BookLine(NamedTuple):
    name: str
    # Loads the line's image as the folder stores it.
    image: Callable[[], Pixels]
    # A person's text, or a label that an earlier run aligned.
    truth: str | None = None
    is_typed: bool = False
    # The name of its page, and its place there. They are empty and None if the index does not know
    # the line.
    page: str = ""
    place: Place | None = None
    # An aligned label that a person has deleted.
    rejected: str = ""
    # False for a line with known text that the user gave from outside the folder.
    in_folder: bool = True

    def straightened(self) -> Straightened:
        """What a network reads best. A line whose place is not known stays as it is."""
        image = self.image()
        if self.place is None:
            return Straightened(image, np.arange(image.shape[1] + 1.0))
        return straightened(image, *self.place)

    def view(self) -> Pixels:
        return self.straightened().pixels


def load_lines(
    folder: LineFolder,
    pages: Sequence[str] | None,
    character_map: CharacterMap | None,
    workers: Workers,
) -> list[BookLine]:
    """In reading order: the lines of `pages`, or of all, and every line that a person has typed.

    Lines that are set aside are left out. So are unusable ones, which are named.
    """
    order = {name: number for number, name in enumerate(pages or ())}
    places = {name: at for page in folder.index.pages() for at, name in enumerate(page.places)}
    wanted = [
        line
        for line in folder.lines()
        if line.status != Status.ASIDE
        and (pages is None or line.page in order or not line.page or _is_typed(line))
    ]
    wanted.sort(
        key=lambda line: (order.get(line.page, len(order)), line.page, places.get(line.name, 0))
    )
    load = functools.partial(_loaded, folder, ImageCache(), character_map)
    results = list(workers.ahead(load, wanted, depth=32))
    if rejected := [result for result in results if isinstance(result, Rejection)]:
        log.warning("%d left out:%s", len(rejected), describe_rejections(rejected))
    return [result for result in results if isinstance(result, BookLine)]


def lines_of_corpus(corpus: Corpus) -> list[BookLine]:
    return [
        BookLine(
            name=f"{line.source} ({index + 1})",
            image=functools.partial(corpus.pixels, index),
            truth=line.text,
            is_typed=True,
            in_folder=False,
        )
        for index, line in enumerate(corpus)
    ]


def _is_typed(line: FolderLine) -> bool:
    """Whether a person has given it a text. An empty .gt.txt is unfilled, or a rejected label."""
    return line.status == Status.TYPED and bool(line.truth)


def _loaded(
    folder: LineFolder, cache: ImageCache, character_map: CharacterMap | None, line: FolderLine
) -> BookLine | Rejection:
    stored = LineRef(functools.partial(read_bytes, line.image), "", str(line.image))
    image = functools.partial(cache.pixels, line.name, stored.pixels)
    try:
        pixels = image()
    except OcrtrainError as error:
        return Rejection(line.name, "unreadable image", str(error))
    if problem := too_wide(pixels.shape[1], len(pixels)):
        return Rejection(line.name, "image too wide", problem)
    truth = line.truth or None
    if truth and _is_typed(line):
        file = folder.files_of(line.name).truth
        if fault := line_fault(
            read_text(file) if file.exists() else truth, truth, facts_of(pixels)
        ):
            return Rejection(line.name, *fault)
    if truth and character_map:
        truth = character_map.apply(truth, Counter())
    return BookLine(line.name, image, truth, _is_typed(line), line.page, line.place, line.rejected)
