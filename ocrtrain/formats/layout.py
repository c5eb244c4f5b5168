"""PAGE XML and ALTO, in any schema version: the lines of a page, with their outlines and text."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ocrtrain.errors import FormatError

Points = list[tuple[float, float]]

_MAX_COORDINATE = 1e6


class LayoutLine(NamedTuple):
    name: str
    text: str
    outline: Points  # empty if it is missing or malformed
    baseline: Points


class Layout(NamedTuple):
    image_name: str
    # The page's size in the unit of the coordinates, or zeros. ALTO's unit need not be pixels.
    size: tuple[float, float]
    in_pixels: bool
    lines: list[LayoutLine]


class NotALayoutError(FormatError):
    """Sound XML of another kind, such as the METS file beside a set of pages."""


class _Builder(ElementTree.TreeBuilder):
    """Drops namespaces, which are all that tells the schema versions apart."""

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        return super().start(tag.rpartition("}")[2], attrs)

    def end(self, tag: str, /) -> Element:
        return super().end(tag.rpartition("}")[2])


def parse_layout(data: bytes, name: object) -> Layout:
    if b"<!ENTITY" in data.replace(b"\0", b""):  # A few entities can expand to gigabytes.
        raise FormatError(f"{name}: it declares XML entities, which are not read. Remove them.")
    try:
        root = ElementTree.fromstring(
            re.sub(rb"\A(\xef\xbb\xbf)?\s+(?=<)", b"", data),
            ElementTree.XMLParser(target=_Builder()),
        )
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise FormatError(f"{name}: the XML is malformed ({error}). Export it again.") from error
    pages = list(root.iter("Page"))
    if root.tag not in ("PcGts", "alto"):
        raise NotALayoutError(
            f"{name}: expected PAGE or ALTO XML, found <{root.tag}>. Check the path."
        )
    if len(pages) != 1:
        raise FormatError(f"{name}: it describes {len(pages)} pages. Export one file per page.")
    page, lines = pages[0], list(enumerate(pages[0].iter("TextLine"), 1))
    if root.tag == "PcGts":
        size = _number(page.get("imageWidth")), _number(page.get("imageHeight"))
        return Layout(page.get("imageFilename", ""), size, True, [_page_line(*x) for x in lines])
    return Layout(
        root.findtext(".//sourceImageInformation/fileName", "").strip(),
        (_number(page.get("WIDTH")), _number(page.get("HEIGHT"))),
        root.findtext(".//MeasurementUnit", "pixel").strip() == "pixel",
        [_alto_line(*line) for line in lines],
    )


def _number(text: str | None, otherwise: float = 0) -> float:
    try:
        value = float(text or "")
    except ValueError:
        return otherwise
    return value if abs(value) <= _MAX_COORDINATE else otherwise


def _points(text: str) -> Points:
    numbers = [_number(word, math.nan) for word in text.replace(",", " ").split()]
    if len(numbers) % 2 or any(map(math.isnan, numbers)):
        return []
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _page_points(element: Element | None) -> Points:
    if element is None:
        return []
    # Until 2013 each point was an element.
    old = " ".join(f"{point.get('x')},{point.get('y')}" for point in element.iter("Point"))
    return _points(element.get("points", old))


def _page_text(element: Element, parts: tuple[str, ...] = ("Word", "Glyph")) -> str:
    """Of several readings, the one with the lowest index is the ground truth."""
    readings = sorted(element.findall("TextEquiv"), key=lambda e: _number(e.get("index"), math.inf))
    for reading in readings:
        if (text := reading.findtext("Unicode") or reading.findtext("PlainText") or "").strip():
            return text
    pieces = [_page_text(part, parts[1:]) for part in element.findall(parts[0])] if parts else []
    # With one word untranscribed, the line would have ink that has no label.
    return (" " if len(parts) == 2 else "").join(pieces) if all(pieces) else ""


def _page_line(number: int, line: Element) -> LayoutLine:
    outline, baseline = _page_points(line.find("Coords")), _page_points(line.find("Baseline"))
    return LayoutLine(line.get("id", f"line {number}"), _page_text(line), outline, baseline)


def _alto_words(line: Element) -> Iterator[str]:
    for part in line:
        if part.tag == "String":
            yield " " + part.get("CONTENT", "")
        elif part.tag == "HYP":
            yield part.get("CONTENT", "-").replace("\xad", "-")


def _alto_line(number: int, line: Element) -> LayoutLine:
    polygon = line.find("Shape/Polygon")
    outline = [] if polygon is None else _points(polygon.get("POINTS", ""))
    left, top, width, height = (_number(line.get(k)) for k in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    if not outline and width > 0 and height > 0:
        right, bottom = left + width, top + height
        outline = [(left, top), (right, top), (right, bottom), (left, bottom)]
    # Before ALTO 4.2 a baseline is one height, which straightens nothing, and gives no points.
    baseline = _points(line.get("BASELINE", ""))
    text = "".join(_alto_words(line)).removeprefix(" ")
    return LayoutLine(line.get("ID", f"line {number}"), text, outline, baseline)
