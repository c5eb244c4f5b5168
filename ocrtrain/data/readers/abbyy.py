"""ABBYY FineReader XML, from schema 6 on. It names no image."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ocrtrain.data.readers.description import PageDescription, page_of, printed_hyphen, rectangle
from ocrtrain.data.readers.interface import XML_SUFFIXES, Candidate
from ocrtrain.errors import FormatError
from ocrtrain.formats.xml_tree import parse_number, parse_xml, with_inherited
from ocrtrain.layout.page import Author, Points, TextLine, Word
from ocrtrain.runtime.files import read_bytes

SUFFIXES = XML_SUFFIXES

_ANGLES = {"rotatedcounterclockwise": 90, "rotatedupsidedown": 180, "rotatedclockwise": -90}
_CONFIDENCES = frozenset({"suspicious", "charConfidence", "wordPenalty"})


def recognises(file: Candidate) -> bool:
    return file.xml_root == "document" and b"finereader" in file.start.replace(b"\0", b"").lower()


def read(path: Path) -> Iterator[PageDescription]:
    root = parse_xml(read_bytes(path), path)
    if not (pages := root.findall("page")):
        raise FormatError(f"{path}: it describes no page. Export it again.")
    is_draft = any(not _CONFIDENCES.isdisjoint(each.attrib) for each in root.iter("charParams"))
    for number, page in enumerate(pages):
        elements = enumerate(with_inherited(page, "line", ("orientation",)), 1)
        lines = {line: _line(line, inherited, at, is_draft) for at, (line, inherited) in elements}
        size = parse_number(page.get("width")), parse_number(page.get("height"))
        yield PageDescription(
            page=page_of(page, lines, size, image_name=""),
            stated_size=size,
            number=number,
            pages_in_file=len(pages),
            was_turned=page.get("rotation", "").lower() in _ANGLES,
            engine_sign="its characters have FineReader's confidences" if is_draft else "",
        )


def _line(line: Element, inherited: dict[str, str], number: int, is_draft: bool) -> TextLine:
    text = "".join(map(_text, line.findall("formatting")))
    return TextLine(
        name=str(number),
        # FineReader writes the hyphen of a broken word as a not sign.
        text=printed_hyphen(re.sub(r"¬\s*\Z", "-", text)),
        outline=_outline(line),
        angle=_ANGLES.get(inherited.get("orientation", "").lower(), 0),
        author=Author.of(is_draft=is_draft),
        words=tuple(_characters(line)),
    )


def _characters(line: Element) -> Iterator[Word]:
    """FineReader gives boxes to characters and not to words, so each character stands as a word."""
    elements = line.findall("formatting/charParams")
    texts = [_own_text(element).strip() for element in elements]
    for element, text, following in itertools.zip_longest(elements, texts, texts[1:]):
        if text:
            yield Word.outlined(text, _outline(element))._replace(space_after=following == "")


def _outline(element: Element) -> Points:
    return rectangle(*(parse_number(element.get(side)) for side in "ltrb"))


def _text(formatting: Element) -> str:
    """Plain text, or one element for each character. Other children hold rejected variants."""
    if characters := formatting.findall("charParams"):
        return "".join(_own_text(character).strip() or " " for character in characters)
    return re.sub(r"\s*\n\s*", " ", _own_text(formatting))


def _own_text(element: Element) -> str:
    return (element.text or "") + "".join(child.tail or "" for child in element)
