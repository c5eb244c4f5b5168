"""hOCR, as HTML or XHTML. An element's `class` says what it is, and its `title` has properties."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder

import numpy as np

from ocrtrain.data.readers import software
from ocrtrain.data.readers.description import (
    PageDescription,
    page_of,
    parse_points,
    piece,
    printed_hyphen,
    rectangle,
)
from ocrtrain.data.readers.interface import Candidate
from ocrtrain.errors import FormatError
from ocrtrain.formats.identify import FileKind
from ocrtrain.formats.xml_tree import parse_number, with_inherited
from ocrtrain.layout.page import NO_POINTS, Author, Flow, Points, TextLine, Word
from ocrtrain.runtime.files import read_bytes, read_text
from ocrtrain.text.spacing import join_words

SUFFIXES = (".hocr", ".html", ".htm", ".xhtml", ".xml")

# The parser renames each element after its class, by this table. Tesseract gives a line in a
# heading or a caption the class of its block.
_ROLES = {
    "ocr_page": "page",
    **dict.fromkeys(("ocr_line", "ocrx_line"), "line"),
    **dict.fromkeys(("ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"), "line or block"),
    **dict.fromkeys(("ocrx_word", "ocr_word"), "word"),
    **dict.fromkeys(("ocr_par", "ocr_carea", "ocrx_block"), "block"),
}
_VOID_TAGS = frozenset({"br", "hr", "img", "meta", "link", "input", "wbr", "base", "area", "col"})
_PROPERTY = re.compile(r'(\w+)\s+("[^"]*"|[^;]*)')
_FLOWS = {"ltr": Flow.RIGHTWARDS, "rtl": Flow.LEFTWARDS}
_CONFIDENCES = frozenset({"x_wconf", "x_confs", "x_conf", "nlp"})
_MAX_DEPTH = 200


def recognises(file: Candidate) -> bool:
    if file.suffix == ".hocr":
        return True
    if file.file_kind != FileKind.XML or file.xml_root.lower() not in ("html", "div", "body"):
        return False
    return bool(re.search(rb"class=['\"]?ocr_page", read_bytes(file.path).replace(b"\0", b"")))


def read(path: Path) -> Iterator[PageDescription]:
    for description in parse_hocr(read_text(path), path):
        yield description.with_each_line(_without_level_baseline)


def _without_level_baseline(line: TextLine) -> TextLine:
    """Such a line needs no straightening, so it is cut as if it had no baseline."""
    is_level = len(line.baseline) and line.baseline[0, 1] == line.baseline[-1, 1]
    return replace(line, baseline=NO_POINTS) if is_level else line


def parse_hocr(text: str, name: object) -> Iterator[PageDescription]:
    """Its pages. `name` is for error messages."""
    root = _parse(text, name)
    pages = list(with_inherited(root, "page", ("dir",)))
    if not pages:
        raise FormatError(f"{name}: it has no element of class ocr_page. Export it again as hOCR.")
    was_edited = software.names_an_editor(root.get("system", ""))
    engine_sign = "" if was_edited else _engine_sign(root)
    marks_spaces = software.is_ocrtrain(root.get("system", ""))
    for position, (page, inherited) in enumerate(pages):
        page.attrib |= inherited
        box = parse_points(page.get("bbox", ""))
        # A page that does not start at the origin is a part of its image.
        size = tuple(box[1].tolist()) if len(box) == 2 and not box[0].any() else (0, 0)
        elements = with_inherited(page, "line", ("dir", "textangle"))
        lines = {
            line: _line(line, attributes, at, bool(engine_sign), marks_spaces)
            for at, (line, attributes) in enumerate(elements, 1)
        }
        lines |= _blocks_without_lines(page, by_engine=bool(engine_sign))
        number = max(0, int(parse_number(page.get("ppageno"), position)))
        yield PageDescription(
            page=page_of(page, lines, size, page.get("image", "").strip("'")),
            stated_size=size,
            number=number,
            pages_in_file=len(pages),
            frame=number if "ppageno" in page.attrib or len(pages) > 1 else None,
            engine_sign=engine_sign or "its lines are marked as an engine's, with data-author",
            was_edited=was_edited,
        )


def _engine_sign(root: Element) -> str:
    if any(not _CONFIDENCES.isdisjoint(element.attrib) for element in root.iter()):
        return "it has the confidences of an OCR engine"
    is_named = software.names_an_engine(root.get("system", ""))
    return "it names an OCR engine as its maker" if is_named else ""


def _blocks_without_lines(page: Element, by_engine: bool) -> dict[Element, TextLine]:
    return {
        block: TextLine(
            name=block.get("id", "a block"),
            text=_text(block),
            outline=_outline(block),
            author=Author.of(is_draft=by_engine),
            is_region=True,
        )
        for block in page.iter("block")
        if block.find(".//line") is None and block.find(".//block") is None
    }


def _line(
    line: Element, inherited: dict[str, str], number: int, by_engine: bool, marks_spaces: bool
) -> TextLine:
    # ocrtrain says who wrote each line, which overrules what the file as a whole shows.
    author = line.get("data-author")
    outline, angle = _outline(line), parse_number(inherited.get("textangle"))
    type_size, descent = parse_number(line.get("x_size")), parse_number(line.get("x_descenders"))
    return TextLine(
        name=line.get("id", f"line {number}"),
        text=printed_hyphen("".join(line.itertext()) if marks_spaces else _text(line)),
        outline=outline,
        baseline=NO_POINTS if angle else _baseline(line, outline),
        ascent=type_size - descent,
        descent=descent,
        angle=angle,
        flow=_FLOWS.get(inherited.get("dir", "").lower()),
        author=Author.of(is_draft=author == Author.ENGINE if author else by_engine),
        words=tuple(word for word in map(_word, line.iter("word")) if word.text),
    )


def _word(word: Element) -> Word:
    confidence = min(max(parse_number(word.get("x_wconf"), 100) / 100, 0), 1)
    return Word.outlined(_word_text(word).strip(), _outline(word), confidence)


def _outline(element: Element) -> Points:
    if len(polygon := parse_points(element.get("poly", ""))) > 2:
        return polygon
    box = parse_points(element.get("bbox", ""))
    return rectangle(*box[0], *box[1]) if len(box) == 2 else NO_POINTS


def _baseline(line: Element, outline: Points) -> Points:
    """hOCR gives its slope, and its height from the bottom left corner of the line's box."""
    terms = parse_points(line.get("baseline", ""))
    if len(terms) != 1 or not len(outline) or abs(terms[0, 0]) >= 1:
        return NO_POINTS
    slope, offset = terms[0]
    left, (right, bottom) = outline[:, 0].min(), outline.max(axis=0)
    return np.array([(left, bottom + offset), (right, bottom + offset + slope * (right - left))])


