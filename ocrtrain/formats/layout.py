"""What every description of a page comes to, and the XML reading that their parsers share."""

import enum
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.errors import FormatError
from ocrtrain.runtime.files import text_encoding
from ocrtrain.text.spacing import Piece

# Rows of x and y. There are none where they are missing or malformed.
Points = Floats

NO_POINTS: Points = np.empty((0, 2))
_MAX_COORDINATE = 1e6


class Flow(enum.Enum):
    """The direction in which a line is read."""

    RIGHTWARDS = enum.auto()
    LEFTWARDS = enum.auto()
    DOWNWARDS = enum.auto()
    UPWARDS = enum.auto()


class LayoutLine(NamedTuple):
    name: str
    text: str
    outline: Points
    baseline: Points = NO_POINTS
    # By how many degrees the writing is turned counterclockwise.
    angle: float = 0
    flow: Flow | None = None
    # Whether the text is an engine's reading that nobody has corrected.
    is_draft: bool = False


class Layout(NamedTuple):
    image_name: str
    # The page's size in the unit of the coordinates, or zeros.
    size: tuple[float, float]
    lines: list[LayoutLine]
    # None for pixels.
    units_per_inch: float | None = None
    # Its place among the pages that its file describes, from 0, and how many those are.
    number: int = 0
    pages_in_file: int = 1
    # Positions in `lines`, if the file gives an order apart from that in which it stores them.
    reading_order: Sequence[int] = ()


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


def with_inherited(
    root: Element, tag: str, attributes: Sequence[str]
) -> Iterator[tuple[Element, dict[str, str]]]:
    """Each element named `tag`, with the values that it or its nearest ancestor gives these.

    Some programs write an angle of 0 wherever they know none, so 0 overrides nothing.
    """
    pending: list[tuple[Element, dict[str, str]]] = [(root, {})]
    while pending:
        element, inherited = pending.pop()
        own = {name: element.get(name, "") for name in attributes}
        values = inherited | {name: text for name, text in own.items() if text.strip("-0. ")}
        if element.tag == tag:
            yield element, values
        else:
            pending += [(child, values) for child in reversed(element)]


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


def piece(text: str, outline: Points) -> Piece:
    if not len(outline):
        return Piece(text, None)
    (left, top), (right, bottom) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    return Piece(text, (left, top, right, bottom))


def printed_hyphen(text: str) -> str:
    """A soft hyphen shows at the end of a line, and nowhere else."""
    return re.sub(r"\xad(?=\s*\Z)", "-", text).replace("\xad", "")
