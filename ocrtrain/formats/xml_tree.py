"""Parses the XML of PAGE, ALTO, METS and ABBYY files safely, and reads values from it."""

import math
import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ocrtrain.errors import FormatError
from ocrtrain.runtime.files import text_encoding

# No page is this large, in any unit.
MAX_COORDINATE = 1e6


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
    return value if abs(value) <= MAX_COORDINATE else otherwise


def index_of(element: Element) -> float:
    """PAGE's `index`, by which readings and regions are ordered. Without one, it comes last."""
    return parse_number(element.get("index"), math.inf)


def region_ranks(reading_orders: Sequence[Element]) -> dict[str, int]:
    """By their IDs, numbers that sort regions as PAGE's `ReadingOrder` elements do."""
    ranks: dict[str, int] = {}
    pending = list(reading_orders)
    while pending:
        element = pending.pop()
        if name := element.get("regionRef"):
            ranks.setdefault(name, len(ranks))
        pending += sorted(element, key=index_of)[::-1]
    return ranks
