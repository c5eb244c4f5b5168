"""Pages of a PDF as pixels, through PDFium.

Every page is drawn, so that masks, layers and turns come out as a viewer shows them. A scan is
drawn at its own resolution and on the pixel grid, which gives back its very pixels.
"""

import contextlib
import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.errors import DataError, FormatError
from ocrtrain.images.loading import looks_like_image
from ocrtrain.runtime.files import read_start, reading
from ocrtrain.scans.limits import beyond_limits

MAX_PAGES = 100_000
# For pages that are no scans.
DEFAULT_DPI = 300

_POINTS_PER_INCH = 72
# Converters assume 72, 96 or 100 for an image that states none. Tesseract's estimate is better.
_LEAST_TRUE_DPI = 101
# Under type or drawings, a picture with fewer pixels along the page is only a background.
_LEAST_SCAN_SIDE = 1200
# PDFium rounds a picture's edges outwards, so they are put this much of a pixel inside the grid.
_INSET = 0.02

# PDFium must never be entered by two threads at once, even for two documents.
_PDFIUM = threading.Lock()


class _Picture(NamedTuple):
    """An image on a page. Matrices are 3 x 3, and multiply a row (x, y, 1) from the right."""

    image: Any
    # From the unit square to the page, and from the form that holds the image to the page.
    to_page: Floats
    form_to_page: Floats

    @property
    def area(self) -> float:
        return abs(float(np.linalg.det(self.to_page)))

    @property
    def density(self) -> Floats:
        """Pixels for each point, along the page's x and y."""
        own: Floats = np.array(self.image.get_px_size()) / np.hypot(*self.to_page[:2, :2].T)
        on_its_side = abs(self.to_page[0, 1]) > abs(self.to_page[0, 0])
        return own[::-1] if on_its_side else own


def looks_like_pdf(path: Path) -> bool:
    start = read_start(path, 1024)
    return not looks_like_image(start) and (b"%PDF-" in start or path.suffix.lower() == ".pdf")


def count_pages(path: Path) -> int:
    with _document(path) as document:
        count = len(document)
    if count > MAX_PAGES:
        raise DataError(f"{path}: {count:,} pages are over the limit of {MAX_PAGES:,}. Split it.")
    return count


def text_of(path: Path, number: int, source: str) -> str:
    with opened_page(path, number, source) as page:
        text: str = page.get_textpage().get_text_range(errors="replace")
    # PDFium joins a word that is hyphenated across lines, and marks the place.
    return "\n".join(text.replace("\ufffe", "-\n").replace("\x02", "-\n").splitlines())


def render(path: Path, number: int, source: str) -> tuple[Pixels, float | None]:
    """The page, and its dots per inch unless they look made up."""
    with opened_page(path, number, source) as page:
        left, bottom, right, top = page.get_bbox()
        points = np.array([right - left, top - bottom])
        if not points.min() > 0:
            raise pdfium.PdfiumError("it has no area")
        pictures = pictures_on(page)
        for picture in pictures:
            _require_within_limit(np.array(picture.image.get_px_size()), source)
        density = _scan_density(page, pictures, points)
        if density is None:
            density = np.full(2, DEFAULT_DPI / _POINTS_PER_INCH)
        size = np.maximum(np.round(points * density), 1)
        _require_within_limit(size, source)
        for picture in pictures:
            _snap_to_grid(picture, np.array([left, bottom]), density, size / points)
        width, height = size[::-1] if page.get_rotation() % 180 else size
        pixels = draw(page, int(width), int(height))
        if pictures and pixels.min() == pixels.max():
            _require_decodable(max(pictures, key=lambda picture: picture.area))
    dpi = float(density[1]) * _POINTS_PER_INCH
    return pixels, dpi if dpi >= _LEAST_TRUE_DPI else None


@contextlib.contextmanager
def _document(path: Path) -> Iterator[Any]:
    """Opened anew for each page, since an open document keeps every stream that it has read."""
    with reading(path) as file, _PDFIUM:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise FormatError(
                    f"{path}: this PDF is encrypted, and needs a password. Save a copy without "
                    "one, as with `qpdf --decrypt --password=...`."
                ) from error
            raise FormatError(
                f"{path}: this PDF is damaged, cut short or has no pages. Get a new copy of it."
            ) from error
        with contextlib.closing(document):
            yield document


