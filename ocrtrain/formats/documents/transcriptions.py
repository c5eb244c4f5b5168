"""The text of ALTO and PAGE files, without their coordinates.

Regions that are marked as running heads, page numbers, catchwords or signatures are left out, so
that a word which is broken at the end of a page meets its other part. Notes follow their page.
"""

import math
from collections.abc import Iterable

from lxml import etree

from ocrtrain.formats.xml_tree import index_of, region_ranks
from ocrtrain.text.spacing import Piece, join_words

# PAGE's types of region, and the labels of SegmOnto, which ALTO files use.
_FURNITURE = (
    *("header", "footer", "page-number", "catch-word", "signature-mark"),
    *("RunningTitleZone", "NumberingZone", "QuireMarksZone"),
)
_NOTES = ("marginalia", "footnote", "endnote", "MarginTextZone")


def alto_text(root: etree._Element) -> str:
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("Tags/*")}
    return _without_furniture(
        (
            labels.get(block.get("TAGREFS", "").partition(" ")[0], ""),
            _rows(map(_alto_line, block.findall("TextLine"))),
        )
        for block in root.iter("TextBlock")
    )


def _alto_line(line: etree._Element) -> str:
    words = [word.get("CONTENT", "") for word in line.findall("String")]
    if line.find("SP") is None:
        text = _spaced(words)
    else:
        parts = line.iterchildren("String", "SP")
        text = "".join(part.get("CONTENT", " ") for part in parts)
    return text.strip() + "".join(mark.get("CONTENT", "-") for mark in line.findall("HYP"))


def page_xml_text(root: etree._Element) -> str:
    ranks = region_ranks(root.findall("Page/ReadingOrder"))
    regions = sorted(root.iter("TextRegion"), key=lambda each: ranks.get(each.get("id"), math.inf))
    return _without_furniture((each.get("type", ""), _region_text(each)) for each in regions)


def _region_text(region: etree._Element) -> str:
    """The text of the region's lines or of their words. If they have none, the region's own."""
    lines = [
        _own_text(line) or _spaced(map(_own_text, line.findall("Word")))
        for line in region.findall("TextLine")
    ]
    if any(lines) or region.find("TextRegion") is not None:
        return _rows(lines)
    return _own_text(region)


def _own_text(element: etree._Element) -> str:
    """Of several readings, the one with the lowest index is the best."""
    readings = sorted(element.findall("TextEquiv"), key=index_of)
    return next(filter(None, (each.findtext("Unicode", "").strip() for each in readings)), "")


def _without_furniture(kinds_and_texts: Iterable[tuple[str, str]]) -> str:
    regions = sorted(kinds_and_texts, key=lambda region: region[0].startswith(_NOTES))
    return _rows(text for kind, text in regions if not kind.startswith(_FURNITURE))


def _spaced(words: Iterable[str]) -> str:
    return join_words([Piece(word, None) for word in words])


def _rows(texts: Iterable[str]) -> str:
    return "".join(f"{row}\n" for text in texts if (row := text.strip()))
