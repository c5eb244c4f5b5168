"""Collects the pages and their layers, and saves the PDF once all are known."""

import logging
import shutil
import zlib
from pathlib import Path
from typing import NamedTuple

import pikepdf
from pikepdf import Pdf

from ocrtrain.errors import DataError, FormatError, OcrtrainError
from ocrtrain.layout.page import Page, TextLine
from ocrtrain.publishing.lines import tidied, with_drop_capitals_joined
from ocrtrain.publishing.pdf.assembly import SourcePage, assembled
from ocrtrain.publishing.pdf.bookmarks import Destinations
from ocrtrain.publishing.pdf.font import InvisibleFont
from ocrtrain.publishing.pdf.image_pages import blank_page, image_page, page_of_pixels
from ocrtrain.publishing.pdf.objects import DAMAGE_ERRORS
from ocrtrain.publishing.pdf.page_sizes import PageSizes
from ocrtrain.publishing.pdf.real_text import lines_needing_a_layer
from ocrtrain.publishing.pdf.sheets import ImageSheet, PackedLayer, PdfSheet
from ocrtrain.publishing.pdf.text_layer import text_layer
from ocrtrain.publishing.writer import BookWriter
from ocrtrain.scans import pdf
from ocrtrain.scans.pages import PageRef
from ocrtrain.scans.pdf_survey import survey_page
from ocrtrain.version import __version__

# The first that has JPEG 2000.
_VERSION_FOR_IMAGES = "1.5"

log = logging.getLogger(__name__)


class _InputPdf(NamedTuple):
    """One of the user's PDFs."""

    # Where qpdf can open it.
    file: Path
    page_count: int
    version: str


