"""PAGE XML, in any schema version."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ocrtrain.data.notices import Notice
from ocrtrain.data.readers.interface import Candidate
from ocrtrain.formats.layout import (
    NO_POINTS,
    Flow,
    Layout,
    LayoutLine,
    Points,
    only_page,
    parse_number,
    parse_points,
    parse_xml,
    piece,
    with_inherited,
)
from ocrtrain.runtime.files import read_bytes
from ocrtrain.text.spacing import join_words

SUFFIXES = (".xml",)

_INHERITED = ("orientation", "readingOrientation", "readingDirection")
_FLOWS = {
    "left-to-right": Flow.RIGHTWARDS,
    "right-to-left": Flow.LEFTWARDS,
    "top-to-bottom": Flow.DOWNWARDS,
    "bottom-to-top": Flow.UPWARDS,
}
_PARTS = {"TextLine": "Word", "Word": "Glyph"}
_ONLY_READINGS = (
    "No text in these files has index 0, where LAREX and OCR4all keep the truth. It is used, but "
    "may be an engine's uncorrected reading"
)


class _Text(NamedTuple):
    text: str
    # The tags of the elements whose text, at an index above 0, went into it.
    readings_of: frozenset[str] = frozenset()


def recognises(file: Candidate) -> bool:
    return file.xml_root == "PcGts"


def read(path: Path) -> Iterator[Layout | Notice]:
    page = only_page(parse_xml(read_bytes(path), path), path)
    # Where truth is kept at index 0, a higher index is an engine's reading.
    with_truth = {
        element.tag
        for element in page.iter()
        if any(_index(reading) == 0 for reading in element.findall("TextEquiv"))
    }
    elements = list(with_inherited(page, "TextLine", _INHERITED))
    lines = []
    for number, (element, inherited) in enumerate(elements, 1):
        text, readings_of = _text(element)
        if readings_of - with_truth:
            yield Notice(str(path), _ONLY_READINGS)
        angles = (inherited.get(name) for name in ("orientation", "readingOrientation"))
        lines.append(
            LayoutLine(
                name=element.get("id", f"line {number}"),
                text=text,
                outline=_points(element.find("Coords")),
                baseline=_points(element.find("Baseline")),
                # PAGE gives the clockwise turn that corrects the line, which is the same number.
                angle=sum(map(parse_number, angles)),
                flow=_FLOWS.get(inherited.get("readingDirection", "")),
                is_draft=bool(readings_of & with_truth),
            )
        )
    yield Layout(
        image_name=page.get("imageFilename", ""),
        size=(parse_number(page.get("imageWidth")), parse_number(page.get("imageHeight"))),
        lines=lines,
        reading_order=_reading_order(page, [element for element, _ in elements]),
    )


def _points(element: Element | None) -> Points:
    if element is None:
        return NO_POINTS
    # Until 2013 each point was an element.
    old = " ".join(f"{point.get('x')},{point.get('y')}" for point in element.iter("Point"))
    return parse_points(element.get("points", old))


def _index(element: Element) -> float:
    return parse_number(element.get("index"), math.inf)


def _text(element: Element) -> _Text:
    """Its own, with the lowest index, or else that of its parts."""
    for reading in sorted(element.findall("TextEquiv"), key=_index):
        if (text := reading.findtext("Unicode") or reading.findtext("PlainText") or "").strip():
            return _Text(text, frozenset([element.tag] if 0 < _index(reading) < math.inf else []))
    parts = element.findall(_PARTS[element.tag]) if element.tag in _PARTS else []
    texts = [_text(part) for part in parts]
    # With one word untranscribed, the line would have ink that has no label.
    if not all(part.text for part in texts):
        return _Text("")
    pieces = [
        piece(text, _points(part.find("Coords")))
        for part, (text, _) in zip(parts, texts, strict=True)
    ]
    joined = join_words(pieces) if element.tag == "TextLine" else "".join(p.text for p in pieces)
    return _Text(joined, frozenset(tag for part in texts for tag in part.readings_of))


def _reading_order(page: Element, lines: list[Element]) -> list[int]:
    """By the page's order of regions. Those that it leaves out come last."""
    ranks: dict[str, int] = {}
    pending = page.findall("ReadingOrder")
    while pending:
        element = pending.pop()
        ranks.setdefault(element.get("regionRef", ""), len(ranks))
        pending += sorted(element, key=_index)[::-1]
    ranks.pop("", None)
    rank_of_line = {
        line: ranks[name]
        for region in page.iter()
        if (name := region.get("id", "")) in ranks
        for line in region.iter("TextLine")
    }
    return sorted(range(len(lines)), key=lambda i: rank_of_line.get(lines[i], math.inf))
