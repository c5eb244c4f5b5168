"""ALTO, in any schema version."""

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
    rectangle,
)
from ocrtrain.runtime.files import read_bytes

SUFFIXES = (".xml",)


def recognises(file: Candidate) -> bool:
    return file.xml_root == "alto"


def read(path: Path) -> Iterator[Layout]:
    root = parse_xml(read_bytes(path), path)
    page = only_page(root, path)
    yield Layout(
        image_name=root.findtext(".//sourceImageInformation/fileName", "").strip(),
        size=(parse_number(page.get("WIDTH")), parse_number(page.get("HEIGHT"))),
        lines=[_line(line, number) for number, line in enumerate(page.iter("TextLine"), 1)],
        in_pixels=root.findtext(".//MeasurementUnit", "pixel").strip() == "pixel",
    )


def _line(line: Element, number: int) -> LayoutLine:
    polygon = line.find("Shape/Polygon")
    outline = NO_POINTS if polygon is None else parse_points(polygon.get("POINTS", ""))
    return LayoutLine(
        name=line.get("ID", f"line {number}"),
        text="".join(_words(line)).removeprefix(" "),
        outline=outline if len(outline) else _box(line),
        # Before ALTO 4.2 a baseline is one height, which straightens nothing, and gives no points.
        baseline=parse_points(line.get("BASELINE", "")),
    )


def _box(element: Element) -> Points:
    left, top, width, height = (
        parse_number(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")
    )
    return rectangle(left, top, left + width, top + height)


def _words(line: Element) -> Iterator[str]:
    for part in line:
        if part.tag == "String":
            yield " " + part.get("CONTENT", "")
        elif part.tag == "HYP":
            yield part.get("CONTENT", "-").replace("\xad", "-")
