"""Makes a `Page` of the hOCR and the plain text that `tesseract` writes for one scan."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import regex

from ocrtrain.data.readers.hocr import parse_hocr
from ocrtrain.errors import FormatError
from ocrtrain.layout.page import Author, Flow, Page, Region, TextLine
from ocrtrain.text.normalise import normalise

# Tesseract breaks these scripts into words even where its network read no space.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")


def page_from_output(hocr: str, spaced_text: str, name: object) -> Page:
    """`spaced_text` is the plain output with `preserve_interword_spaces`.

    Only there can a space that was read be told from a mere boundary between words. A line in
    which nothing was read, such as a rule or a speck, is kept with an empty text.
    """
    try:
        page = next(parse_hocr(hocr, name)).page
    except FormatError as error:
        raise FormatError(
            f"{name}: tesseract's hOCR cannot be read. Try it on this page alone."
        ) from error
    rows = map(normalise, spaced_text.splitlines())
    spaced = {row.replace(" ", ""): row for row in rows if _UNSPACED.search(row)}
    regions = []
    for region in page.regions:
        placed = (line for line in region.lines if len(line.outline) and not line.is_region)
        if lines := tuple(_with_baseline(_with_text(line, spaced)) for line in placed):
            regions.append(Region(lines=lines))
    return replace(page, regions=tuple(regions), image_name="")


def _with_text(line: TextLine, spaced: Mapping[str, str]) -> TextLine:
    """`spaced` has rows of the plain output, by their text without spaces."""
    words = tuple(word._replace(text=text) for word in line.words if (text := normalise(word.text)))
    text = normalise(" ".join(word.text for word in words))
    return replace(
        line, text=spaced.get(text.replace(" ", ""), text), words=words, author=Author.ENGINE
    )


def _with_baseline(line: TextLine) -> TextLine:
    """hOCR has none for a line that runs up or down the page. It gets the edge of its box."""
    if len(line.baseline):
        return line
    left, top, right, bottom = box = line.box
    if line.angle == 90:
        angle, flow, ends = 90, Flow.UPWARDS, [(right, bottom), (right, top)]
    # A column of Chinese has upright characters, and so no angle. It only lacks a baseline.
    elif line.angle or line.words:
        angle, flow, ends = -90, Flow.DOWNWARDS, [(left, top), (left, bottom)]
    else:
        return replace(line, baseline=np.array([(left, bottom), (right, bottom)], np.float64))
    baseline = np.array(ends, np.float64)
    return replace(line, baseline=baseline, ascent=box.width, descent=0, angle=angle, flow=flow)
