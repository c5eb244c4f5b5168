"""The file of a character map: rows of `FROM TO`, or `FROM` alone to delete."""

import difflib
import logging
import re
import unicodedata
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.runtime.files import read_text

_ARROWS = ("->", "=>", "→", "=")
_HEADERS = (["from", "to"], ["old", "new"], ["source", "target"], ["find", "replace"])
_CELL_BREAK = re.compile(r"[\s,;]+")
# A comment, a spreadsheet's note of its separator, or a fence or rule of Markdown.
_NO_RULE = re.compile(r"#+ .*|sep=.|```\w*|-{3,}|={3,}")
_MOST_ROWS_OF_HEADING = 6
_QUOTED = r'"(?:[^"]|"")++"'

log = logging.getLogger(__name__)


def read_replacements(path: Path) -> dict[str, str]:
    numbered = enumerate(read_text(path).splitlines(), 1)
    rows = {n: row for n, row in numbered if row.strip() and not _NO_RULE.fullmatch(row.strip())}
    cells = _cells_under_header(rows)
    if cells is None:
        cells = _cells(_without_titles(rows, path))
        if len(cells) > 1 and all(
            len(row) == 2 and row[0][1:].endswith(";") for row in cells.values()
        ):
            raise DataError(
                f"{path}, row {min(cells)}: the semicolons may be separators, or be replaced too. "
                "Put the row `FROM;TO` above for the first, or `FROM TO` for the second."
            )
    replacements: dict[str, str] = {}
    for number, fields in cells.items():
        if len(fields) == 3 and fields[1] in _ARROWS:
            fields = [fields[0], fields[2]]
        old, new, *extra = (*map(_unescape, fields), "")
        if not old or any(extra) or replacements.setdefault(old, new) != new:
            raise DataError(
                f"{path}, row {number}: expected FROM and TO, with each FROM in one row only; "
                f"found {rows[number].strip()!r}. Write a space as U+0020, and start a comment "
                "with '# '."
            )
    if not replacements:
        raise DataError(f"{path}: the character map is empty. Write rows of FROM and TO.")
    return replacements


def _cells_under_header(rows: dict[int, str]) -> dict[int, list[str]] | None:
    """FROM and TO of each row below the header, which shows the columns. None without one."""
    for number, row in list(rows.items())[:_MOST_ROWS_OF_HEADING]:
        names = [name.lower() for name in _words(row) if name not in _ARROWS]
        if not (header := next((pair for pair in _HEADERS if set(pair) <= set(names[:3])), None)):
            continue
        below = {later: text for later, text in rows.items() if later > number}
        separator = next((each for each in "\t;," if each in row), None)
        if not separator:
            if names == header:
                return _cells(below)
            continue
        names = [_unescape(name).lower() for name in _csv_cells(row, separator)]
        if not set(header) <= set(names):
            continue
        table = {later: _csv_cells(text, separator) for later, text in below.items()}
        return {
            later: [_cell(cells, names.index(name)) for name in header] + cells[len(names) :]
            for later, cells in table.items()
            if any(cells)
        }
    return None


def _csv_cells(row: str, separator: str) -> list[str]:
    """The cells of a row. They keep their quotation marks, which `_unescape` removes."""
    cell = rf"(?:\A|{separator}) *({_QUOTED}(?= *(?:{separator}|\Z))|[^{separator}]*)"
    return [found.strip() for found in re.findall(cell, f" {row}")]


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _words(row: str) -> list[str]:
    return _CELL_BREAK.sub(" ", row.replace('"', " ")).split()


def _without_titles(rows: dict[int, str], path: Path) -> dict[int, str]:
    """The rows below any title. A top row that could be either a title or a rule is an error."""
    for number, row in rows.items():
        words = _words(row)
        if not words or not _reads_as_title(words):
            return {later: text for later, text in rows.items() if later >= number}
        if len(words) < 3:
            raise DataError(
                f"{path}, row {number}: {row.strip()!r} may be a title or a replacement. If it "
                "is a title, start it with '# '. If not, put the row `FROM TO` above it."
            )
        log.info("%s, row %d: %r is taken for a title.", path, number, row.strip())
    return {}


def _reads_as_title(words: list[str]) -> bool:
    """Whether a row is no rule. A rule has a short side, an arrow, or two like words: `vnd und`."""
    first, second = (*words, "")[:2]
    letters = sum(character.isalpha() for character in first)
    if re.match(r"(?i)U\+", first) or second in _ARROWS or first.startswith("&"):
        return False
    if not second:
        return letters > 2
    if letters < 2:  # as in "A map of old letters" or "1650 edition"
        return len(second) > 2 and second.isalpha() and (len(words) > 3 or len(first) > 3)
    is_sign = len(_unescape(second)) == 1 and not second.isdecimal() and len(words) < 4
    is_alike = difflib.SequenceMatcher(None, _plain(first), _plain(second)).ratio() > 0.6
    is_respelling = is_alike and first[0].isupper() == second[0].isupper()
    return not (is_sign or is_respelling)


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKD", word[:100]).casefold()


def _cells(rows: dict[int, str]) -> dict[int, list[str]]:
    """Those of CSV if every row reads as that, and else the words of each row.

    Commas and semicolons can be replaced themselves, as in the row `q; que`. So a space may stand
    only next to a comma, and only if there are several rows and each has one.
    """
    for separator in ",;":
        filled = {n: row.strip() for n, row in rows.items() if row.strip(f"{separator} \t")}
        table = {number: _csv_cells(row, separator) for number, row in filled.items()}
        has_spaces = any(" " in re.sub(_QUOTED, "", row) for row in filled.values())
        is_table = all(len(cells) > 1 and cells[0] for cells in table.values())
        if not is_table or not any(any(cells[1:]) for cells in table.values()):
            continue
        has_words = any(re.search(r"\s", re.sub(_QUOTED, "", c)) for r in table.values() for c in r)
        if not has_words and (not has_spaces or (separator == "," and len(table) > 1)):
            return {number: [cell for cell in cells if cell] for number, cells in table.items()}
    return {number: row.split() for number, row in rows.items()}


def _unescape(field: str) -> str:
    """U+XXXX stands for a character, and quotation marks around a field are a spreadsheet's."""
    if re.fullmatch(_QUOTED, field):
        field = field[1:-1].replace('""', '"')
    code = r"U\+(?!D[89A-F]..(?![0-9A-F]))((?:10|0?[0-9A-F])?[0-9A-F]{4})"
    text = re.sub(code, lambda match: chr(int(match[1], 16)), field, flags=re.IGNORECASE)
    return unicodedata.normalize("NFC", text)
