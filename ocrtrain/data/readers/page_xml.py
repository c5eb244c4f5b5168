"""PAGE XML, in any schema version."""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ocrtrain.data.readers.interface import Candidate
from ocrtrain.formats.layout import (
    NO_POINTS,
    Layout,
    LayoutLine,
    Points,
    only_page,
    parse_number,
    parse_points,
    parse_xml,
)
from ocrtrain.runtime.files import read_bytes

SUFFIXES = (".xml",)


def recognises(file: Candidate) -> bool:
    return file.xml_root == "PcGts"


def read(path: Path) -> Iterator[Layout]:
    page = only_page(parse_xml(read_bytes(path), path), path)
    yield Layout(
        image_name=page.get("imageFilename", ""),
        size=(parse_number(page.get("imageWidth")), parse_number(page.get("imageHeight"))),
        lines=[_line(line, number) for number, line in enumerate(page.iter("TextLine"), 1)],
    )


def _line(line: Element, number: int) -> LayoutLine:
    return LayoutLine(
        name=line.get("id", f"line {number}"),
        text=_text(line),
        outline=_points(line.find("Coords")),
        baseline=_points(line.find("Baseline")),
    )


def _points(element: Element | None) -> Points:
    if element is None:
        return NO_POINTS
    # Until 2013 each point was an element.
    old = " ".join(f"{point.get('x')},{point.get('y')}" for point in element.iter("Point"))
    return parse_points(element.get("points", old))


def _text(element: Element, parts: tuple[str, ...] = ("Word", "Glyph")) -> str:
    """Of several readings, the one with the lowest index is the ground truth."""
    readings = element.findall("TextEquiv")
    for reading in sorted(readings, key=lambda e: parse_number(e.get("index"), math.inf)):
        if (text := reading.findtext("Unicode") or reading.findtext("PlainText") or "").strip():
            return text
    pieces = [_text(part, parts[1:]) for part in element.findall(parts[0])] if parts else []
    # With one word untranscribed, the line would have ink that has no label.
    return (" " if len(parts) == 2 else "").join(pieces) if all(pieces) else ""
