"""A table with a line image and its text in each row: CSV, tab-separated, or JSON Lines.

PaddleOCR's has tabs and no header. EasyOCR's has the header `filename,words`. Neither quotes its
text, but a spreadsheet that saves them does. Hugging Face's has a `file_name` in each object.
"""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrtrain.data.line import Rejection
from ocrtrain.data.notices import Notice
from ocrtrain.data.readers.file_list import listed_column
from ocrtrain.data.readers.interface import Candidate, Label
from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind
from ocrtrain.images.loading import IMAGE_SUFFIXES
from ocrtrain.runtime.files import read_text, text_encoding

SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl")

_SEPARATORS = "\t;|,"
# What the text's column may be called. A later name serves only if there is no earlier one.
_TEXT_COLUMNS = (
    *("groundtruth", "gt", "truth", "text", "words", "transcription", "transcript"),
    *("label", "labels", "sentence", "caption"),
)
_IMAGE_ENDING = f"(?:{'|'.join(map(re.escape, IMAGE_SUFFIXES))})"
_IMAGE_CELL = re.compile(rf'[^\t\n]+{_IMAGE_ENDING}(?:"\])?', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n|\r|\n")
_SAMPLED_ROWS = 50
_QUOTES_DROPPED = (
    "Texts in quotation marks are read as a spreadsheet saves them, without the marks. If those "
    'are printed, write """text"""'
)


class _Row(NamedTuple):
    number: int
    cells: list[str]


class _Columns(NamedTuple):
    image: int
    text: int
    # Whether the text is the last column, so that it may hold the separator without quotes.
    text_is_last: bool


def recognises(file: Candidate) -> bool:
    if file.suffix == ".jsonl":
        return True
    if file.file_kind != FileKind.TEXT:
        return False
    start = file.start.decode(text_encoding(file.start), errors="ignore")
    start = _without_fences(start)
    return _is_json_lines(start) or (_separator(start) is not None and not listed_column(start))


def read(path: Path) -> Iterator[Label | Rejection | Notice]:
    text = _without_fences(read_text(path))
    if _is_json_lines(text) or path.suffix.lower() == ".jsonl":
        yield from _json_labels(text, path)
    else:
        yield from _separated_labels(text, path)


def _without_fences(text: str) -> str:
    """A table that was copied from Markdown. The rows keep their numbers."""
    return re.sub(r"(?<![^\r\n\ufeff])```\w*(?![^\r\n])", "", text)


def _labels(image: str, text: str, row: int, path: Path) -> Iterator[Label | Rejection]:
    place = f"{path}, row {row}"
    if not _is_image(image):
        yield Rejection(place, "row without an image")
    elif re.match(r'\s*(\[\s*)?\{\s*"', text):
        yield Rejection(
            place, "label that is no text", "it is JSON, as for finding or parsing text"
        )
    elif text.strip() in ("#NAME?", "#VALUE!", "#REF!", "#ERROR!"):
        detail = f"a spreadsheet took it for a formula and wrote {text.strip()}; type it again"
        yield Rejection(place, "label that is no text", detail)
    else:
        # PaddleOCR lets several images share a label.
        names = re.findall(r'"([^"]+)"', image) if image.startswith('["') else [image.strip()]
        yield from (Label(text, name, row) for name in names)


def _is_image(cell: str) -> bool:
    return bool(_IMAGE_CELL.fullmatch(cell.strip()))


def _text_column(names: Sequence[str]) -> int | None:
    plain = [re.sub(r"[\W_]", "", name).lower() for name in names]
    return next((plain.index(name) for name in _TEXT_COLUMNS if name in plain), None)


def _no_text_column(path: Path, names: Sequence[str]) -> DataError:
    found = f"its columns are {', '.join(filter(None, names))[:200]}" if any(names) else "no header"
    return DataError(
        f"{path}: nothing tells which column has the text ({found}). Call that column `text`."
    )


def _is_json_lines(text: str) -> bool:
    return bool(re.match(r'[\ufeff\s\[]*\{\s*"', text))


def _json_objects(text: str, path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    """One in each row, or all in one array."""
    is_array = text.lstrip().startswith("[")
    for number, row in enumerate([text] if is_array else _LINE_END.split(text), 1):
        if not row.strip():
            continue
        try:
            # A label such as 1.50 stays as it is written.
            parsed = json.loads(row, parse_int=str, parse_float=str)
            json.dumps(parsed, ensure_ascii=False).encode()  # fails on half a surrogate pair
            objects = [dict(item.items()) for item in (parsed if is_array else [parsed])]
        except (ValueError, AttributeError, RecursionError) as error:
            raise DataError(
                f"{path}, row {number}: expected one JSON object, found {row[:60]!r}. Correct it."
            ) from error
        yield from enumerate(objects, number)


def _json_labels(text: str, path: Path) -> Iterator[Label | Rejection]:
    for number, values in _json_objects(text, path):
        strings = {key: value for key, value in values.items() if isinstance(value, str)}
        key = next((k for k in ("file_name", *strings) if _is_image(strings.get(k, ""))), "")
        image, others = strings.get(key, ""), [name for name in values if name != key]
        column = 0 if len(others) == 1 else _text_column(others)
        if column is None and image and others:
            raise _no_text_column(path, list(values))
        label = "" if column is None else strings.get(others[column], "")
        yield from _labels(image, label, number, path)


def _separator(text: str) -> str | None:
    """The one that most often sets an image's name apart from a text. None if it is no table."""
    lines = [line for line in _LINE_END.split(text[: 1 << 16]) if line.strip()][:_SAMPLED_ROWS]

    def count(separator: str) -> int:
        found, has_header = 0, False
        for line in lines:
            cells = [cell for part in line.split(separator) if (cell := part.strip(' "'))]
            images = [position for position, cell in enumerate(cells) if _is_image(cell)]
            has_header |= not images and len(cells) > 1 and _text_column(cells) is not None
            # Without a header, `scans,1/a.png` is a path in a list.
            may_be_last = has_header or separator == "\t"
            found += bool(images and len(cells) > 1 and (may_be_last or images[0] < len(cells) - 1))
        return found

    best = max(_SEPARATORS, key=count)
    return best if count(best) else None


def _separated_labels(text: str, path: Path) -> Iterator[Label | Rejection | Notice]:
    separator = _separator(text) or ","
    quoted = _is_quoted(text, separator)
    if quoted and separator == "\t" and re.search(r'\A[^"]*\t"(?!.*"")', text, re.DOTALL):
        yield Notice(str(path), _QUOTES_DROPPED)
    rows = [row for row in _rows(text, separator, quoted, path) if "".join(row.cells).strip()]
    first = next((i for i, row in enumerate(rows) if any(map(_is_image, row.cells))), None)
    if first is None:
        raise DataError(f"{path}: no row names an image. Write an image and its text in each.")
    above, rows = rows[:first], rows[first:]
    # Whatever is above the header is a title, and so is a row with one cell.
    headers = [row.cells for row in above if sum(bool(cell.strip()) for cell in row.cells) > 1]
    header = next((cells for cells in headers if _text_column(cells) is not None), None)
    header = header or next(reversed(headers), [])
    columns = _columns(header, rows, separator, path)
    if header and _text_column(header) is None:
        source = f"{path}: {_cell(header, columns.text)}"
        yield Notice(source, "This column is taken to hold the text", logging.INFO)
    # A spreadsheet pads every row to the widest. One row that ends so may end in a comma.
    padded = all(not row.cells[-1] for row in rows) and (len(rows) > 1 or separator != ",")
    padded |= bool(header) and not header[-1]
    for number, cells in rows:
        if cells == header:
            continue
        parts = cells[columns.text :] if columns.text_is_last else [_cell(cells, columns.text)]
        while padded and parts and not parts[-1]:
            parts.pop()
        label = separator.join(parts)
        yield from _labels(_cell(cells, columns.image), label, number, path)


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _columns(header: list[str], rows: list[_Row], separator: str, path: Path) -> _Columns:
    image = next(column for column, cell in enumerate(rows[0].cells) if _is_image(cell))
    named = [column for column, name in enumerate(header) if name.strip() and column != image]
    text = _text_column([name * (column != image) for column, name in enumerate(header)])
    if text is None and len(named) > 1:
        raise _no_text_column(path, header)
    if text is None and not named:
        if image == 1 and not any("".join(row.cells[2:]) for row in rows):
            return _Columns(image, text=0, text_is_last=False)
        # Commas occur in texts, but a tab is always the start of another column.
        extra = sum(any(cell.strip() for cell in row.cells[image + 2 :]) for row in rows)
        if separator == "\t" and 2 * extra > len(rows):
            raise _no_text_column(path, header)
        return _Columns(image, text=image + 1, text_is_last=True)
    text = named[0] if text is None else text
    is_last = text >= max(image, *named)
    if not is_last:
        width = max(image, *named) + 1
        for number, cells in rows:
            if "".join(cells[width:]).strip():
                raise DataError(
                    f"{path}, row {number}: it has more cells than the header. Put quotation "
                    f"marks around a text that has {separator!r} in it."
                )
    return _Columns(image, text, is_last)


def _is_quoted(text: str, separator: str) -> bool:
    """Whether its quotation marks are CSV's own. In a table that has none, they are printed."""
    boundary = rf"[{separator}\r\n]"
    quoted_cell = re.compile(rf'(?:\A|(?<={boundary})) *+"((?:[^"]++|"")*+)" *+(?={boundary}|\Z)')
    cells = quoted_cell.findall(text)
    if not cells or '"' in quoted_cell.sub("", text):
        return False
    # A quotation may open in one row's text and close in a later one's.
    next_row = re.compile(rf"[\r\n][^\r\n{separator}]+{_IMAGE_ENDING}{boundary}", re.IGNORECASE)
    if any(map(next_row.search, cells)):
        return False
    needed = all(re.search(r'[,;"\t\r\n]', cell) for cell in cells)
    return separator != "\t" or needed or any(map(_is_image, cells))


def _rows(text: str, separator: str, quoted: bool, path: Path) -> Iterator[_Row]:
    if not quoted:
        lines = enumerate(_LINE_END.split(text), 1)
        yield from (_Row(number, line.split(separator)) for number, line in lines)
        return
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from (_Row(reader.line_num, cells) for cells in reader)
    except csv.Error as error:
        raise DataError(f"{path}, row {reader.line_num}: {error}. Correct the row.") from error
