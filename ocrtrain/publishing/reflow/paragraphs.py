"""Tells where a printed line only ran out of room, and where the author or printer ended it."""

import enum
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from ocrtrain.layout.page import RegionKind
from ocrtrain.publishing.broken_words import ends_in_hyphen
from ocrtrain.publishing.reflow.rows import PrintedRow, columns_of, usual_height, usual_pitch

# A row is compared with so many above it and below it. Margins drift on a curved page.
_NEIGHBOURS = 7
# In heights of the type: the least indent, how near the margin a justified row ends, and how far
# from both margins a centred one stays.
_INDENT, _FLUSH, _CENTRED = 0.5, 0.5, 3
# A step from row to row that is so many times the usual one leaves a gap.
_GAP = 1.4

_ENDS_SENTENCE = regex.compile(r"(?r)[\p{Sentence_Terminal}:…;·][\s\p{Pe}\p{Pf}\p{Pi}'\"]*\Z")
_LIST_MARK = regex.compile(r"(?:[•◦▪■*·–-]|\(?\d{1,4}[.)]|\(?\p{Ll}\))\s")
_FIRST_LETTER = regex.compile(r"\P{L}{0,3}(\p{L})")


class Break(enum.Enum):
    """What comes between a row and the next."""

    NONE = enum.auto()
    # As in verse and lists.
    LINE = enum.auto()
    PARAGRAPH = enum.auto()


class _SetRow(NamedTuple):
    """A row, and how it lies in its column. Lengths are in heights of the column's type."""

    row: PrintedRow
    indent: float
    # What is left between its end and the margin.
    room: float
    first_word: float
    # Of the column, between its margins.
    measure: float
    has_gap_above: bool
    is_in_justified_text: bool
    is_verse: bool = False


def breaks_between(rows: Sequence[PrintedRow]) -> Iterator[Break]:
    """One for each row but the last. The rows are in reading order, and may span pages."""
    pages = (list(page) for _, page in itertools.groupby(rows, lambda row: row.page))
    columns = (column for page in pages for column in columns_of(page))
    set_rows = (row for column in columns for row in _with_verse_marked(_measured(column)))
    # The row that began the paragraph or the list's item.
    opening = None
    for above, below in itertools.pairwise(set_rows):
        opening = opening or above
        found = _break_between(opening, above, below)
        if found is not Break.NONE:
            opening = None
        yield found


def _measured(column: list[PrintedRow]) -> list[_SetRow]:
    size, pitch = usual_height(column), usual_pitch(column)
    measured = []
    for place, row in enumerate(column):
        near = column[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
        # One row may stick out, with a verse number or a speck.
        outliers = int(len(near) > 5)
        start = sorted(each.start for each in near)[outliers]
        end = sorted(each.end for each in near)[-1 - outliers]
        flush = sum(abs(each.end - end) < _FLUSH * size for each in near)
        measured.append(
            _SetRow(
                row=row,
                indent=(row.start - start) / size,
                room=(end - row.end) / size,
                first_word=row.first_word_width / size,
                measure=(end - start) / size,
                has_gap_above=place > 0 and row.depth - column[place - 1].depth > _GAP * pitch,
                is_in_justified_text=flush >= max(3, 0.45 * len(near)),
            )
        )
    return measured


def _with_verse_marked(column: list[_SetRow]) -> list[_SetRow]:
    """Verses begin with capitals, or else many of them end where the next word had room."""
    capitals = [_first_letter(each.row).isupper() for each in column]
    stops_short = [
        _had_room(above, below) and not _ENDS_SENTENCE.search(above.row.text)
        for above, below in itertools.pairwise(column)
    ]
    marked = []
    for place, each in enumerate(column):
        near = slice(max(0, place - 3), place + 4)
        count = len(column[near])
        is_ragged = 2 * sum(other.room > _FLUSH for other in column[near]) >= count
        has_capitals = sum(capitals[near]) >= (max(3, 0.8 * count) if is_ragged else max(4, count))
        is_uneven = (
            sum(stops_short[near]) >= max(2, 0.4 * count)
            and not each.is_in_justified_text
            and not any(ends_in_hyphen(other.row.text) for other in column[near])
        )
        marked.append(each._replace(is_verse=has_capitals or is_uneven))
    return marked


def _first_letter(row: PrintedRow) -> str:
    return match[1] if (match := _FIRST_LETTER.match(row.text)) else ""


def _had_room(above: _SetRow, below: _SetRow) -> bool:
    """Whether the first word below would easily have gone at the end of the row above."""
    return above.room > below.first_word + (1 if above.is_in_justified_text else 2)


def _break_between(opening: _SetRow, above: _SetRow, below: _SetRow) -> Break:
    goes_on_in_lower_case = _first_letter(below.row).islower()
    if ends_in_hyphen(above.row.text) and (goes_on_in_lower_case or above.row.text.isupper()):
        return Break.NONE
    is_in_one_region = (above.row.page, above.row.region) == (below.row.page, below.row.region)
    if RegionKind.HEADING in (above.row.kind, below.row.kind):
        return Break.LINE if is_in_one_region else Break.PARAGRAPH
    ends_sentence = bool(_ENDS_SENTENCE.search(above.row.text))
    is_mid_sentence = goes_on_in_lower_case and not ends_sentence
    # A picture, or a line that was not found, leaves a gap in the middle of a sentence.
    if below.has_gap_above and not (is_mid_sentence and above.room < 1):
        return Break.PARAGRAPH
    if _LIST_MARK.match(below.row.text):
        if _LIST_MARK.match(opening.row.text):
            return Break.LINE
        # After a full row, this is more likely a reference: "1 Cor. | 12. And".
        if ends_sentence and (above.room > 1 or above.row.text.endswith(":")):
            return Break.PARAGRAPH
    if above.row.is_tabular:
        return Break.LINE
    hangs_in_item = _LIST_MARK.match(opening.row.text) and below.indent > opening.indent + _INDENT
    if hangs_in_item and not ends_sentence and not _had_room(above, below):
        return Break.NONE
    if above.is_verse and below.is_verse:
        # A verse that is too long for the measure is turned over, far to the right.
        return (
            Break.NONE if goes_on_in_lower_case and below.indent > above.indent + 2 else Break.LINE
        )
    if _ends_paragraph(opening, above, below, ends_sentence, is_mid_sentence):
        return Break.PARAGRAPH
    return Break.NONE


def _ends_paragraph(
    opening: _SetRow, above: _SetRow, below: _SetRow, ends_sentence: bool, is_mid_sentence: bool
) -> bool:
    if is_mid_sentence:
        # Rows also get shorter beside a picture, and where a chapter's end tapers.
        return False
    if _had_room(above, below):
        return True
    if ends_sentence and above.is_in_justified_text and above.room > 1.5:
        return True
    # A row that is alone on its page has no margins to go by.
    if ends_sentence and above.measure < below.measure / 2:
        return True
    if min(below.indent, below.room) > _CENTRED > above.indent:
        return True
    step = below.indent - above.indent
    if step > _INDENT and below.indent > _INDENT:
        # An item of a list has its other rows indented.
        is_hanging = above is opening and (_LIST_MARK.match(above.row.text) or not ends_sentence)
        return not is_hanging
    # After such an item, the next begins at the margin again.
    return step < -_INDENT and above is not opening and opening.indent < _INDENT and ends_sentence
