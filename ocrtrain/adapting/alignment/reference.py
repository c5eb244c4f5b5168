"""The existing text of a book."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import regex

from ocrtrain.adapting.alignment.folding import HYPHENS, UNSPACED, fold
from ocrtrain.adapting.alignment.markup import plain_text
from ocrtrain.adapting.alignment.seeds import SeedIndex
from ocrtrain.adapting.alignment.spelling import Spelling
from ocrtrain.data.pairs import is_junk
from ocrtrain.errors import DataError
from ocrtrain.runtime.files import PathLike, decode_text, reading

MAX_TEXT_BYTES = 20_000_000

_LETTERS = rf"[\p{{L}}\p{{M}}\u200c\u200d--{UNSPACED}]+"
_WORD = regex.compile(rf"(?V1){_LETTERS}(?:['’{regex.escape(HYPHENS)}]{_LETTERS})*")
_OTHER_FORMATS = (
    (re.compile(rb"%PDF-"), "a PDF"),
    (re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf"), "a document, e-book or archive"),
    (re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|tei)"), "HTML or XML"),
)


class Reference:
    """A text as one long row. It keeps its index, so aligning to it again is cheap."""

    def __init__(self, parts: Iterable[str], source: str = "the text") -> None:
        self.source = source
        self.text, self.breaks, self.seams, self.markup = plain_text(parts)
        if not any(map(str.isalpha, self.text)):
            raise DataError(f"{source}: it holds no words. Give the text of the book.")

    @staticmethod
    def of_pages(pages: Mapping[str, str], source: str = "the text layer") -> "Reference":
        """From each page's text, in the book's order. A line is looked for on every page."""
        _require_size(sum(len(text.encode(errors="replace")) for text in pages.values()), source)
        return Reference(pages.values(), source)

    def words(self) -> Counter[str]:
        """As they are spelt, without the punctuation around them."""
        return Counter(match[0] for match in _WORD.finditer(self.text))

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.folded)

    @cached_property
    def index(self) -> SeedIndex:
        return SeedIndex(self.folded)


def load_reference(path: PathLike) -> Reference:
    """One text file, or a folder's `.txt` files in the order of their names and numbers."""
    path = Path(path)
    parts, size = [], 0
    for file in _text_files(path) if path.is_dir() else [path]:
        with reading(file) as opened:
            data = opened.read(MAX_TEXT_BYTES + 1)
        for start, kind in _OTHER_FORMATS:
            if start.match(data):
                raise DataError(f"{file}: this is {kind}. Save the book as plain text, in UTF-8.")
        size += len(data)
        _require_size(size, str(path))
        parts.append(decode_text(data, file, is_excerpt=True))
    return Reference(parts, str(path))


def _text_files(folder: Path) -> list[Path]:
    names = (file.relative_to(folder) for file in folder.rglob("*.[tT][xX][tT]"))
    wanted = [name for name in names if not any(map(is_junk, name.parts))]
    if not wanted:
        raise DataError(
            f"{folder}: it holds no .txt files. Give one text file, or a folder with one for each "
            "page."
        )
    return [folder / name for name in sorted(wanted, key=_page_order)]


def _page_order(name: Path) -> str:
    """Page 2 comes before page 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.as_posix().casefold())


def _require_size(size: int, source: str) -> None:
    if size > MAX_TEXT_BYTES:
        raise DataError(
            f"{source}: the text is over the limit of {MAX_TEXT_BYTES // 1_000_000} MB. Give only "
            "the volume that was scanned."
        )
