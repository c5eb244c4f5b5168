"""ALTO, in any schema version."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ocrtrain.data.readers import software
from ocrtrain.data.readers.description import (
    PageDescription,
    page_of,
    parse_points,
    piece,
    printed_hyphen,
    rectangle,
)
from ocrtrain.data.readers.interface import XML_SUFFIXES, Candidate
from ocrtrain.errors import FormatError
from ocrtrain.formats.xml_tree import parse_number, parse_xml, with_inherited
from ocrtrain.layout.page import NO_POINTS, Author, Flow, Points, TextLine, Word
from ocrtrain.runtime.files import read_bytes
from ocrtrain.text.spacing import join_words

SUFFIXES = XML_SUFFIXES

_UNITS_PER_INCH = {"pixel": None, "mm10": 254, "inch1200": 1200}
_FLOWS = {"ltr": Flow.RIGHTWARDS, "rtl": Flow.LEFTWARDS, "ttb": Flow.DOWNWARDS, "btt": Flow.UPWARDS}
# Without a stated unit, ALTO 1 and 2 mean tenths of a millimetre. Later versions must state one.
_VERSION_3_OR_LATER = re.compile(rb"standards/alto/ns-v[3-9]")
_BOX = ("HPOS", "VPOS", "WIDTH", "HEIGHT")
_HYPHENS = ("-", "‐", "‑", "¬", "⸗", "=")


def recognises(file: Candidate) -> bool:
    return file.xml_root == "alto"


def read(path: Path) -> Iterator[PageDescription]:
    data = read_bytes(path)
    root = parse_xml(data, path)
    if not (pages := list(root.iter("Page"))):
        raise FormatError(f"{path}: it describes no page. Export it again.")
    stated_unit = root.findtext(".//MeasurementUnit", "").strip().lower()
    unit = stated_unit or ("pixel" if _VERSION_3_OR_LATER.search(data) else "mm10")
    image_name = root.findtext(".//sourceImageInformation/fileName", "").strip()
    steps = software.all_wording(_steps(root))
    marks_spaces = software.is_ocrtrain(root.findtext("Description//softwareName", ""))
    for number, page in enumerate(pages):
        size = parse_number(page.get("WIDTH")), parse_number(page.get("HEIGHT"))
        if unit not in _UNITS_PER_INCH and min(size) < 1:
            raise FormatError(
                f"{path}: its unit {unit!r} is none of ALTO's, and it gives no page size. "
                "Export it in pixels."
            )
        was_edited = software.names_an_editor(f"{steps} {page.get('ID')}")
        engine_sign = "" if was_edited else _engine_sign(page, steps)
        elements = with_inherited(page, "TextLine", ("ROTATION", "BASEDIRECTION", "CS"))
        lines = {
            line: _line(line, inherited, position, bool(engine_sign), marks_spaces)
            for position, (line, inherited) in enumerate(elements, 1)
        }
        yield PageDescription(
            page=page_of(page, lines | _blocks_without_lines(page), size, image_name),
            stated_size=size,
            units_per_inch=_UNITS_PER_INCH.get(unit),
            number=number,
            pages_in_file=len(pages),
            frame=number if len(pages) > 1 else _frame(page),
            shares_image_name=len(pages) > 1,
            states_unit=bool(stated_unit),
            engine_sign=engine_sign or 'its text is marked as uncorrected, with CS="false"',
            was_edited=was_edited,
        )


def _steps(root: Element) -> list[Element]:
    """The record of the programs that made the file."""
    return root.findall("Description/OCRProcessing") + root.findall("Description/Processing")


def _engine_sign(page: Element, steps: str) -> str:
    """Why the text seems to be an engine's, or "".

    Confidences alone are no sign, since editors keep them when the text is corrected.
    """
    if steps and any("WC" in word.attrib or "CC" in word.attrib for word in page.iter("String")):
        return "it records an OCR step and word confidences"
    return "it names an OCR engine as its maker" if software.names_an_engine(steps) else ""


def _frame(page: Element) -> int | None:
    """The page's place in its TIFF, from 0, if the file says.

    ALTO counts from 1. Tesseract counts from 0, but a file of its with one page always has page 0.
    """
    number = parse_number(page.get("PHYSICAL_IMG_NR"), -1)
    return max(0, int(number) - 1) if number >= 0 else None


def _line(
    line: Element, inherited: dict[str, str], number: int, by_engine: bool, marks_spaces: bool
) -> TextLine:
    return TextLine(
        name=line.get("ID", f"line {number}"),
        text=_text(line, marks_spaces),
        outline=_outline(line),
        # Before ALTO 4.2, BASELINE is a single height. That cannot straighten a line, and is parsed
        # as no points.
        baseline=parse_points(line.get("BASELINE", "")),
        angle=parse_number(inherited.get("ROTATION")),
        flow=_FLOWS.get(inherited.get("BASEDIRECTION", "")),
        author=Author.of(is_draft=_is_draft(line, inherited.get("CS"), by_engine)),
        words=_words(line),
    )


def _is_draft(line: Element, inherited_status: str | None, by_engine: bool) -> bool:
    """CS, the correction status, overrules what the file as a whole shows."""
    of_line = line.get("CS", inherited_status)
    statuses = {word.get("CS", of_line) for word in line.findall("String")}
    if not statuses.isdisjoint({"false", "0"}):
        return True
    return by_engine and not statuses <= {"true", "1"}


def _blocks_without_lines(page: Element) -> dict[Element, TextLine]:
    """Text that was outlined and not transcribed. A block with a tag is often a picture instead."""
    return {
        block: TextLine(
            name=block.get("ID", "a block"),
            outline=_outline(block),
            author=Author.PERSON,
            is_region=True,
        )
        for block in page.iter("TextBlock")
        if block.find("TextLine") is None and not block.get("TAGREFS")
    }


def _words(line: Element) -> tuple[Word, ...]:
    """A hyphen that has a box of its own is the last of them."""
    strings = [string for string in line.findall("String") if string.get("CONTENT")]
    # eScriptorium writes the whole line as one String, with the line's own box.
    if len(line.findall("*[@HPOS]")) == 1 and all(
        string.get(name) == line.get(name) for string in strings for name in _BOX
    ):
        return ()
    words = [Word.outlined(string.get("CONTENT", ""), _outline(string)) for string in strings]
    hyphen = line.find("HYP[@HPOS][@WIDTH]")
    if hyphen is not None and words and len(last := words[-1].outline):
        # A hyphen seldom has a height. It gets that of the word before it.
        left, width = parse_number(hyphen.get("HPOS")), parse_number(hyphen.get("WIDTH"))
        outline = rectangle(left, last[:, 1].min(), left + width, last[:, 1].max())
        words[-1] = words[-1]._replace(space_after=False)
        words.append(Word.outlined(_hyphen(line), outline))
    return tuple(words)


def _outline(element: Element) -> Points:
    polygon = element.find("Shape/Polygon")
    outline = NO_POINTS if polygon is None else parse_points(polygon.get("POINTS", ""))
    if len(outline):
        return outline
    left, top, width, height = (parse_number(element.get(name)) for name in _BOX)
    return rectangle(left, top, left + width, top + height)


def _text(line: Element, marks_spaces: bool) -> str:
    words = line.findall("String")
    if marks_spaces or line.find("SP") is not None or len(words) == 1:
        marked = (part for part in line if part.tag in ("String", "SP"))
        text = "".join(" " if part.tag == "SP" else part.get("CONTENT", "") for part in marked)
    else:
        text = join_words([piece(word.get("CONTENT", ""), _outline(word)) for word in words])
    text, hyphen = printed_hyphen(text), _hyphen(line)
    if not hyphen or not text.strip() or text.rstrip().endswith(_HYPHENS):
        return text
    return text.rstrip() + hyphen


def _hyphen(line: Element) -> str:
    """The sign that ends the line if its last word is broken."""
    if (marked := line.find("HYP")) is not None:
        # Some programs leave it empty, or write a soft hyphen or a character's number.
        content = marked.get("CONTENT", "").replace("\xad", "").strip()
        return content if content and not content.isdecimal() else "-"
    return "-" if line.find("String[last()][@SUBS_TYPE='HypPart1']") is not None else ""
