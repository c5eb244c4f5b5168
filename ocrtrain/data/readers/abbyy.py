"""ABBYY FineReader XML, from schema 6 on. It names no image."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ocrtrain.data.notices import Notice
from ocrtrain.data.readers.interface import UNCORRECTED, Candidate
from ocrtrain.errors import FormatError
from ocrtrain.formats.layout import (
    Layout,
    LayoutLine,
    parse_number,
    parse_xml,
    printed_hyphen,
    rectangle,
    with_inherited,
)
from ocrtrain.runtime.files import read_bytes

SUFFIXES = (".xml",)

_ANGLES = {"rotatedcounterclockwise": 90, "rotatedupsidedown": 180, "rotatedclockwise": -90}
_TURNED = (
    "FineReader has turned these pages. Their images must be the turned ones that it exports, not "
    "the scans"
)


def recognises(file: Candidate) -> bool:
    return file.xml_root == "document" and b"finereader" in file.start.replace(b"\0", b"").lower()


def read(path: Path) -> Iterator[Layout | Notice]:
    root = parse_xml(read_bytes(path), path)
    if not (pages := root.findall("page")):
        raise FormatError(f"{path}: it describes no page. Export it again.")
    if any(character.get("suspicious") in ("1", "true") for character in root.iter("charParams")):
        yield Notice(str(path), UNCORRECTED)
    for number, page in enumerate(pages):
        if page.get("rotation", "").lower() in _ANGLES:
            yield Notice(f"{path}, page {number + 1}", _TURNED)
        lines = with_inherited(page, "line", ("orientation",))
        yield Layout(
            image_name="",
            size=(parse_number(page.get("width")), parse_number(page.get("height"))),
            lines=[_line(*line, position) for position, line in enumerate(lines, 1)],
            number=number,
            pages_in_file=len(pages),
        )


def _line(line: Element, inherited: dict[str, str], number: int) -> LayoutLine:
    text = "".join(map(_text, line.findall("formatting")))
    return LayoutLine(
        name=str(number),
        # FineReader writes the hyphen of a broken word as a not sign.
        text=printed_hyphen(re.sub(r"¬\s*\Z", "-", text)),
        outline=rectangle(*(parse_number(line.get(side)) for side in "ltrb")),
        angle=_ANGLES.get(inherited.get("orientation", "").lower(), 0),
    )


def _text(formatting: Element) -> str:
    """Plain text, or one element for each character. Other children hold rejected variants."""
    if characters := formatting.findall("charParams"):
        return "".join(_own_text(character).strip() or " " for character in characters)
    return re.sub(r"\s*\n\s*", " ", _own_text(formatting))


def _own_text(element: Element) -> str:
    return (element.text or "") + "".join(child.tail or "" for child in element)
