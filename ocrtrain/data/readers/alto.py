"""ALTO, in any schema version."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ocrtrain.data.notices import Notice
from ocrtrain.data.readers.interface import UNCORRECTED, Candidate
from ocrtrain.errors import FormatError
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
    rectangle,
    with_inherited,
)
from ocrtrain.runtime.files import read_bytes
from ocrtrain.text.spacing import join_words

SUFFIXES = (".xml",)

_UNITS_PER_INCH = {"pixel": None, "mm10": 254, "inch1200": 1200}
_FLOWS = {"ltr": Flow.RIGHTWARDS, "rtl": Flow.LEFTWARDS, "ttb": Flow.DOWNWARDS, "btt": Flow.UPWARDS}


def recognises(file: Candidate) -> bool:
    return file.xml_root == "alto"


def read(path: Path) -> Iterator[Layout | Notice]:
    root = parse_xml(read_bytes(path), path)
    page = only_page(root, path)
    size = parse_number(page.get("WIDTH")), parse_number(page.get("HEIGHT"))
    unit = root.findtext(".//MeasurementUnit", "").strip().lower() or "pixel"
    if unit not in _UNITS_PER_INCH and min(size) < 1:
        raise FormatError(
            f"{path}: its unit {unit!r} is none of ALTO's, and it gives no page size. "
            "Export it in pixels."
        )
    # CS is the correction status.
    if any(element.get("CS") in ("false", "0") for element in page.iter()):
        yield Notice(str(path), UNCORRECTED)
    elements = with_inherited(page, "TextLine", ("ROTATION", "BASEDIRECTION"))
    yield Layout(
        image_name=root.findtext(".//sourceImageInformation/fileName", "").strip(),
        size=size,
        lines=[_line(*element, number) for number, element in enumerate(elements, 1)],
        units_per_inch=_UNITS_PER_INCH.get(unit),
    )


def _line(line: Element, inherited: dict[str, str], number: int) -> LayoutLine:
    return LayoutLine(
        name=line.get("ID", f"line {number}"),
        text=_text(line),
        outline=_outline(line),
        # Before ALTO 4.2 a baseline is one height, which straightens nothing, and gives no points.
        baseline=parse_points(line.get("BASELINE", "")),
        angle=parse_number(inherited.get("ROTATION")),
        flow=_FLOWS.get(inherited.get("BASEDIRECTION", "")),
    )


def _outline(element: Element) -> Points:
    polygon = element.find("Shape/Polygon")
    outline = NO_POINTS if polygon is None else parse_points(polygon.get("POINTS", ""))
    if len(outline):
        return outline
    left, top, width, height = (
        parse_number(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")
    )
    return rectangle(left, top, left + width, top + height)


def _text(line: Element) -> str:
    words = line.findall("String")
    if line.find("SP") is not None or len(words) == 1:
        marked = (part for part in line if part.tag in ("String", "SP"))
        text = "".join(" " if part.tag == "SP" else part.get("CONTENT", "") for part in marked)
    else:
        text = join_words([piece(word.get("CONTENT", ""), _outline(word)) for word in words])
    hyphen = "".join(part.get("CONTENT", "-").replace("\xad", "-") for part in line.findall("HYP"))
    return text.rstrip() + hyphen if hyphen else text
