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

log = logging.getLogger(__name__)


def read_words(path: Path) -> list[str]:
    return parse_words(read_text(path), path)


def parse_words(text: str, name: object) -> list[str]:
    rows = [row for row in text.splitlines() if row.strip()]
    if rows and rows[0].strip().isdecimal() and str(name).lower().endswith(".dic"):
        log.info("%s: taking it as Hunspell's. Only its stems are used, not their endings.", name)
        return [word for row in rows[1:] for word in normalise(row.split("/")[0]).split()[:1]]
    table = [cells for cells in _cells(rows, name) if cells]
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
    return [word for cells in table[counted[0] :] for word in _words_of(cells, _separator(rows))]


def _separator(rows: Sequence[str]) -> str | None:
    """One that most rows have. A comma between digits is part of a number."""
    for separator in _SEPARATORS:
        pattern = re.compile(r"(?<!\d),|,(?!\d)" if separator == "," else re.escape(separator))
        if 2 * sum(bool(pattern.search(row)) for row in rows) > len(rows):
            return separator
    return None


def _cells(rows: Sequence[str], name: object) -> list[list[str]]:
    if not (separator := _separator(rows)):
        return [normalise(row).split() for row in rows]
    try:
        # Row by row, so that a stray quotation mark cannot swallow the rows after it.
        split = (
            next(csv.reader([row], delimiter=separator, skipinitialspace=True)) for row in rows
        )
        return [list(filter(None, map(normalise, cells))) for cells in split]
    except csv.Error as error:
        raise DataError(f"{name}: it is no word list ({error}). Give one word a row.") from error


def _has_count(cells: Sequence[str]) -> bool:
    numbers = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
    return any(numbers[:2] + numbers[-1:]) and not all(numbers)


def _words_of(cells: Sequence[str], separator: str | None) -> list[str]:
    texts = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
    return " ".join(texts[:1] if separator else texts).split()
