"""Reads what `tesseract` itself writes about one page, as hOCR and as plain text."""

import math
from collections.abc import Mapping
from xml.etree import ElementTree

import regex

from ocrtrain.errors import FormatError
from ocrtrain.tesseract.findings import Box, FoundLine, Word
from ocrtrain.text.normalise import normalise

_LINE_CLASSES = ("ocr_line", "ocr_header", "ocr_textfloat", "ocr_caption")
# Tesseract breaks these scripts into words even where its network read no space.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")

Properties = Mapping[str, list[float]]


def parse_hocr(hocr: bytes, spaced_text: str, name: object) -> list[FoundLine]:
    """`spaced_text` is the plain output with `preserve_interword_spaces`.

    Only there can a space that was read be told from a mere boundary between words.
    """
    rows = map(normalise, spaced_text.splitlines())
    spaced = {row.replace(" ", ""): row for row in rows if _UNSPACED.search(row)}
    try:
        elements = ElementTree.fromstring(hocr).iter()
        return [_line(each, spaced) for each in elements if each.get("class") in _LINE_CLASSES]
    except (ElementTree.ParseError, ArithmeticError, LookupError, ValueError) as error:
        raise FormatError(
            f"{name}: tesseract's hOCR cannot be read ({error!r}). Try it on this page alone."
        ) from error


def _line(element: ElementTree.Element, spaced: Mapping[str, str]) -> FoundLine:
    every = (_word(each) for each in element.iter() if each.get("class") == "ocrx_word")
    words = tuple(word for word in every if word.text)
    text = normalise(" ".join(word.text for word in words))
    properties = _properties(element)
    box = _box(properties)
    [size], [descent] = properties.get("x_size", [0]), properties.get("x_descenders", [0])
    line = FoundLine(
        text=spaced.get(text.replace(" ", ""), text),
        box=box,
        words=words,
        baseline=(box.bottom, box.bottom),
        ascent=size - descent,
        descent=descent,
    )
    if "textangle" in properties:
        return line._replace(vertical=True, upward=properties["textangle"] == [90])
    # Vertical writing has upright letters and no angle. Its baseline is steep, or is left out.
    slope, offset = properties.get("baseline", (math.inf, 0))
    if abs(slope) > 1:
        return line._replace(vertical=bool(words))
    start = box.bottom + offset
    return line._replace(baseline=(start, round(start + slope * (box.right - box.left), 3)))


def _word(element: ElementTree.Element) -> Word:
    properties = _properties(element)
    [percent] = properties["x_wconf"]
    text = normalise("".join(element.itertext()))
    return Word(text, _box(properties), min(max(percent / 100, 0), 1))


def _box(properties: Properties) -> Box:
    left, top, right, bottom = map(int, properties["bbox"])
    return Box(left, top, right, bottom)


def _properties(element: ElementTree.Element) -> Properties:
    """Those that are finite numbers, from a title such as "bbox 0 0 9 9; x_wconf 96"."""
    properties = {}
    for key, *values in filter(None, map(str.split, element.get("title", "").split(";"))):
        if all(regex.fullmatch(r"-?[0-9.]{1,20}(e[-+][0-9]{1,2})?", value) for value in values):
            properties[key] = [float(value) for value in values]
    return properties
