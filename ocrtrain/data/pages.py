"""Cuts the lines that a layout or box file describes out of their page's image."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.data import engine_output
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.line_places import NO_PLACE, LinePlace, Misplaced, place_of
from ocrtrain.data.notices import Notice
from ocrtrain.data.page_frames import frame_of_boxes, frame_of_layout
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.readers.interface import BoxPage
from ocrtrain.data.several_rows import rejection_for_rows
from ocrtrain.data.spool import Spool
from ocrtrain.images.baselines import single_pass
from ocrtrain.images.cutting import cut_box, cut_line, has_direction, paper_around_heavy_type
from ocrtrain.images.loading import ImageFacts, as_png, facts_of
from ocrtrain.layout.page import Flow, TextLine
from ocrtrain.text.spacing import may_be_vertical

_NO_OUTLINE = "Lines with a baseline and no outline are cut as high as their ink reaches"
_REGION_TEXT = (
    "its text has no lines, or does not pair off with them; give each line its text in your "
    "editor, or let `ocrtrain draft --text` find the lines"
)
# Each step is taken for several lines at once, which Python does faster than all steps for each.
# A large page takes fewer, since each line of a faulty file may cover all of it.
_LINES_AT_ONCE, _BYTES_AT_ONCE = 16, 120_000_000
_LEVELS = {Flow.RIGHTWARDS: 0, Flow.LEFTWARDS: 1}


class PageImage(NamedTuple):
    # The file that describes it.
    file: Path
    image: Path
    frame: int


def layout_lines(
    layout: PageDescription, page: PageImage, spool: Spool
) -> Iterator[LineRef | Rejection | Notice]:
    file, several = page.file, layout.pages_in_file > 1
    if not any(line.text or not line.is_region for line in layout.stored_lines):
        yield Rejection(layout.place_in(file), "page without lines")
        return
    frame = frame_of_layout(layout, file, page.image, page.frame)
    if isinstance(frame, Rejection):
        yield frame
        return
    yield from frame.notices
    stored = (line for line in layout.stored_lines if line.text or not line.is_region)
    lines = [frame.place_line(line) for line in stored]
    lines = [replace(line, baseline=single_pass(line.baseline)) for line in lines]
    all_baselines = [line.baseline for line in lines if has_direction(line.baseline)]
    count = min(1 + _BYTES_AT_ONCE // frame.pixels.nbytes, _LINES_AT_ONCE)
    for first in range(0, len(lines), count):
        some = lines[first : first + count]
        places = [
            _fault_of_text(line, layout) or place_of(line, frame, all_baselines) for line in some
        ]
        cuts = iter(_cut(frame.pixels, [each for each in places if isinstance(each, LinePlace)]))
        for line, place in zip(some, places, strict=True):
            source = f"{file}#{layout.number + 1}.{line.name}" if several else f"{file}#{line.name}"
            if isinstance(place, Misplaced):
                yield Rejection(source, *place)
                continue
            if not len(line.outline) and not any(len(word.outline) for word in line.words):
                yield Notice(str(file), _NO_OUTLINE, logging.INFO)
            pixels, facts = next(cuts)
            yield rejection_for_rows(pixels, line.text, source) or LineRef(
                picture=spool.keep(as_png(pixels, source)),
                text=line.text,
                source=source,
                group=file.stem,
                page=f"{file.stem}#{layout.number}" if several else file.stem,
                facts=facts,
                level=_LEVELS.get(line.flow) if line.flow else None,
            )


def _fault_of_text(line: TextLine, layout: PageDescription) -> Misplaced | None:
    if line.is_draft and line.text:
        advice = f"it is an engine's reading: {layout.engine_sign}. {engine_output.ADVICE}"
        return Misplaced("uncorrected draft", advice)
    return Misplaced("text on a region only", _REGION_TEXT) if line.is_region else None


def _cut(page: Pixels, places: list[LinePlace]) -> list[tuple[Pixels, ImageFacts]]:
    images = [cut_line(patch, baseline, patch.median) for patch, baseline in places]
    cuts = [(pixels, facts_of(pixels)) for pixels in images]
    papers = [paper_around_heavy_type(page, patch) for patch, _ in places]
    for number, ((patch, baseline), paper) in enumerate(zip(places, papers, strict=True)):
        if paper is not None:
            # The line is cut again on lighter paper. It keeps the digest of the first cut, by which
            # the checkpoints of earlier releases know it.
            pixels, (_, first) = cut_line(patch, baseline, paper), cuts[number]
            cuts[number] = pixels, facts_of(pixels)._replace(digest=first.digest)
    return cuts


def box_lines(
    boxes: BoxPage, page: PageImage, spool: Spool
) -> Iterator[LineRef | Rejection | Notice]:
    file = page.file
    if not boxes.lines:
        yield Rejection(str(file), "page without lines")
        return
    frame = frame_of_boxes(boxes, file, page.image)
    if isinstance(frame, Rejection):
        yield frame
        return
    yield from frame.notices
    for number, box in boxes.lines.items():
        source = f"{file}#{number}"
        corners = frame.place(np.array([(box.left, box.bottom), (box.right, box.top)]))
        top, bottom = sorted(map(int, corners[:, 1]))
        pixels = cut_box(frame.pixels, box.left, top, box.right, bottom)
        if not pixels.size or box.top < box.bottom:
            yield Rejection(source, *NO_PLACE)
            continue
        is_tall = box.top - box.bottom > 1.5 * (box.right - box.left)
        if is_tall and len(box.text) > 1 and may_be_vertical(box.text):
            pixels = np.rot90(pixels)
        if rejection := rejection_for_rows(pixels, box.text, source):
            yield rejection
            continue
        yield LineRef(
            picture=spool.keep(as_png(pixels, source)),
            text=box.text,
            source=source,
            group=file.stem,
            page=f"{file.stem}#{boxes.frame}",
            facts=facts_of(pixels),
        ).from_visual()
