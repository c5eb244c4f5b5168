"""PAGE XML, in any schema version."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ocrtrain.data.notices import Notice
from ocrtrain.data.readers import software
from ocrtrain.data.readers.description import (
    PageDescription,
    page_of,
    parse_points,
    piece,
    printed_hyphen,
)
from ocrtrain.data.readers.interface import XML_SUFFIXES, Candidate
from ocrtrain.data.readers.region_text import with_region_text
from ocrtrain.errors import FormatError
from ocrtrain.formats.xml_tree import (
    index_of,
    parse_number,
    parse_xml,
    region_ranks,
    with_inherited,
)
from ocrtrain.layout.page import NO_POINTS, Author, Flow, Points, TextLine, Word
from ocrtrain.runtime.files import read_bytes
from ocrtrain.text.spacing import join_words

SUFFIXES = XML_SUFFIXES

_INHERITED = ("orientation", "readingOrientation", "readingDirection")
_FLOWS = {
    "left-to-right": Flow.RIGHTWARDS,
    "right-to-left": Flow.LEFTWARDS,
    "top-to-bottom": Flow.DOWNWARDS,
    "bottom-to-top": Flow.UPWARDS,
}
_REGIONS = ("TextRegion", "TableCell")
_PARTS = {"TextLine": "Word", "Word": "Glyph"}
_ONLY_READINGS = (
    "No text in these files has index 0, where LAREX and OCR4all keep the truth. It is used, but "
    "may be an engine's uncorrected reading"
)


class _Text(NamedTuple):
    text: str
    # The tags of the elements whose text, at an index above 0, went into it.
    readings_of: frozenset[str] = frozenset()
    has_confidence: bool = False


def recognises(file: Candidate) -> bool:
    return file.xml_root == "PcGts"


def read(path: Path) -> Iterator[PageDescription | Notice]:
    root = parse_xml(read_bytes(path), path)
    page = _only_page(root, path)
    credits = software.all_wording(root.findall("Metadata"))
    was_edited = software.names_an_editor(credits)
    by_engine = software.names_an_engine(credits) and not was_edited
    # Where truth is kept at index 0, a higher index is an engine's reading.
    with_truth = {
        element.tag
        for element in page.iter()
        if any(index_of(reading) == 0 for reading in element.findall("TextEquiv"))
    }
    if software.is_ocrtrain(root.findtext("Metadata/Creator", "")):
        with_truth |= set(_PARTS)
    lines: dict[Element, TextLine] = {}
    may_be_readings = False
    for element, inherited in _lines_and_regions(page):
        found = _text(element)
        is_draft = bool(found.readings_of & with_truth) or (by_engine and found.has_confidence)
        lines[element] = _line(element, inherited, found.text, is_draft, len(lines) + 1)
        may_be_readings |= bool(found.readings_of) and not is_draft
    if may_be_readings:
        yield Notice(str(path), _ONLY_READINGS)
    for region in [element for element in lines if element.tag in _REGIONS]:
        _apply_region_text(region, lines)
    size = parse_number(page.get("imageWidth")), parse_number(page.get("imageHeight"))
    positions = {element: at for at, element in enumerate(_in_reading_order(page, lines))}
    yield PageDescription(
        page=page_of(
            page, {each: lines[each] for each in positions}, size, page.get("imageFilename", "")
        ),
        stated_size=size,
        stored_order=[positions[element] for element in lines],
        engine_sign="it names an OCR engine as its maker, and its text has confidences"
        if by_engine
        else "its text is not at index 0, where this file keeps the truth",
        was_edited=was_edited or bool(with_truth),
    )


def _only_page(root: Element, name: object) -> Element:
    pages = list(root.iter("Page"))
    if len(pages) != 1:
        raise FormatError(f"{name}: it describes {len(pages)} pages. Export one file per page.")
    return pages[0]


def _lines_and_regions(page: Element) -> Iterator[tuple[Element, dict[str, str]]]:
    """With the attributes that they inherit. A region that only groups others is passed over."""
    yield from with_inherited(page, "TextLine", _INHERITED)
    for region in page.iter():
        if region.tag in _REGIONS and not any(child.tag in _REGIONS for child in region):
            yield region, {}


def _line(
    element: Element, inherited: dict[str, str], text: str, is_draft: bool, number: int
) -> TextLine:
    angles = (inherited.get(name) for name in ("orientation", "readingOrientation"))
    return TextLine(
        name=element.get("id", f"line {number}"),
        text=printed_hyphen(text) if element.tag == "TextLine" else text,
        outline=_points(element.find("Coords")),
        baseline=_points(element.find("Baseline")),
        # PAGE gives the clockwise turn that would level the line. That equals the counterclockwise
        # turn that the line has.
        angle=sum(map(parse_number, angles)),
        flow=_FLOWS.get(inherited.get("readingDirection", "")),
        author=Author.of(is_draft=is_draft),
        words=tuple(
            Word.outlined(_text(word).text, _points(word.find("Coords")))
            for word in element.findall("Word")
        ),
        is_region=element.tag in _REGIONS,
    )


def _apply_region_text(region: Element, lines: dict[Element, TextLine]) -> None:
    """Puts the region's text where it belongs, and removes the entries that are then needless."""
    elements = [line for line in region.findall("TextLine") if line in lines]
    outcome = with_region_text(lines[region], [lines[element] for element in elements])
    for element, line in zip([region, *elements], outcome, strict=True):
        if line is None:
            del lines[element]
        else:
            lines[element] = line


def _points(element: Element | None) -> Points:
    if element is None:
        return NO_POINTS
    # Until 2013 each point was an element.
    old = " ".join(f"{point.get('x')},{point.get('y')}" for point in element.iter("Point"))
    return parse_points(element.get("points", old))


def _text(element: Element) -> _Text:
    """The element's text with the lowest index or, if it has none, that of its words or glyphs."""
    for reading in sorted(element.findall("TextEquiv"), key=index_of):
        if (text := reading.findtext("Unicode") or reading.findtext("PlainText") or "").strip():
            is_reading = 0 < index_of(reading) < math.inf
            return _Text(text, frozenset([element.tag] * is_reading), "conf" in reading.attrib)
    parts = element.findall(_PARTS[element.tag]) if element.tag in _PARTS else []
    texts = [_text(part) for part in parts]
    # With one word untranscribed, the line would have ink that has no label.
    if not all(part.text for part in texts):
        return _Text("")
    pieces = [
        piece(found.text, _points(part.find("Coords")))
        for part, found in zip(parts, texts, strict=True)
    ]
    joined = join_words(pieces) if element.tag == "TextLine" else "".join(p.text for p in pieces)
    readings_of = frozenset(tag for part in texts for tag in part.readings_of)
    return _Text(joined, readings_of, any(part.has_confidence for part in texts))


def _in_reading_order(page: Element, lines: Iterable[Element]) -> list[Element]:
    """By the page's order of regions, and then the file's. Regions without a place come last."""
    ranks = region_ranks(page.findall("ReadingOrder"))
    rank_of_line = {
        line: ranks[name]
        for region in page.iter()
        if (name := region.get("id", "")) in ranks
        for line in region.iter()
    }
    position = {element: number for number, element in enumerate(page.iter())}
    return sorted(lines, key=lambda line: (rank_of_line.get(line, math.inf), position[line]))
