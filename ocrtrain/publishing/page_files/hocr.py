"""hOCR 1.2, as XHTML. An element's `class` says what it is, and its `title` has its properties."""

from lxml import etree

from ocrtrain.layout.page import Author, Box, Flow, Page, Region, TextLine
from ocrtrain.publishing.characters import storable
from ocrtrain.publishing.lines import LineAxes
from ocrtrain.publishing.page_files.writer import (
    PageFileWriter,
    PageInBook,
    add_element,
    points_text,
    reading_direction,
)
from ocrtrain.version import __version__

_NAMESPACE = "http://www.w3.org/1999/xhtml"
_CAPABILITIES = "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_dir ocrp_poly ocrp_wconf"


class HocrWriter(PageFileWriter):
    def _describe(self, page: PageInBook) -> None:
        root = etree.Element(f"{{{_NAMESPACE}}}html", nsmap={None: _NAMESPACE})
        head = add_element(root, "head")
        add_element(head, "meta", charset="utf-8")
        add_element(head, "title", storable(page.scan.name))
        for name, content in (
            ("ocr-system", f"ocrtrain {__version__}"),
            ("ocr-capabilities", _CAPABILITIES),
            ("ocr-number-of-pages", "1"),
            ("model", self._model_name),
        ):
            add_element(head, "meta", name=name, content=content)
        _add_page(add_element(root, "body"), page)
        self._save(root, f"{page.scan.name}.hocr", doctype="<!DOCTYPE html>")


def _add_page(body: etree._Element, in_book: PageInBook) -> None:
    page = in_book.page
    properties = [
        f'image "{page.image_name}"',
        _bbox(Box(0, 0, *page.size), page),
        f"ppageno {in_book.number - 1}",
        *([f"scan_res {page.resolution} {page.resolution}"] if page.resolution else []),
    ]
    element = _add(body, "div", "ocr_page", f"page_{in_book.number}", properties)
    if not page.regions:
        element.text = ""  # To a browser, <div/> is only a start tag.
    for number, region in enumerate(page.regions, 1):
        _add_region(element, region, f"{in_book.number}_{number}", page)


def _add_region(parent: etree._Element, region: Region, name: str, page: Page) -> None:
    box = _bbox(region.box, page)
    area = _add(parent, "div", "ocr_carea", f"block_{name}", [box])
    area.set("data-kind", region.kind)
    paragraph = _add(area, "p", "ocr_par", f"par_{name}", [box])
    for number, line in enumerate(region.lines, 1):
        element = _add(
            paragraph, "span", "ocr_line", f"line_{name}_{number}", _properties(line, page)
        )
        element.set("dir", "rtl" if reading_direction(line) is Flow.LEFTWARDS else "ltr")
        # hOCR has no property for this, and its validator refuses new ones.
        element.set("data-author", line.author)
        # An element with any text is not indented inside, which would put spaces between words.
        element.text = ""
        for place, word in enumerate(line.words, 1):
            properties = [_bbox(word.box, page)]
            if line.author is Author.ENGINE:
                properties.append(f"x_wconf {round(100 * word.confidence)}")
            span = _add(element, "span", "ocrx_word", f"word_{name}_{number}_{place}", properties)
            span.text = word.text
            span.tail = " " if word.space_after and place < len(line.words) else None


def _properties(line: TextLine, page: Page) -> list[str]:
    box = line.box
    properties = [_bbox(box, page)]
    if points_text(line.outline, page) != points_text(box.corners(), page):
        properties.append(f"poly {points_text(line.outline, page, between=' ')}")
    if quarter_turns := LineAxes.of(line).quarter_turns:
        properties.append(f"textangle {90 * quarter_turns}")
    elif len(line.baseline) > 1 and line.baseline[0, 0] != line.baseline[-1, 0]:
        # Its slope, and its height at the bottom left corner of the line's box.
        (x, y), (end_x, end_y) = line.baseline[0], line.baseline[-1]
        slope = (end_y - y) / (end_x - x)
        properties.append(f"baseline {slope:.4f} {round(y + slope * (box.left - x) - box.bottom)}")
    return properties


def _bbox(box: Box, page: Page) -> str:
    return f"bbox {points_text(box.corners()[::2], page, between=' ')}"


def _add(
    parent: etree._Element, tag: str, kind: str, name: str, properties: list[str]
) -> etree._Element:
    return add_element(parent, tag, **{"class": kind}, id=name, title="; ".join(properties))
