"""A page as PAGE, ALTO, hOCR and ABBYY files describe it, and what their parsers share."""

import enum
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

# Rows of x and y. Coordinates that are missing or malformed give no rows.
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
    # The outlines of its words or characters, where the file has them.
    words: Sequence[Points] = ()
    # Whether it stands for a whole region that has no lines, or whose text does not fit its lines.
    # Its text may then have several rows. It can score a page, but it cannot be trained on.
    is_region: bool = False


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
    # Its place in a multi-page TIFF, from 0, if the file says.
    frame: int | None = None
    # Whether `image_name` is given once for all the pages of the file.
    shares_image_name: bool = False
    # False if `units_per_inch` is only the format's default, which many programs disregard.
    states_unit: bool = True
    # Whether the coordinates are those of the scan after an engine has turned it upright.
    was_turned: bool = False
    # What shows that the drafts are an engine's readings, such as "its words have confidences".
    engine_sign: str = ""
    # Whether the file shows that it was saved from a program in which people correct text.
    was_edited: bool = False

    def place_in(self, file: object) -> str:
        """What messages call this page."""
        return f"{file}, page {self.number + 1}" if self.pages_in_file > 1 else str(file)

    def is_all_drafts(self) -> bool:
        drafts = [line.is_draft for line in self.lines if line.text.strip()]
        return bool(drafts) and all(drafts)

    def with_drafts(self, is_draft: bool) -> "Layout":
        """The same page with all its lines marked as drafts, or all as truth."""
        return self._replace(lines=[line._replace(is_draft=is_draft) for line in self.lines])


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
    try:
        points = np.array(list(map(float, text.replace(",", " ").split()))).reshape(-1, 2)
    except ValueError:
        return NO_POINTS
    return points if (np.abs(points) <= _MAX_COORDINATE).all() else NO_POINTS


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
