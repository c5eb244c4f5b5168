"""The file of a character map: rows of `FROM TO`, or `FROM` alone to delete."""

import logging
import re
import unicodedata
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.runtime.files import read_text

_ARROWS = ("->", "=>", "→", "=")
_HEADERS = (["from", "to"], ["old", "new"], ["source", "target"])
_QUOTED = r'"(?:[^"]|"")++"'

log = logging.getLogger(__name__)


def read_replacements(path: Path) -> dict[str, str]:
    rows = {
        number: row.strip()
        for number, row in enumerate(read_text(path).splitlines(), 1)
        if row.strip() and not row.startswith(("# ", "sep="))
    }
    cells = _spreadsheet_cells(rows) or {number: row.split() for number, row in rows.items()}
    replacements: dict[str, str] = {}
    for number, fields in cells.items():
        if len(fields) == 3 and fields[1] in _ARROWS:
            fields = [fields[0], fields[2]]
        old, new, *extra = (*map(_unescape, fields), "")
        if not replacements and [old.lower(), new.lower()] in _HEADERS:
            continue
        if any(extra) or replacements.setdefault(old, new) != new:
            raise DataError(
                f"{path}, row {number}: expected FROM and TO, with each FROM in one row only; "
                f"found {rows[number]!r}. Write a space as U+0020, and start a comment with '# '."
            )
    if not replacements:
        raise DataError(f"{path}: the character map is empty. Write rows of FROM and TO.")
    first, *others = replacements
    if len(first) > 3 and others and all(len(old) <= 3 for old in others):
        log.warning(
            "%s: %r is replaced too. If it is a title, start its row with '# '.", path, first
        )
    return replacements


def _spreadsheet_cells(rows: dict[int, str]) -> dict[int, list[str]]:
    """If every row is two cells of CSV. `q; que` is not, as it has a space."""
    for separator in ",;":
        cell = rf"{_QUOTED}|[^\s{separator}]+"
        two_cells = re.compile(rf"({cell}){separator}+({cell})?{separator}*")
        filled = {n: row for n, row in rows.items() if row.strip(separator)}
        matches = {n: match for n, row in filled.items() if (match := two_cells.fullmatch(row))}
        if len(matches) == len(filled) and any(match[2] for match in matches.values()):
            return {number: list(match.groups("")) for number, match in matches.items()}
    return {}


def _unescape(field: str) -> str:
    """U+XXXX stands for a character, and quotation marks around a field are a spreadsheet's."""
    if re.fullmatch(_QUOTED, field):
        field = field[1:-1].replace('""', '"')
    code = r"U\+(?!D[89A-F]..(?![0-9A-F]))((?:10|0?[0-9A-F])?[0-9A-F]{4})"
    text = re.sub(code, lambda match: chr(int(match[1], 16)), field, flags=re.IGNORECASE)
    return unicodedata.normalize("NFC", text)