def _text(line: Element) -> str:
    """Spaced by the gaps between its words' boxes, since the file's white space is unreliable."""
    words = [word for word, _ in with_inherited(line, "word", ())]
    joined = join_words([piece(_word_text(word), _outline(word)) for word in words])
    whole = " ".join("".join(line.itertext()).split())
    # Text that an editor has typed between the words has no box.
    return joined if "".join(joined.split()) == whole.replace(" ", "") else whole


def _word_text(word: Element) -> str:
    """Without line breaks, which stand between its characters if each is an element."""
    return re.sub(r"\s*\n\s*", "", "".join(word.itertext()))


def _parse(text: str, name: object) -> Element:
    parser = _HtmlParser(name)
    try:
        parser.feed(text)
        return parser.tree()
    except (AssertionError, ValueError) as error:  # how html.parser gives up
        raise FormatError(f"{name}: the HTML is malformed ({error}). Export it again.") from error


class _HtmlParser(HTMLParser):
    """Builds a tree in which hOCR's roles are the tags, and its properties are attributes."""

    def __init__(self, name: object) -> None:
        super().__init__()
        self._name = name
        self._builder = TreeBuilder()
        self._root = self._builder.start("root", {})
        # The HTML tag and the role of each element that is open.
        self._open: list[tuple[str, str]] = []

    def tree(self) -> Element:
        self.close()
        if any(role == "page" for _, role in self._open):
            raise FormatError(f"{self._name}: it ends in the middle of a page. Export it again.")
        while self._open:
            self._builder.end(self._open.pop()[1])
        root = self._builder.end("root")
        for element in reversed(list(root.iter())):
            if element.tag in ("line", "line or block"):
                has_lines = element.find(".//line") is not None
                is_line = element.tag == "line" or element.find(".//word") is not None
                element.tag = "line" if is_line and not has_lines else "block"
        return root

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "meta" and given.get("name") == "ocr-system":
            self._root.set("system", given.get("content", ""))
        if tag == "br" and self._open and self._open[-1][1] == "block":
            self._builder.data(" ")
        if tag in _VOID_TAGS:
            return
        if len(self._open) >= _MAX_DEPTH:
            raise FormatError(
                f"{self._name}: its elements nest over {_MAX_DEPTH} deep. Close them, or export it "
                "again."
            )
        title = _PROPERTY.findall(given.get("title", ""))
        properties = {name: value.strip().strip('"') for name, value in title}
        role = next((_ROLES[c] for c in given.get("class", "").split() if c in _ROLES), "other")
        # Readings that the engine thought less likely.
        if tag == "del" or re.match(r"(lstm_choices|timestep)", given.get("id", "")):
            role = "hidden"
        self._builder.start(
            role, properties | {k: given[k] for k in ("id", "dir", "data-author") if k in given}
        )
        self._open.append((tag, role))

    def handle_endtag(self, tag: str) -> None:
        tags = [name for name, _ in self._open]
        while tag in tags:
            self._builder.end(self._open.pop()[1])
            if tags.pop() == tag:
                break

    def handle_data(self, data: str) -> None:
        if not any(role == "hidden" for _, role in self._open):
            self._builder.data(data)
