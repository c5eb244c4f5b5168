"""Takes the notes in the margin and at the foot of a page out of its running text."""

import itertools
import statistics
from typing import NamedTuple

import regex

from ocrtrain.layout.page import RegionKind
from ocrtrain.publishing.reflow.rows import PrintedRow, columns_of, usual_pitch

_FOOTNOTE_MARK = regex.compile(r"[*†‡¹²³⁴-⁹]|[(\[]\s?[\w*]{1,3}\s?[)\]]|(?:\d{1,3}|\p{Ll})[.)]?\s")
# The letters of a footnote are at most this wide, beside those of the text above it.
_SMALLER_TYPE = 0.92


class PageNote(NamedTuple):
    rows: list[PrintedRow]
    # The row of the running text whose paragraph it follows.
    anchor: PrintedRow


def split_notes(page: list[PrintedRow]) -> tuple[list[PrintedRow], list[PageNote]]:
    """The running text and the notes. Notes on a page that has nothing else count as its text."""
    outside_margins = [row for row in page if row.kind is not RegionKind.NOTE]
    if not outside_margins:
        return page, []
    text: list[PrintedRow] = []
    footnotes = []
    for column in columns_of(outside_margins):
        first = _first_footnote(column)
        text += column[:first]
        if column[first:]:
            footnotes.append(PageNote(column[first:], text[-1]))
    in_margins = (row for row in page if row.kind is RegionKind.NOTE)
    regions = (list(rows) for _, rows in itertools.groupby(in_margins, lambda row: row.region))
    beside = [PageNote(note, _beside(note[0], text)) for rows in regions for note in _at_gaps(rows)]
    return text, beside + footnotes


def _first_footnote(column: list[PrintedRow]) -> int:
    """It follows a gap, begins with a mark, and is in smaller type, as is all that is below it."""
    pitch = usual_pitch(column)
    for place in range(3, len(column)):
        has_gap = column[place].depth - column[place - 1].depth > 1.25 * pitch
        if has_gap and _FOOTNOTE_MARK.match(column[place].text):
            above, below = _letter_width(column[:place]), _letter_width(column[place:])
            if below < _SMALLER_TYPE * above:
                return place
    return len(column)


def _letter_width(rows: list[PrintedRow]) -> float:
    return statistics.median(row.width / len(row.text) for row in rows)


def _at_gaps(rows: list[PrintedRow]) -> list[list[PrintedRow]]:
    """One region may hold all the notes of a margin."""
    notes = [[rows[0]]]
    for above, row in itertools.pairwise(rows):
        if abs(row.depth - above.depth) > 2.2 * max(row.height, above.height):
            notes.append([])
        notes[-1].append(row)
    return notes


def _beside(note: PrintedRow, text: list[PrintedRow]) -> PrintedRow:
    def distance(row: PrintedRow) -> float:
        across = max(0, row.start - note.end, note.start - row.end)
        # A paragraph's short last row is far from the margin, so the depth counts for more.
        return across + 30 * abs(row.depth - note.depth)

    return min(text, key=distance)
