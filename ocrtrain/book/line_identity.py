"""Gives newly found lines their names. A line is known by its place on its page.

A line that lies where an earlier one lay takes its name. A line that a person has worked on is
never cut again, since their text is for that very image, so the new lines make room for it.
"""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.book.stored_page import Place
from ocrtrain.images.cutting import PADDING
from ocrtrain.layout.cropping import tesseract_box
from ocrtrain.layout.page import Box, Page, Region, TextLine

# Two boxes hold the same line if they share this much of their joint area.
_SAME_PLACE = 0.6


def name_lines(
    page: Page,
    page_name: str,
    earlier: Mapping[str, Place],
    fixed: Collection[str],
    is_taken: Callable[[str], bool],
) -> tuple[Page, dict[str, Box]]:
    """The page with names on its lines, and their crops.

    `earlier` are the lines that the folder has of this page, and the `fixed` ones stay as they
    are. A line that replaces none gets a name that no file has.
    """
    waiting = {name: earlier[name].line for name in earlier if name in fixed}
    fixed_boxes = [line.box for line in waiting.values()]
    free = {name: place.line.box for name, place in earlier.items() if name not in fixed}
    numbered = (f"{page_name}_{number:04}" for number in itertools.count(1))
    new_names = (name for name in numbered if name not in earlier and not is_taken(name))

    def named(line: TextLine) -> TextLine:
        name = next((name for name, box in free.items() if _same_place(box, line.box)), None)
        free.pop(name or "", None)
        return replace(line, name=name or next(new_names))

    regions = []
    for region in page.regions:
        lines: list[TextLine] = []
        for line in region.lines:
            met = [name for name, old in waiting.items() if _overlap_in_row(old.box, line.box)]
            pieces = [*(_with_shape(waiting.pop(name), line) for name in met)]
            pieces += map(named, _outside(line, fixed_boxes))
            lines += sorted(pieces, key=lambda piece: piece.box.left)
        regions += [replace(region, lines=tuple(lines))] if lines else []
    if waiting:  # They were not found this time.
        regions.append(Region(lines=tuple(waiting.values())))
    page = replace(page, regions=tuple(regions))
    return page, {
        line.name: earlier[line.name].crop
        if line.name in fixed
        else tesseract_box(line, line.box, page.size)
        for line in page.lines
    }


def place_of_image(page: Pixels, image: Pixels, name: str) -> Place | None:
    """Where an image was cut from a page, pixel for pixel. It is for folders without an index."""
    flat = page.tobytes()
    for angle, turns in ((0, 0), (-90, -1), (90, 1)):
        piece = np.rot90(image, turns)
        row = int(np.argmax(piece.reshape(len(piece), -1).std(axis=1)))
        start = -1
        for _ in range(100):  # A row of a rule or a blank may occur very often.
            if (start := flat.find(piece[row].tobytes(), start + 1)) < 0:
                break
            y, x = divmod(start // page[0, 0].size, page.shape[1])
            crop = Box(x, y - row, x + piece.shape[1], y - row + len(piece))
            if np.array_equal(page[crop.top : crop.bottom, crop.left : crop.right], piece):
                ink = crop.corners() + PADDING * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
                return Place(TextLine(name=name, outline=ink, angle=angle), crop)
    return None


def _same_place(first: Box, second: Box) -> bool:
    shared = first.shared_area(second)
    return shared > _SAME_PLACE * (
        first.width * first.height + second.width * second.height - shared
    )


def _overlap_in_row(first: Box, second: Box) -> bool:
    """Whether they hold some of the same letters, and do not merely touch as neighbours do."""
    across = min(first.right, second.right) - max(first.left, second.left)
    down = min(first.bottom, second.bottom) - max(first.top, second.top)
    thinnest = min(first.width, first.height, second.width, second.height)
    return min(across, down) > 0.6 * thinnest


def _with_shape(old: TextLine, new: TextLine) -> TextLine:
    """`new` under the name of `old`, if that is the same line and has no baseline. Else `old`."""
    is_bare = not len(old.baseline) and _same_place(old.box, new.box)
    return replace(new, name=old.name) if is_bare else old


def _outside(line: TextLine, boxes: Collection[Box]) -> Iterator[TextLine]:
    """The parts of `line` that lie beside `boxes`, and are long enough to hold a word."""
    box = line.box
    met = sorted(other for other in boxes if _overlap_in_row(other, box))
    if not met:
        yield line
    elif not line.angle:
        starts = itertools.accumulate((other.right for other in met), max, initial=box.left)
        for left, right in zip(starts, [*(other.left for other in met), box.right], strict=True):
            if right - left > (line.ascent or box.height):
                part = box._replace(left=left, right=right)
                groups = (
                    group
                    for group in line.word_groups
                    if left <= group.left and group.right <= right
                )
                yield replace(line, outline=part.corners(), word_groups=tuple(groups))
