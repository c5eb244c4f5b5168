"""The plain text of e-books and other marked-up documents."""

import re
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.formats.documents.archive import opened_archive
from ocrtrain.formats.documents.docx import docx_text
from ocrtrain.formats.documents.epub import EPUB_CONTAINER, epub_text
from ocrtrain.formats.documents.html import html_text
from ocrtrain.formats.documents.parsing import MAX_MARKUP_BYTES, require_markup_size, xml_tree
from ocrtrain.formats.documents.tei import tei_text
from ocrtrain.formats.documents.transcriptions import alto_text, page_xml_text
from ocrtrain.formats.xml_tree import root_tag
from ocrtrain.runtime.files import read_start, reading

_HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".hocr")
DOCUMENT_SUFFIXES = (".epub", ".docx", ".tei", ".xml", *_HTML_SUFFIXES)
FORMAT_NAMES = "plain text, EPUB, HTML, TEI, DOCX, ALTO or PAGE"

_XML_ROOTS = ("TEI", "TEI.2", "teiCorpus", "PcGts", "alto")
_ZIP_SIGNATURE = b"PK\x03\x04"
# An old TEI file may declare many entities before its first element.
_START_BYTES = 1 << 16
# An entity's value may hold tags, which must not be taken for the root element.
_ENTITY_DECLARATION = re.compile(rb"""<!ENTITY[\s\w%.-]{1,99}("[^"]*"|'[^']*')""")


def is_document(path: Path) -> bool:
    """Whether its start or its name shows one of the formats that `read_document` takes."""
    start = read_start(path, _START_BYTES)
    return start.startswith(_ZIP_SIGNATURE) or _root(start) in _XML_ROOTS or _is_html(path, start)


def read_document(path: Path) -> str:
    """The text of an EPUB, HTML, TEI, DOCX, ALTO or PAGE file, as its book would print it.

    Paragraphs and lines end in line feeds, and a broken word keeps its hyphen before one. Notes
    come after the running text, and `[*]` stands where one was called.
    """
    start = read_start(path, _START_BYTES)
    if start.startswith(_ZIP_SIGNATURE):
        return _archive_text(path)
    with reading(path) as file:
        data = file.read(MAX_MARKUP_BYTES + 1)
    require_markup_size(len(data), path)
    if _root(start) in _XML_ROOTS:
        root = xml_tree(data, path)
        if root.tag == "alto":
            return alto_text(root)
        return page_xml_text(root) if root.tag == "PcGts" else tei_text(root, path)
    if _is_html(path, start):
        return html_text(data, path)
    raise DataError(f"{path}: this is no known kind of document. Save the book as {FORMAT_NAMES}.")


def _root(start: bytes) -> str:
    """The name of the first element, or "" if the file does not begin with markup."""
    # Taking out all but printable ASCII also undoes UTF-16, and drops a byte order mark.
    markup = re.sub(rb"[^\s -~]", b"", start).lstrip()
    return root_tag(_ENTITY_DECLARATION.sub(b"", markup)) if markup.startswith(b"<") else ""


def _is_html(path: Path, start: bytes) -> bool:
    return (
        path.suffix.lower() in _HTML_SUFFIXES
        or _root(start).lower() in ("html", "head", "body")
        or b"<!doctype html" in start[:64].lower()
    )


def _archive_text(path: Path) -> str:
    with opened_archive(path) as archive:
        if EPUB_CONTAINER in archive.names:
            return epub_text(archive)
        if any(name.startswith("word/") for name in archive.names):
            return docx_text(archive)
    raise DataError(
        f"{path}: this archive is neither EPUB nor DOCX. If it holds the text's files, unpack it "
        f"and give the folder. Or save the book as {FORMAT_NAMES}."
    )
