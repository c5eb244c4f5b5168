"""Pages with text, made without reading anything."""

from pathlib import Path

import numpy as np

from ocrtrain.layout.page import Box, Page, Region, TextLine, Word
from ocrtrain.publishing import FORMATS, WriterOptions
from ocrtrain.scans.pages import frame_of

# In pixels. Every character is equally wide.
ADVANCE, PITCH = 20, 50


def line_at(text, left, top, **fields):
    words, start = [], 0
    for word in text.split(" "):
        box = Box(left + start * ADVANCE, top, left + (start + len(word)) * ADVANCE, top + 36)
        start += len(word) + 1
        if word:
            words.append(Word(word, box, 0.9, space_after=start < len(text)))
    right = left + len(text) * ADVANCE
    usual = {
        "outline": Box(left, top, right, top + 36).corners(),
        "baseline": np.array([(left, top + 28), (right, top + 28)], float),
        "ascent": 28,
        "descent": 8,
        "words": tuple(words),
        "confidence": 0.9,
    }
    return TextLine(text=text, **usual | fields)


def region_of(drawn, left=100, top=100, **fields):
    """Lines where they stand in `drawn`, with its indents and blank rows."""
    lines = (
        line_at(row.strip(" "), left + (len(row) - len(row.lstrip(" "))) * ADVANCE, top + n * PITCH)
        for n, row in enumerate(drawn.split("\n"))
        if row.strip(" ")
    )
    return Region(lines=tuple(lines), **fields)


def page_of(*regions, size=(1200, 1600), **fields):
    regions = (region_of(each) if isinstance(each, str) else each for each in regions)
    return Page(size=size, regions=tuple(regions), **fields)


def publish(format_name, path, pages, scans=None, *, reflow=False, model_name="mill"):
    scans = scans or [frame_of(Path(f"{number}.png"), 0) for number in range(len(pages))]
    with FORMATS[format_name](path, WriterOptions(model_name, reflow)) as writer:
        for page, scan in zip(pages, scans, strict=True):
            writer.add(page, scan)
    return path