@contextlib.contextmanager
def opened_page(path: Path, number: int, source: str) -> Iterator[Any]:
    with _document(path) as document:
        try:
            yield document[number]
        except pdfium.PdfiumError as error:
            raise FormatError(
                f"{source}: this page is damaged ({str(error).rstrip('.')}). Download or save the "
                "PDF again, or leave the page out with --page_range."
            ) from error


def _require_within_limit(size: Floats, source: str) -> None:
    if excess := beyond_limits(*map(float, size)):
        raise DataError(
            f"{source}: {excess}. Save the page as a smaller image, or leave it out with "
            "--page_range."
        )


def _require_decodable(picture: _Picture) -> None:
    """PDFium silently draws nothing for an image that it cannot decode, but fails to return it."""
    if not (bitmap := raw.FPDFImageObj_GetBitmap(picture.image)):
        raise pdfium.PdfiumError("its image cannot be decoded")
    raw.FPDFBitmap_Destroy(bitmap)


def pictures_on(page: Any) -> list[_Picture]:
    pictures = []
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        form, form_to_page = image.container, np.eye(3)
        while form is not None:
            form, form_to_page = form.container, form_to_page @ _matrix_of(form)
        picture = _Picture(image, _matrix_of(image) @ form_to_page, form_to_page)
        if 0 < picture.area < math.inf and min(image.get_px_size()):
            pictures.append(picture)
    return pictures


def _matrix_of(page_object: Any) -> Floats:
    return np.column_stack([np.reshape(page_object.get_matrix().get(), (3, 2)), [0, 0, 1]])


def _scan_density(page: Any, pictures: list[_Picture], points: Floats) -> Floats | None:
    """Pixels for each point along x and y, or None if the page is no scan."""
    covered = sum(picture.area for picture in pictures) / points.prod()
    if covered < 0.1:
        return None
    # The finest of the large pictures: layered scans keep their text finer than their paper.
    largest = max(picture.area for picture in pictures)
    density = max((each.density for each in pictures if each.area > largest / 10), key=np.prod)
    side = (points * density).max()
    if (covered < 0.5 or side < _LEAST_SCAN_SIDE) and _has_type_or_drawings(page):
        return None
    if density.max() > 1.2 * density.min():  # as in a fax
        density = np.full(2, density.max())
    if covered > 1.8 and side < 2 * _LEAST_SCAN_SIDE:
        # Coarse layers, whose text is in a finer mask. PDFium does not tell a mask's size.
        return density * max(1, round(DEFAULT_DPI / _POINTS_PER_INCH / density.max()))
    return density


def _has_type_or_drawings(page: Any) -> bool:
    return any(
        each.type == raw.FPDF_PAGEOBJ_PATH
        or raw.FPDFTextObj_GetTextRenderMode(each) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH])
    )


def _snap_to_grid(picture: _Picture, origin: Floats, density: Floats, grid: Floats) -> None:
    """Move the picture by under a pixel, in memory, so that drawing it blurs nothing.

    `grid` is `density` as it comes out once the page has a whole number of pixels.
    """
    axes = picture.to_page[:2, :2]
    if np.count_nonzero(np.abs(axes * density) > 0.01) != 2:  # It is set at a slant.
        return
    extent = np.abs(axes).sum(axis=0)
    corner = picture.to_page[2, :2] + np.minimum(axes, 0).sum(axis=0)
    new_extent = (np.maximum(np.round(extent * density), 1) - 2 * _INSET) / grid
    new_corner = origin + (np.round((corner - origin) * density) + _INSET) / grid
    move = np.diag([*(new_extent / extent), 1])
    move[2, :2] = new_corner - corner * new_extent / extent
    moved = picture.to_page @ move @ np.linalg.inv(picture.form_to_page)
    picture.image.set_matrix(pdfium.PdfMatrix(*moved[:, :2].ravel()))


def draw(page: Any, width: int, height: int) -> Pixels:
    """Without annotations, which are a reader's marks and no part of the print."""
    bitmap = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)
    with contextlib.closing(bitmap):
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0)
        blue, green, red = np.moveaxis(bitmap.to_numpy(), -1, 0)
        is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
        return np.array(red) if is_grey else np.stack([red, green, blue], axis=-1)
