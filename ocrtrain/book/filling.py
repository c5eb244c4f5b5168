"""Puts the lines of scanned pages into a line folder, and leaves alone what it has already."""

import functools
import itertools
import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ocrtrain.book.folder import LineFolder
from ocrtrain.book.index import FOLDER_NAME
from ocrtrain.book.locating import LineLocator
from ocrtrain.book.page_identity import KnownPages, Likeness
from ocrtrain.book.stored_page import UNFINISHED, StoredPage
from ocrtrain.data.pairs import DRAFT_SUFFIX, TEXT_SUFFIX, is_junk
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.images.loading import as_png
from ocrtrain.layout.cropping import line_image
from ocrtrain.runtime.files import same_file, write_bytes
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.scans.pages import PageRef
from ocrtrain.scans.parallel import side_by_side

# Two sets of scans are one book if they have this many pages in common. A shared cover alone does
# not make them so.
_PAGES_IN_COMMON = 3

log = logging.getLogger(__name__)


class FailedPage(NamedTuple):
    source: str
    # With the source, the cause and what to do.
    message: str


@dataclass(frozen=True)
class Filling:
    # For each given page that the folder now holds, by that page's name.
    stored: Mapping[str, StoredPage]
    # How many of them it had already.
    skipped: int
    failed: tuple[FailedPage, ...]

    @property
    def pages(self) -> list[StoredPage]:
        """In the book's order. A page that was given twice comes once."""
        return list({page.name: page for page in self.stored.values()}.values())

    def require_lines(self, name: object) -> None:
        if not any(page.places for page in self.pages):
            why = self.failed[0].message if self.failed else "No page has text."
            raise DataError(f"{name}: no line was found. {why}")


class _Cut(NamedTuple):
    """A page's lines, ready to be written."""

    page: StoredPage
    likeness: Likeness
    # PNG files by line name.
    images: dict[str, bytes]
    # The names of earlier lines whose files are to be removed.
    outdated: list[str]


def require_line_folder(output: Path, pages: Sequence[PageRef]) -> None:
    if not output.exists():
        return
    if any(same_file(output, folder) for folder in {page.path.parent for page in pages}):
        raise DataError(f"{output}: it holds the pages themselves. Name a new folder.")
    if output.is_dir():
        names = [entry.name.lower() for entry in output.iterdir() if not is_junk(entry.name)]
        has_lines = any(name.endswith((DRAFT_SUFFIX, TEXT_SUFFIX)) for name in names)
        if not names or has_lines or (output / FOLDER_NAME).is_dir():
            return
    raise DataError(
        f"{output}: it exists and is not an empty folder, nor one of lines. Name a new folder."
    )


def holds_another_book(folder: LineFolder, pages: Sequence[PageRef]) -> bool:
    """`pages` are all those of the given files, whatever range is wanted of them."""
    stored = [page for page in folder.index.pages() if page.places]
    known, wanted = KnownPages(folder.index), min(len(stored), len(pages))
    wanted = min(_PAGES_IN_COMMON, math.ceil(wanted / 2))
    for ref in sorted(pages, key=lambda ref: not known.has_name(ref.name)):
        if not wanted:
            break
        try:
            same = known.find(Likeness.of(ref.load().pixels), ref.name)
        except OcrtrainError:
            continue  # It is reported when its lines are looked for.
        wanted -= bool(same and same.places)
    return wanted > 0


def fill_folder(
    locator: LineLocator, pages: Sequence[PageRef], threads: int | None, progress: StageReporter
) -> Filling:
    """A page that fails is logged, and the others go on."""
    stored: dict[str, StoredPage] = {}
    failed: list[FailedPage] = []
    earlier = {page.name: page for page in locator.folder.index.pages()}
    results = side_by_side(functools.partial(_cut, locator), pages, threads, progress.stop)
    for ref, result in progress.counting(results, "Finding lines", len(pages), "pages"):
        if isinstance(result, OcrtrainError):
            log.warning("%s", result)
            failed.append(FailedPage(ref.source, str(result)))
        else:
            stored[ref.name] = _store(locator, ref, result)
    progress.require_not_stopped()
    skipped = sum(earlier.get(page.name) is page for page in stored.values())
    return Filling(stored, skipped, tuple(failed))


def _cut(locator: LineLocator, ref: PageRef) -> _Cut:
    """It writes nothing, so several threads may call it at once."""
    page, upright, likeness, earlier = locator.locate(ref)
    folder = locator.folder
    unmoved = {name for name, place in earlier.items() if page.crops.get(name) == place.crop}
    images = {
        name: as_png(line_image(upright, *place), ref.source)
        for name, place in page.places.items()
        if name not in unmoved or not folder.files_of(name).image.exists()
    }
    # If all files of a line are gone, the line is cut afresh. The missing .gt.txt does not count as
    # a rejected label then.
    outdated = [name for name in earlier if name not in unmoved or not folder.has_files(name)]
    return _Cut(page, likeness, images, outdated)


def _store(locator: LineLocator, ref: PageRef, cut: _Cut) -> StoredPage:
    page, folder, index = cut.page, locator.folder, locator.folder.index
    old = index.page(page.name)
    if old is None and (twin := locator.known.find(cut.likeness, ref.name)):
        log.info("%s is the same page as %s, and counts once.", ref.source, twin.source)
        return twin
    if old is not page:
        if old:  # If this run is killed, the next one finds the lines again.
            index.write_page(replace(old, psm=UNFINISHED))
        write_bytes(index.preview(page.name), cut.likeness.jpeg(page.page.quarter_turns), own=True)
    if cut.outdated:
        folder.remove(itertools.filterfalse(folder.is_a_persons, cut.outdated))
    for name, png in cut.images.items():
        write_bytes(folder.files_of(name).image, png, own=True)
    if old is not page:
        index.write_page(page)
        page = index.page(page.name) or page
        locator.known.add(page)
        _tell(ref, page, is_new=old is None)
    return page


def _tell(ref: PageRef, page: StoredPage, *, is_new: bool) -> None:
    if is_new and page.name != ref.name:
        log.warning(
            "%s: the folder has another page named %s, so this one is stored as %s.",
            ref.source,
            ref.name,
            page.name,
        )
    if is_new and page.page.quarter_turns:
        log.info(
            "%s is turned by %d degrees to be upright.", ref.source, 90 * page.page.quarter_turns
        )
    if not page.places:
        log.warning("%s: 0 lines.", ref.source)
