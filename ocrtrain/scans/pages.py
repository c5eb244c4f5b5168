"""The pages in images, multi-page TIFFs, PDFs and folders of them. Each is loaded on demand."""

import contextlib
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, NoReturn

from PIL import Image, ImageOps

from ocrtrain.arrays import Pixels
from ocrtrain.data.pairs import is_junk, split_name
from ocrtrain.errors import DataError, OcrtrainError, UsageError
from ocrtrain.images.loading import IMAGE_SUFFIXES, from_pillow, has_several_pages, opened_image
from ocrtrain.runtime.files import PathLike, read_start, reading
from ocrtrain.runtime.names import natural_order, safe_stem
from ocrtrain.scans import pdf
from ocrtrain.scans.limits import beyond_limits
from ocrtrain.scans.ranges import parse_page_range

PAGE_SUFFIXES = (*IMAGE_SUFFIXES, ".pdf")

# Tesseract disbelieves any other resolution, and estimates one from the size of the type.
_CREDIBLE_DPI = range(70, 2401)


class Scan(NamedTuple):
    pixels: Pixels
    # In dots per inch, if it is known.
    resolution: int | None = None


@dataclass(frozen=True)
class PageRef:
    # Safe as a file name, and unique in its list: "scan", or "book_p012" in a file of several.
    name: str
    # For people: "book.pdf, page 12".
    source: str
    path: Path
    load: Callable[[], Scan] = field(repr=False, compare=False)
    # The text that a PDF stores for the page. An image has none.
    text_layer: Callable[[], str] = field(default=str, repr=False, compare=False)
    # Its place among the pages of its file, from 0.
    number: int = 0


def list_pages(
    paths: PathLike | Iterable[PathLike], page_range: str | None = None
) -> list[PageRef]:
    """`page_range` counts from 1, through all the paths.

    A file that cannot be opened stands as one page, which raises the error when it is loaded.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = dict.fromkeys(file for path in named for file in _files(Path(path)))
    if not files:
        raise UsageError("No pages are given. Name images, PDFs, or folders of them.")
    pages: list[PageRef] = []
    errors: list[OcrtrainError] = []
    for file in files:
        try:
            pages += _pages_in(file)
        except OcrtrainError as error:
            errors.append(error)
            pages.append(PageRef(_stem(file), str(file), file, functools.partial(_raise, error)))
    if len(errors) == len(files):
        raise errors[0]
    pages = list(_uniquely_named(pages))
    if page_range is None:
        return pages
    return [pages[number] for number in parse_page_range(page_range, len(pages))]


def evenly_spread(pages: Sequence[PageRef], most: int) -> list[PageRef]:
    """Some pages from all over a book, which also passes over its covers."""
    count = min(most, len(pages))
    return [pages[(2 * number + 1) * len(pages) // (2 * count)] for number in range(count)]


def frame_of(image: Path, frame: int) -> PageRef:
    """One page of an image file, which is not opened yet."""
    source = f"{image}, page {frame + 1}" if frame else str(image)
    load = functools.partial(_load_frame, image, frame, source)
    return PageRef(_stem(image), source, image, load, number=frame)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        read_start(path)  # A slip in a name should stop the work before it starts.
        return [path]
    files = [
        file
        for file in path.iterdir()
        if file.suffix.lower() in PAGE_SUFFIXES and not is_junk(file.name) and not file.is_dir()
    ]
    if not files:
        raise DataError(f"{path}: it holds no images and no PDFs. Name the folder of the scans.")
    return sorted(files, key=lambda file: natural_order(file.name))


def _pages_in(file: Path) -> list[PageRef]:
    is_pdf = pdf.looks_like_pdf(file)
    count = pdf.count_pages(file) if is_pdf else _count_frames(file)
    load = _load_pdf_page if is_pdf else _load_frame
    pages = []
    for number in range(count):
        name, source = _stem(file), str(file)
        if count > 1:
            name += f"_p{number + 1:0{max(3, len(str(count)))}}"
            source += f", page {number + 1}"
        page = PageRef(
            name, source, file, functools.partial(load, file, number, source), number=number
        )
        if is_pdf:
            page = replace(page, text_layer=functools.partial(pdf.text_of, file, number, source))
        pages.append(page)
    return pages


def _raise(error: OcrtrainError) -> NoReturn:
    raise error


def _stem(file: Path) -> str:
    return safe_stem(split_name(file.name)[0], prefix="page_")


def _uniquely_named(pages: list[PageRef]) -> Iterator[PageRef]:
    """Adds -2, -3 and so on to names that recur. Letter case does not count, as on Windows."""
    plain = {page.name.casefold() for page in pages}
    copies: dict[str, Iterator[int]] = {}
    for page in pages:
        key = page.name.casefold()
        if key in copies:
            copy = next(number for number in copies[key] if f"{key}-{number}" not in plain)
            yield replace(page, name=f"{page.name}-{copy}")
        else:
            copies[key] = itertools.count(2)
            yield page


def _load_pdf_page(file: Path, number: int, source: str) -> Scan:
    pixels, dpi = pdf.render(file, number, source)
    return Scan(pixels, _credible(dpi))


def _count_frames(file: Path) -> int:
    with _opened(file, file) as image:
        if not has_several_pages(image):
            return 1
        count = 1
        try:
            while True:
                image.seek(count)
                count += 1
        except EOFError:
            return count
        except Exception:  # The file is cut short. That page reports it, and the others are kept.
            return count + 1


def _load_frame(file: Path, number: int, source: str) -> Scan:
    with _opened(file, source) as image:
        if number:
            image.seek(number)
        if excess := beyond_limits(*image.size):
            raise DataError(f"{source}: {excess}. Crop it or scale it down.")
        # Tesseract takes a JPEG's resolution from its JFIF header alone. Cameras make up the EXIF.
        stated = image.format != "JPEG" or image.info.get("jfif_unit")
        dpi = _credible(image.info.get("dpi", (0, 0))[1]) if stated else None
        ImageOps.exif_transpose(image, in_place=True)
        return Scan(from_pillow(image), dpi)


@contextlib.contextmanager
def _opened(file: Path, source: object) -> Iterator[Image.Image]:
    """From the file itself, so that one page of a huge TIFF costs only its own memory."""
    with reading(file) as stream, opened_image(stream, source) as image:
        yield image


def _credible(dpi: float | None) -> int | None:
    if dpi is None or not _CREDIBLE_DPI.start <= float(dpi) + 0.5 < _CREDIBLE_DPI.stop:
        return None
    return round(float(dpi))
