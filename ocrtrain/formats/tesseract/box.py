"""Box files: rows of `text left bottom right top page`, or `WordStr ... page #whole line`.

y runs upwards from the bottom of the page. A tab ends a line. Text is in visual order.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ocrtrain.errors import FormatError

_NUMBER = r" +(-?[0-9]{1,9})"
_ROW = re.compile(rf"([ \t]|[^ ]+){_NUMBER * 4}(?: +([0-9]{{1,6}}))?(?: +#(.*)| *)")


class Box(NamedTuple):
    text: str
    left: int
    bottom: int
    right: int
    top: int
    page: int


def looks_like_boxes(text: str) -> bool:
    return bool(_ROW.fullmatch(text.partition("\n")[0].rstrip("\r")))


def parse_box_lines(text: str, name: object) -> list[Box]:
    """One box per line of text: the union of its parts."""
    lines: list[list[Box]] = [[]]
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
        box = Box(content, *(int(match[group] or 0) for group in range(2, 7)))
        if lines[-1] and (whole_line or box.text == "\t" or box.page != lines[-1][0].page):
            lines.append([])
        if box.text != "\t":
            lines[-1].append(box)
    return [_union(parts) for parts in lines if parts]


def _union(parts: list[Box]) -> Box:
    inked = [part for part in parts if part.text != " "] or parts
    _, lefts, bottoms, rights, tops, pages = zip(*inked, strict=True)
    text = "".join(part.text for part in parts)
    return Box(text, min(lefts), min(bottoms), max(rights), max(tops), pages[0])


def boxes_to_text(boxes: Iterable[Box]) -> str:
    return "".join(" ".join(map(str, box)) + "\n" for box in boxes)
