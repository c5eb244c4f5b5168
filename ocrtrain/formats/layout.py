"""What every description of a page comes to, and the XML reading that their parsers share."""

import math
import re
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.errors import FormatError
from ocrtrain.runtime.files import text_encoding

# Rows of x and y. There are none where they are missing or malformed.
Points = Floats

NO_POINTS: Points = np.empty((0, 2))
_MAX_COORDINATE = 1e6


class LayoutLine(NamedTuple):
    name: str
    text: str
    outline: Points
    baseline: Points = NO_POINTS


class Layout(NamedTuple):
    image_name: str
    # The page's size in the unit of the coordinates, or zeros. ALTO's unit need not be pixels.
    size: tuple[float, float]
    lines: list[LayoutLine]
    in_pixels: bool = True


class _Builder(ElementTree.TreeBuilder):
    """Drops namespaces, which are all that tells the schema versions apart."""

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        return super().start(tag.rpartition("}")[2], attrs)

    def end(self, tag: str, /) -> Element:
        return super().end(tag.rpartition("}")[2])


def parse_xml(data: bytes, name: object) -> Element:
    if b"<!ENTITY" in data.replace(b"\0", b""):  # A few entities can expand to gigabytes.
        raise FormatError(f"{name}: it declares XML entities, which are not read. Remove them.")
    try:
        return ElementTree.fromstring(
            re.sub(rb"\A(\xef\xbb\xbf)?\s+(?=<)", b"", data),
            ElementTree.XMLParser(target=_Builder()),
        )
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise FormatError(f"{name}: the XML is malformed ({error}). Export it again.") from error


def root_tag(start: bytes) -> str:
    """The name of the first element in the start of a file, without its prefix, or ""."""
    text = start.decode(text_encoding(start), errors="ignore").replace("\0", "")
    markup = re.sub(r"<!--.*?(-->|\Z)", "", text, flags=re.DOTALL)
    match = re.search(r"<(?:[\w.-]+:)?([\w.-]+)[\s/>]", markup)
    return match[1] if match else ""


def only_page(root: Element, name: object) -> Element:
    pages = list(root.iter("Page"))
    if len(pages) != 1:
        raise FormatError(f"{name}: it describes {len(pages)} pages. Export one file per page.")
    return pages[0]


def parse_number(text: str | None, otherwise: float = 0) -> float:
    try:
        value = float(text or "")
    except ValueError:
        return otherwise
    return value if abs(value) <= _MAX_COORDINATE else otherwise


def parse_points(text: str) -> Points:
    numbers = [parse_number(word, math.nan) for word in text.replace(",", " ").split()]
    if len(numbers) % 2 or any(map(math.isnan, numbers)):
        return NO_POINTS
    return np.array(numbers, np.float64).reshape(-1, 2)


def rectangle(left: float, top: float, right: float, bottom: float) -> Points:
    if not (left < right and top < bottom):
        return NO_POINTS
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)