class SearchablePdfWriter(BookWriter):
    def _begin(self) -> None:
        self._font = InvisibleFont()
        self._sizes = PageSizes()
        # None for a file whose pages cannot be copied: an image, or a damaged PDF.
        self._inputs: dict[Path, _InputPdf | None] = {}
        # For each page, where it is stored and what is to be done to it.
        self._pages: list[SourcePage] = []
        self._sheets: list[PdfSheet | ImageSheet | None] = []
        self._blank_places: set[int] = set()
        # Images wait here, each as a PDF. The name is fixed, so a later run clears a killed one's.
        self._spool = self._path.with_name(f".{self._path.name}.waiting-pages")
        self._spool.mkdir(exist_ok=True)
        self._open_files.callback(shutil.rmtree, self._spool, ignore_errors=True)

    def _add(self, page: Page | None, scan: PageRef) -> None:
        page = page and with_drop_capitals_joined(tidied(page))
        if scan.path not in self._inputs:
            self._inputs[scan.path] = self._input_pdf(scan.path)
        if source := self._inputs[scan.path]:
            self._sheets.append(self._pdf_sheet(page, scan) if page else None)
            self._pages.append(SourcePage(source.file, scan.number))
            return
        spooled = self._spool / f"{len(self._pages)}.pdf"
        try:
            self._sheets.append(self._image_sheet(page, scan, spooled))
        except OcrtrainError as error:
            log.warning("%s Its page in the PDF is blank.", error)
            spooled.write_bytes(blank_page())
            self._blank_places.add(len(self._pages))
            self._sheets.append(None)
        self._pages.append(SourcePage(spooled, 0))

    def _input_pdf(self, path: Path) -> _InputPdf | None:
        try:
            page_count = pdf.count_pages(path) if pdf.looks_like_pdf(path) else 0
        except OcrtrainError:  # Its page reports the error when it is loaded.
            return None
        if not page_count:
            return None
        file = path
        if not str(path.absolute()).isprintable():  # qpdf takes only names that are valid Unicode.
            file = shutil.copyfile(path, self._spool / f"input{len(self._inputs)}.pdf")
        try:
            with Pdf.open(file) as document:
                # qpdf and PDFium may mend a damaged file in different ways.
                if len(document.pages) == page_count:
                    return _InputPdf(file, page_count, document.pdf_version)
        except DAMAGE_ERRORS:
            pass
        log.warning("%s is damaged, so its pages go into the new PDF as images.", path)
        return None

    def _pdf_sheet(self, page: Page, scan: PageRef) -> PdfSheet | None:
        """None for a page that is left as it is."""
        survey = survey_page(scan)
        layer = self._layer(page, lines_needing_a_layer(page, survey))
        rotation = (survey.rotation - 90 * page.quarter_turns) % 360
        return layer and PdfSheet(scan.source, layer, survey.box, survey.hidden_text, rotation)

    def _image_sheet(self, page: Page | None, scan: PageRef, spooled: Path) -> ImageSheet:
        if pdf.looks_like_pdf(scan.path):
            image = page_of_pixels(scan.load().pixels)
        else:
            if page is None:
                scan.load()  # Data is copied unseen, so it must be known to be sound.
            image = image_page(scan)
        spooled.write_bytes(image.pdf)
        if page is None:
            return ImageSheet(None, image.orientation, image.size, image.resolution, 0)
        known = (page.resolution, page.resolution) if page.resolution else None
        resolution = image.resolution or known
        self._sizes.observe(page, resolution)
        layer = self._layer(page, page.lines)
        return ImageSheet(layer, image.orientation, image.size, resolution, page.quarter_turns)

    def _layer(self, page: Page, lines: list[TextLine]) -> PackedLayer | None:
        operators = text_layer(lines, self._font)
        return PackedLayer(zlib.compress(operators), page.size) if operators else None

    def _finish(self) -> None:
        if not self._pages:
            raise DataError(f"{self._path}: a PDF must have a page. Give at least one.")
        inputs = [each for each in self._inputs.values() if each]
        try:
            if inputs and self._is_all_of(inputs[0]):
                with Pdf.open(inputs[0].file) as document:
                    self._complete_and_save(document, document.pdf_version)
                return
            with assembled(self._pages, inputs[0].file if inputs else None) as document:
                self._carry_bookmarks(document, inputs)
                if not inputs:
                    document.docinfo.Producer = f"ocrtrain {__version__}"
                versions = [_VERSION_FOR_IMAGES, *(each.version for each in inputs)]
                self._complete_and_save(document, max(versions))
        except DAMAGE_ERRORS as error:
            raise FormatError(
                f"{self._path}: a PDF that it is made from is damaged ({error}). Open that in a "
                "viewer and save a copy, or get it again."
            ) from error

    def _is_all_of(self, source: _InputPdf) -> bool:
        return self._pages == [SourcePage(source.file, n) for n in range(source.page_count)]

    def _carry_bookmarks(self, document: Pdf, inputs: list[_InputPdf]) -> None:
        kept: dict[Path, dict[int, pikepdf.Page]] = {each.file: {} for each in inputs}
        for (file, number), page in zip(self._pages, document.pages, strict=True):
            if file in kept:
                kept[file].setdefault(number, page)
        bookmarks = []
        for file, pages in kept.items():
            with Pdf.open(file) as source:
                try:
                    destinations = Destinations(source, pages)
                    destinations.mend_links()
                    bookmarks += destinations.bookmarks()
                except DAMAGE_ERRORS as error:
                    log.warning("%s: its bookmarks are damaged, and left out (%s).", file, error)
        if "/Outlines" in document.Root:
            del document.Root.Outlines
        if bookmarks:
            with document.open_outline() as outline:
                outline.root.extend(bookmarks)

    def _complete_and_save(self, document: Pdf, version: str) -> None:
        font = self._font.embed(document)
        pages = list(document.pages)
        for page, sheet in zip(pages, self._sheets, strict=True):
            if isinstance(sheet, ImageSheet):
                points = self._sizes.in_points(sheet.size, sheet.resolution)
                sheet.complete(document, page, font, points)
            elif sheet:
                sheet.complete(document, page, font)
        # A blank page is as large as the one before it, or else as the first that is not blank.
        first = next((n for n in range(len(pages)) if n not in self._blank_places), 0)
        for place in sorted(self._blank_places):
            pages[place].MediaBox = pikepdf.Array(pages[max(place - 1, first)].mediabox)
        with self._path.open("wb") as file:
            document.save(
                file,
                min_version=version,
                compress_streams=False,
                fix_metadata_version=False,
                encryption=document.is_encrypted or None,
                deterministic_id=not document.is_encrypted,
            )
