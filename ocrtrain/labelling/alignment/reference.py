"""The existing text of a book."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import ftfy
import regex

from ocrtrain.book.own_files import is_output
from ocrtrain.data.pairs import is_junk
from ocrtrain.errors import DataError
from ocrtrain.formats.documents import DOCUMENT_SUFFIXES, FORMAT_NAMES, is_document, read_document
from ocrtrain.labelling.alignment.folding import fold
from ocrtrain.labelling.alignment.markup import plain_text
from ocrtrain.labelling.alignment.seeds import SeedIndex
from ocrtrain.runtime.files import PathLike, decode_text, reading
from ocrtrain.text.writing import HYPHENS, UNSPACED

MAX_TEXT_BYTES = 20_000_000

_LETTERS = rf"[\p{{L}}\p{{M}}\u200c\u200d--{UNSPACED}]+"
_WORD = regex.compile(rf"(?V1){_LETTERS}(?:['’{regex.escape(HYPHENS)}]{_LETTERS})*")
_PLAIN_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]{2,}")
_OTHER_FORMATS = (
    (re.compile(rb"%PDF-"), "a PDF"),
    (re.compile(rb"\xd0\xcf\x11\xe0|\{\\rtf"), "RTF, or an old or locked Word document"),
    (re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype)"), "XML of an unknown kind"),
)
_ABOUT_THE_FILES = re.compile("readme|licen[cs]e", re.IGNORECASE)

log = logging.getLogger(__name__)


class Reference:
    """A text as one long row. It keeps its index, so aligning to it again is cheap."""

    def __init__(self, parts: Iterable[str], source: str = "the text") -> None:
        self.source = source
        # As it was given. A text that was decoded wrongly once, as in "nÃ¶tig", is put right.
        self.rows = "\n".join(map(ftfy.fix_encoding, parts))
        self.text, self.breaks, self.seams, self.markup = plain_text([self.rows])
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

    def letters_in_words(self, reading: str) -> int:
        """How many characters of `reading` lie in words that the text has."""
        words = _PLAIN_WORD.findall(fold(reading))
        return sum(len(word) for word in words if word in self._plain_words)

    @cached_property
    def _plain_words(self) -> frozenset[str]:
        return frozenset(_PLAIN_WORD.findall(self.folded))

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def index(self) -> SeedIndex:
        return SeedIndex(self.folded)


def load_reference(path: PathLike) -> Reference:
    """One text or document, or those in a folder, in the order of their names and numbers."""
    path = Path(path)
    if is_output(path):
        raise DataError(
            f"{path}: this is what ocrtrain has read, or a line folder, and no text of the book. "
            "A model would learn its own errors from it. Give an edition, or leave --text out."
        )
    parts, size = [], 0
    for file in _text_files(path) if path.is_dir() else [path]:
        parts.append(read_document(file) if is_document(file) else _plain_text_of(file))
        size += len(parts[-1].encode(errors="replace"))
        _require_size(size, str(path))
    return Reference(parts, str(path))


def _plain_text_of(file: Path) -> str:
    with reading(file) as opened:
        data = opened.read(MAX_TEXT_BYTES + 1)
    for start, kind in _OTHER_FORMATS:
        if start.match(data):
            raise DataError(f"{file}: this is {kind}. Save the book as {FORMAT_NAMES}.")
    _require_size(len(data), str(file))
    return decode_text(data, file, is_excerpt=True)


def _text_files(folder: Path) -> list[Path]:
    """Its `.txt` files, or else its documents. Those beside plain texts may be anything."""
    names = sorted((file.relative_to(folder) for file in folder.rglob("*.*")), key=_page_order)
    files = [folder / name for name in names if not any(map(is_junk, name.parts))]
    files = [file for file in files if not is_output(file)]
    texts = [file for file in files if file.suffix.lower() == ".txt"]
    documents = _documents_among(files)
    if documents and all(_ABOUT_THE_FILES.match(file.name) for file in texts):
        return documents
    if not texts:
        raise DataError(
            f"{folder}: it holds no .txt files and no documents. Give the book as {FORMAT_NAMES}, "
            "or a folder with such a file for each page."
        )
    if documents:
        log.warning("Only the .txt files in %s are read, and not %s.", folder, documents[0])
    return texts


def _documents_among(files: list[Path]) -> list[Path]:
    """An export may have each page as both ALTO and PAGE, in folders of those names."""
    by_page: dict[tuple[str, ...], Path] = {}
    for file in files:
        if file.suffix.lower() in DOCUMENT_SUFFIXES and file.is_file() and is_document(file):
            folders = (name for name in file.parent.parts if name.lower() not in ("alto", "page"))
            by_page.setdefault((*folders, file.stem), file)
    return list(by_page.values())


def _page_order(name: Path) -> str:
    """Page 2 comes before page 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.as_posix().casefold())


def _require_size(size: int, source: str) -> None:
    if size > MAX_TEXT_BYTES:
        raise DataError(
            f"{source}: the text is over the limit of {MAX_TEXT_BYTES // 1_000_000} MB. Give only "
            "the volume that was scanned."
        )
