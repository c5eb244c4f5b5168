"""Box files: rows of `text left bottom right top page`, or `WordStr ... page #whole line`.

y runs upwards from the bottom of the page. A tab ends a line. Text is in visual order. Files made
for the legacy engine have neither tabs nor spaces; both are then told from the boxes' places.
"""

import itertools
import re
import statistics
from collections.abc import Iterable
from typing import NamedTuple

from ocrtrain.errors import FormatError
from ocrtrain.text.spacing import Piece, join_characters, may_be_vertical

_NUMBER = r" +(-?[0-9]{1,9})"
_ROW = re.compile(rf"([ \t]|[^ ]+){_NUMBER * 4}(?: +([0-9]{{1,6}}))?(?: +#(.*)| *)")


class TextBox(NamedTuple):
    text: str
    left: int
    bottom: int
    right: int
    top: int
    page: int


class BoxFile(NamedTuple):
    # One box per line of text: the union of its parts.
    lines: list[TextBox]
    # Whether the geometry has given a line end or a space that the file did not state.
    inferred: bool


def looks_like_boxes(text: str) -> bool:
    return bool(_ROW.fullmatch(text.partition("\n")[0].rstrip("\r")))


def parse_box_lines(text: str, name: object) -> list[TextBox]:
    return parse_box_file(text, name).lines


def parse_box_file(text: str, name: object) -> BoxFile:
    stated: list[list[TextBox]] = [[]]
    has_line_ends = has_spaces = False
    for number, row in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if not row.strip():
            continue
        if not (match := _ROW.fullmatch(row)):
            raise FormatError(
                f"{name}, row {number}: expected `text left bottom right top page`, found "
                f"{row[:60]!r}. Correct the row."
            )
        whole_line = match[1] == "WordStr"
        content = (match[7] or "") if whole_line else match[1]
        box = TextBox(content, *(int(match[group] or 0) for group in range(2, 7)))
        ends_line = whole_line or box.text == "\t"
        has_line_ends |= ends_line
        has_spaces |= whole_line or box.text == " "
        if stated[-1] and (ends_line or box.page != stated[-1][0].page):
            stated.append([])
        if box.text != "\t":
            stated[-1].append(box)
    stated = [parts for parts in stated if parts]
    rows = stated if has_line_ends else [row for parts in stated for row in _rows(parts)]
    lines = [_union(parts) if has_spaces else _spaced(parts) for parts in rows]
    return BoxFile(lines, inferred=lines != [_union(parts) for parts in stated])


def _rows(boxes: list[TextBox]) -> list[list[TextBox]]:
    """A row ends where the next character is not level with the last few letters."""
    inked = [box for box in boxes if box.text != " "]
    if not inked:
        return [boxes]
    in_columns = _runs_downwards(inked)
    size = statistics.median(box.top - box.bottom for box in inked)
    rows: list[list[TextBox]] = [[]]
    level: list[TextBox] = []
    for given in boxes:
        if given.text != " ":
            box = _turned(given) if in_columns else given
            if level and _starts_row(box, level[-4:], size):
                rows.append([])
                level = []
            if not level or box.top - box.bottom >= 0.6 * size:
                level.append(box)
        rows[-1].append(given)
    return rows


def _starts_row(box: TextBox, level: list[TextBox], size: float) -> bool:
    bottom, top = min(b.bottom for b in level), max(b.top for b in level)
    overlap = min(top, box.top) - max(bottom, box.bottom)
    lower = min(top - bottom, box.top - box.bottom)
    if overlap > 0.3 * lower or (box.bottom, box.top) == (bottom, top):
        return False
    # A comma or a quotation mark need not be level with its neighbour, but it is close by.
    apart = max(box.left - level[-1].right, level[-1].left - box.right)
    return lower >= 0.7 * size or apart > 3 * size or -overlap > size


def _runs_downwards(boxes: list[TextBox]) -> bool:
    steps = list(itertools.pairwise(boxes))
    down = sum(a.top - b.top > abs(a.left - b.left) for a, b in steps)
    return 2 * down > len(steps) and may_be_vertical("".join(box.text for box in boxes))


def _turned(box: TextBox) -> TextBox:
    """A quarter counterclockwise, so that a column becomes a row."""
    return box._replace(left=-box.top, bottom=box.left, right=-box.bottom, top=box.right)


def _spaced(parts: list[TextBox]) -> TextBox:
    leftwards = sum(b.right < a.right and b.left < a.left for a, b in itertools.pairwise(parts))
    # The legacy engine's files give right-to-left text in the order of reading.
    if 2 * leftwards >= len(parts) and not _runs_downwards(parts):
        parts = sorted(parts, key=lambda part: part.left + part.right)
    pieces = [Piece(box.text, (box.left, -box.top, box.right, -box.bottom)) for box in parts]
    return _union(parts)._replace(text=join_characters(pieces))


def _union(parts: list[TextBox]) -> TextBox:
    inked = [part for part in parts if part.text != " "] or parts
    _, lefts, bottoms, rights, tops, pages = zip(*inked, strict=True)
    text = "".join(part.text for part in parts)
    return TextBox(text, min(lefts), min(bottoms), max(rights), max(tops), pages[0])


def boxes_to_text(boxes: Iterable[TextBox]) -> str:
    return "".join(" ".join(map(str, box)) + "\n" for box in boxes)
