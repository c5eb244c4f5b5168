"""Tells OCR engines from the editors in which people correct text, by the names in a file."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

_ENGINES = re.compile(
    r"tesseract|tesserocr|abbyy|finereader|kraken|calamari|ocrop|\bpero\b|cuneiform|omnipage"
    r"|paddle|easyocr|\bdoctr\b|textract|loghi|pylaia|\bengine\b|recogni[sz]e|recognition",
    re.IGNORECASE,
)
# eScriptorium's ALTO names no program, but its IDs start with eSc_.
_EDITORS = re.compile(
    r"escriptorium|\beSc_|transkribus|read.?coop|aletheia|larex|ocr4all|nw-page-editor",
    re.IGNORECASE,
)


def names_an_engine(credits: str) -> bool:
    return bool(_ENGINES.search(credits))


def names_an_editor(credits: str) -> bool:
    return bool(_EDITORS.search(credits))


def is_ocrtrain(name: str) -> bool:
    """Its own files mark every space, and say of every line whether an engine wrote it."""
    return name.partition(" ")[0] == "ocrtrain"


def all_wording(elements: Iterable[Element]) -> str:
    """The tags, attribute values and texts of these elements and of all that they hold."""
    return " ".join(
        " ".join([part.tag, *part.attrib.values(), part.text or ""])
        for element in elements
        for part in element.iter()
    )
