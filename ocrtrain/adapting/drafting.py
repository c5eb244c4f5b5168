"""Fills a line folder: `tesseract` finds and reads the lines of each page, and they are cut out."""

import functools
import hashlib
import io
import logging
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrtrain.adapting.events import Stage
from ocrtrain.arrays import Pixels
from ocrtrain.data.pairs import ASIDE_SUFFIX, DRAFT_SUFFIX, TEXT_SUFFIX, split_name
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import as_png, decode
from ocrtrain.network.model import Model
from ocrtrain.pages.crops import crop_box, cut
from ocrtrain.pages.folder import LineFolder
from ocrtrain.pages.index import IndexedPage, Place
from ocrtrain.pages.scans import PageRef
from ocrtrain.pages.tesseract import Tesseract, side_by_side
from ocrtrain.runtime.files import PathLike, read_bytes, write_bytes, writing_errors

STAGE = "Finding lines"

_PREVIEW_SIDE = 1400

log = logging.getLogger(__name__)


class FailedPage(NamedTuple):
    source: str
    # With the source, the cause and what to do.
    message: str


@dataclass(frozen=True)
class DraftSummary:
    # For each given page that the folder holds, by the page's name: its name in the folder.
    names: Mapping[str, str]
    # Of those pages, and how many of them were there already.
    lines: int
    skipped: int
    failed: tuple[FailedPage, ...]
    # Some pages were not reached.
    stopped: bool
    # Lines whose truth was found in an existing text.
    aligned: int = 0

    @property
    def pages(self) -> int:
        return len(self.names)


class _Drafted(NamedTuple):
    page: IndexedPage
    images: dict[str, bytes]
    preview: bytes


class _Present(NamedTuple):
    """A page whose lines are in the folder."""

    name: str
    lines: int
    digest: str

    @staticmethod
    def of(page: IndexedPage) -> "_Present":
        return _Present(page.name, len(page.lines), page.digest)


class _Contents:
    """Which pages a folder held when the drafting of `pages` began."""

    def __init__(self, folder: LineFolder, pages: Sequence[PageRef]) -> None:
        self._index = folder.index
        indexed = [_Present.of(page) for page in self._index.pages()]
        self._by_name = {page.name.casefold(): page for page in indexed}
        # A scan that was renamed is the same page. One that is given twice is two.
        given = {page.name.casefold() for page in pages}
        self._renamed = {page.digest: page for page in indexed if page.name.casefold() not in given}
        self._by_digest = {page.digest: page for page in indexed}
        self._images: dict[str, list[Path]] = defaultdict(list)
        for image in sorted(folder.path.glob("*.png")):
            if match := re.fullmatch(r"(.+)_\d{4}", split_name(image.name)[0]):
                self._images[match[1].casefold()].append(image)

    def place_for(self, name: str, digest: str, pixels: Pixels) -> _Present | str:
        """Where the page is already, or else a name that no other page has."""
        if namesake := self._by_name.get(name.casefold()):
            if namesake.digest == digest:
                return namesake
        elif not (images := self.images_of(name)) or self._index.preview(name).exists():
            return self._renamed.get(digest, name)
        elif _was_cut_from(pixels, images[0]):
            return _Present(name, len(images), digest)  # in a folder without an index
        return self._by_digest.get(digest, f"{name}-{digest[:8]}")

    def images_of(self, name: str) -> list[Path]:
        return self._images.get(name.casefold(), [])


def draft_pages(
    pages: Sequence[PageRef],
    model: Model | PathLike,
    folder: LineFolder,
    *,
    psm: int = 3,
    settings: Mapping[str, str] | None = None,
    threads: int | None = None,
    on_event: Callable[[Stage], None] | None = None,
    stop: threading.Event | None = None,
) -> DraftSummary:
    """Add the pages that the folder lacks. A page that fails is logged, and the others go on."""
    emit = on_event or (lambda _: None)
    contents = _Contents(folder, pages)
    present: dict[str, _Present] = {}
    failed: list[FailedPage] = []
    skipped = 0
    with Tesseract(model, psm, settings) as tesseract:
        emit(Stage(STAGE, 0, len(pages), "pages"))
        work = functools.partial(_draft_page, tesseract, contents)
        for page, result in side_by_side(work, pages, threads, stop):
            if isinstance(result, OcrtrainError):
                log.warning("%s", result)
                failed.append(FailedPage(page.source, str(result)))
            elif isinstance(result, _Present):
                present[page.name] = result
                skipped += 1
            else:
                _store(result, folder, contents.images_of(result.page.name))
                _tell(page, result.page)
                present[page.name] = _Present.of(result.page)
            emit(Stage(STAGE, len(present) + len(failed), len(pages), "pages"))
    return DraftSummary(
        names={name: page.name for name, page in present.items()},
        lines=sum(page.lines for page in present.values()),
        skipped=skipped,
        failed=tuple(failed),
        stopped=len(present) + len(failed) < len(pages),
    )


def _draft_page(tesseract: Tesseract, contents: _Contents, ref: PageRef) -> _Drafted | _Present:
    page = ref.load()
    digest = _digest(page.pixels)
    name = contents.place_for(ref.name, digest, page.pixels)
    if isinstance(name, _Present):
        return name
    size = page.pixels.shape[1], page.pixels.shape[0]
    # Rules and pictures come as lines with no text.
    found = [line for line in tesseract.read(page, ref.source) if line.text]
    places = {
        f"{name}_{number:04}": Place(line, crop_box(line, line.box, size))
        for number, line in enumerate(found, 1)
    }
    images = {
        line: as_png(cut(page.pixels, place.found, place.crop), ref.source)
        for line, place in places.items()
    }
    indexed = IndexedPage(name=name, source=ref.source, digest=digest, size=size, lines=places)
    return _Drafted(indexed, images, _preview(page.pixels))


def _store(drafted: _Drafted, folder: LineFolder, leftovers: Sequence[Path]) -> None:
    """The preview goes first: without the page's entry, it marks lines that a kill left behind."""
    write_bytes(folder.index.preview(drafted.page.name), drafted.preview, own=True)
    for image in leftovers:
        decided = any(image.with_suffix(end).exists() for end in (TEXT_SUFFIX, ASIDE_SUFFIX))
        if image.stem not in drafted.images and not decided:
            with writing_errors(image):
                image.with_suffix(DRAFT_SUFFIX).unlink(missing_ok=True)
                image.unlink(missing_ok=True)
    folder.add_page(drafted.page, drafted.images, drafted.preview)


def _tell(ref: PageRef, page: IndexedPage) -> None:
    if page.name != ref.name:
        log.warning(
            "%s: the folder has another page named %s, so this one is stored as %s.",
            ref.source,
            ref.name,
            page.name,
        )
    if not page.lines:
        log.warning("%s: 0 lines.", ref.source)


def _digest(pixels: Pixels) -> str:
    digest = hashlib.sha256(repr(pixels.shape).encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()[:32]


def _preview(pixels: Pixels) -> bytes:
    image, jpeg = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE), Image.Resampling.BOX)
    image.save(jpeg, "JPEG", quality=70)
    return jpeg.getvalue()


def _was_cut_from(page: Pixels, image: Path) -> bool:
    """Whether the row through the middle of a line's image occurs on the page."""
    line = decode(read_bytes(image), image)
    return line[len(line) // 2].tobytes() in page.tobytes()
