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
_QUOTED = r'"(?:[^"]|"")++"'

log = logging.getLogger(__name__)


def read_replacements(path: Path) -> dict[str, str]:
    numbered = enumerate(map(str.strip, read_text(path).splitlines()), 1)
    rows = _without_heading(
        {n: row for n, row in numbered if row and not _NO_RULE.fullmatch(row)}, path
    )
    cells = _spreadsheet_cells(rows) or {number: row.split() for number, row in rows.items()}
    replacements: dict[str, str] = {}
    for number, fields in cells.items():
        if len(fields) == 3 and fields[1] in _ARROWS:
            fields = [fields[0], fields[2]]
        old, new, *extra = (*map(_unescape, fields), "")
        if any(extra) or replacements.setdefault(old, new) != new:
            raise DataError(
                f"{path}, row {number}: expected FROM and TO, with each FROM in one row only; "
                f"found {rows[number]!r}. Write a space as U+0020, and start a comment with '# '."
            )
    if not replacements:
        raise DataError(f"{path}: the character map is empty. Write rows of FROM and TO.")
    return replacements


def _without_heading(rows: dict[int, str], path: Path) -> dict[int, str]:
    """Drops the titles and the header. A first row that may be a title or a rule is refused."""
    doubtful = None
    for number, row in rows.items():
        words = _CELL_BREAK.sub(" ", row.replace('"', " ")).split()
        if [word.lower() for word in words if word not in _ARROWS] in _HEADERS:
            return {later: text for later, text in rows.items() if later > number}
        if words and not _reads_as_title(words):
            break
        if len(words) > 2:
            log.info("%s, row %d: %r is taken for a title.", path, number, row)
        elif words:
            doubtful = doubtful or number
    else:
        number = max(rows, default=0) + 1
    if doubtful:
        raise DataError(
            f"{path}, row {doubtful}: {rows[doubtful]!r} may be a title or a replacement. If it "
            "is a title, start it with '# '. If not, put the row `FROM TO` above it."
        )
    return {later: text for later, text in rows.items() if later >= number}


def _reads_as_title(words: list[str]) -> bool:
    """A rule has a short FROM or TO, an arrow, or two spellings of one word, as in `vnd und`."""
    first, second = (*words, "")[:2]
    letters = sum(character.isalpha() for character in first)
    if re.match(r"(?i)U\+", first) or second in _ARROWS or first.startswith("&"):
        return False
    if not second:
        return letters > 2
    if letters < 2:  # as in "A map of old letters" or "1650 edition"
        return len(second) > 2 and second.isalpha() and (len(words) > 3 or len(first) > 3)
    is_sign = len(_unescape(second)) == 1 and not second.isdecimal() and len(words) < 4
    is_alike = difflib.SequenceMatcher(None, _plain(first), _plain(second)).ratio() >= 0.5
    return not (is_sign or (is_alike and len(first) <= len(second) + 2))


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKD", word[:100]).casefold()


def _spreadsheet_cells(rows: dict[int, str]) -> dict[int, list[str]]:
    """The cells, if every row is two cells of CSV. The row `q; que` has a space, so it is not."""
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
