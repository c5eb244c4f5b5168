"""Word lists as people have them: plain, with a column of counts, or Hunspell's."""

import csv
import logging
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.runtime.files import read_text
from ocrtrain.text.normalise import normalise

_SEPARATORS = "\t;,|"
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)? ?%?")
# A fence or a rule of Markdown, the underlining of a title, or a spreadsheet's note.
_MARKUP = re.compile(r"(```|~~~)\w*|[-=_*|: ]{3,}|sep=.")
_QUOTED_ROW = re.compile(r'\A"([^"]+)"\Z')
_BULLET = re.compile(r"\A\s*[-*•] +")
_WORD_COLUMN = re.compile(r"words?|terms?|tokens?|wort|wörter|mots?", re.IGNORECASE)
_MOST_ROWS_OF_HEADING = 5
_TOTAL = re.compile(
    r"(grand |sub)?(total[e]?|totaal|sum|summe|somme|gesamt|insgesamt|итого|всего|合计|合計):?",
    re.IGNORECASE,
)

log = logging.getLogger(__name__)


def read_words(path: Path) -> list[str]:
    return parse_words(read_text(path), path)


def parse_words(text: str, name: object) -> list[str]:
    rows = [_BULLET.sub("", row) for row in _without_title(text.splitlines(), name)]
    if rows and rows[0].strip().isdecimal() and str(name).lower().endswith(".dic"):
        log.info("%s: taking it as Hunspell's. Only its stems are used, not their endings.", name)
        return [word for row in rows[1:] for word in normalise(row.split("/")[0]).split()[:1]]
    if (column := _named_column(rows, name)) is not None:
        return column
    table = _without_total([cells for cells in _cells(rows, name) if cells], name)
    counted = [number for number, cells in enumerate(table) if _has_count(cells)]
    # Rows above the first count are a title or a header, unless they are most of the list.
    if not counted or 2 * len(counted) < len(table):
        return [word for cells in table for cell in cells for word in cell.split()]
    heading = (
        f", nor the heading {' / '.join(map(' '.join, table[: counted[0]]))!r:.200}"
        if counted[0]
        else ""
    )
    log.info("%s: it has a column of counts. Those are not words%s.", name, heading)
    width = statistics.mode(len(table[number]) for number in counted)
    if width > 2 and _separator(rows):
        log.info("%s: of its %d columns, the first one with text is used.", name, width)
    separator = _separator(rows)
    return [word for cells in table[counted[0] :] for word in _words_of(cells, separator)]


def _without_title(all_rows: Sequence[str], name: object) -> list[str]:
    """The rows that are not blank, markup or a title.

    A title is a Markdown heading, or the first rows if they are set off from a list of single
    words, and have several words, a colon or underlining.
    """
    is_entry = [
        bool(row.strip(' \t,;"')) and not _MARKUP.fullmatch(row.strip()) for row in all_rows
    ]
    entries = [n for n, row in enumerate(all_rows) if is_entry[n] and not re.match(r"#+ ", row)]
    gap = next((n + 1 for n in entries[:3] if n + 1 < len(all_rows) and not is_entry[n + 1]), 0)
    if entries and all_rows[entries[0]].rstrip(" \t,;").endswith(":"):
        gap = max(gap, entries[0] + 1)
    above, below = ([all_rows[n] for n in entries if (n < gap) == is_above] for is_above in (1, 0))
    are_single = 2 * sum(len(_BULLET.sub("", row).split()) == 1 for row in below) > len(below)
    is_underlined = gap < len(all_rows) and re.fullmatch(r"={3,}|-{3,}", all_rows[gap].strip())
    if above and are_single and (is_underlined or all(map(_is_phrase, above))):
        log.info("%s: %.200r is taken for a title.", name, " / ".join(above))
        return below
    return above + below


def _is_phrase(row: str) -> bool:
    words = row.strip(' \t,;"').split()
    return row.rstrip(" \t,;").endswith(":") or (len(words) > 1 and not _has_count(words))


def _named_column(rows: Sequence[str], name: object) -> list[str] | None:
    """The words under a header such as `word`, if the list is a table that has one."""
    separator = _separator(rows)
    if not separator and not str(name).lower().endswith((".csv", ".tsv")):
        return None  # In a plain list, "word" is a word.
    table = _split(rows, separator or "\t", name)
    for number, cells in enumerate(table[:_MOST_ROWS_OF_HEADING]):
        columns = [n for n, cell in enumerate(cells) if _WORD_COLUMN.fullmatch(cell)]
        if columns and number + 1 < len(table) and not _has_count(list(filter(None, cells))):
            log.info("%s: its words are those under the heading %r.", name, cells[columns[0]])
            below = table[number + 1 :]
            kept = len(_without_total([list(filter(None, row)) for row in below], name))
            entries = (" ".join(row[columns[0] : columns[0] + 1]) for row in below[:kept])
            return [word for entry in entries for word in entry.split()]
    return None


def _without_total(table: list[list[str]], name: object) -> list[list[str]]:
    """Without a last row that adds up the counts above it, or that counts the rows."""
    if len(table) < 3 or not _TOTAL.fullmatch(" ".join(_texts(table[-1]))):
        return table
    counts = [_last_number(cells) for cells in table if _has_count(cells)]
    # "total" is a word too, and may be the list's last. As a word, it has no larger a count than
    # all the others together.
    if not _has_count(table[-1]) or counts[-1] < 0.99 * sum(counts[:-1]):
        return table
    log.info("%s: its last row, %.200r, is taken for a sum.", name, " ".join(table[-1]))
    return table[:-1]


def _last_number(cells: Sequence[str]) -> float:
    """A mark before three digits sets off thousands. Any other is a decimal point."""
    cell = next(cell for cell in reversed(cells) if _NUMBER.fullmatch(cell))
    digits = re.sub(r"(?<!^0)[.,](?=\d{3}(?!\d))|[' %]", "", cell)
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return 0


def _texts(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if not _NUMBER.fullmatch(cell)]


def _separator(rows: Sequence[str]) -> str | None:
    """One that most rows have. A comma between digits is part of a number."""
    for separator in _SEPARATORS:
        pattern = re.compile(r"(?<!\d),|,(?!\d)" if separator == "," else re.escape(separator))
        if 2 * sum(bool(pattern.search(row)) for row in rows) > len(rows):
            return separator
    return None


def _cells(rows: Sequence[str], name: object) -> list[list[str]]:
    if not (separator := _separator(rows)):
        return [_QUOTED_ROW.sub(r"\1", normalise(row)).split() for row in rows]
    return [list(filter(None, cells)) for cells in _split(rows, separator, name)]


def _split(rows: Sequence[str], separator: str, name: object) -> list[list[str]]:
    try:
        # Row by row, so that a stray quotation mark cannot swallow the rows after it.
        split = (
            next(csv.reader([row], delimiter=separator, skipinitialspace=True)) for row in rows
        )
        return [list(map(normalise, cells)) for cells in split]
    except csv.Error as error:
        raise DataError(f"{name}: it is no word list ({error}). Give one word a row.") from error


def _has_count(cells: Sequence[str]) -> bool:
    numbers = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
    return any(numbers[:2] + numbers[-1:]) and not all(numbers)


def _words_of(cells: Sequence[str], separator: str | None) -> list[str]:
    texts = _texts(cells)
    return " ".join(texts[:1] if separator else texts).split()
