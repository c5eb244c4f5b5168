"""What a reader is given, and what it may give back.

A reader parses one file. It looks for no other file and decodes no image.
"""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.notices import Notice
from ocrtrain.data.pairs import split_name
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.unpacked import Unpacked
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.records import Records
from ocrtrain.formats.tesseract.box import TextBox
from ocrtrain.formats.xml_tree import root_tag
from ocrtrain.runtime.files import read_start

# The endings of files that describe pages. Programs differ in what they call them.
XML_SUFFIXES = (".xml", ".pxml", ".pagexml", ".page", ".axml", ".altoxml", ".alto", ".abbyy")

_START_BYTES = 1 << 16


@dataclass(frozen=True)
class Candidate:
    """A file whose kind is to be told. Each clue is read when a reader first asks for it."""

    path: Path

    @functools.cached_property
    def suffix(self) -> str:
        return split_name(self.path.name)[1]

    @functools.cached_property
    def file_kind(self) -> FileKind:
        return identify(self.path)

    @functools.cached_property
    def start(self) -> bytes:
        return read_start(self.path, _START_BYTES)

    @property
    def is_pdf(self) -> bool:
        return self.start.startswith(b"%PDF-")

    @functools.cached_property
    def xml_root(self) -> str:
        return root_tag(self.start) if self.file_kind == FileKind.XML else ""


class Label(NamedTuple):
    """The text of a whole image. If `image_name` is empty, the image has the file's stem."""

    text: str
    image_name: str = ""
    row: int = 0
    # What shows that the text is an engine's reading, if anything does.
    engine_sign: str = ""


class BoxPage(NamedTuple):
    """The lines in one frame of the image that shares the file's stem, by their number."""

    frame: int
    lines: dict[int, TextBox]


class Listed(NamedTuple):
    """Another source, which is to be read in this place."""

    name: str
    row: int
    # Whether the row may be a title or a comment. It is taken for one if it names no file.
    may_be_remark: bool = False


class PageFiles(NamedTuple):
    """The names of the files that make up one page."""

    # The best first.
    texts: list[str]
    images: list[str]
    # Texts that are known to be no ground truth.
    passed_over: list[str]
    # For those of `texts` that are listed as an engine's readings: the name of their group.
    engine_groups: dict[str, str]


Entry = (
    Label
    | PageDescription
    | BoxPage
    | LineRef
    | Records
    | Listed
    | PageFiles
    | Unpacked
    | Rejection
    | Notice
)


class Reader(Protocol):
    """A module of this package."""

    @property
    def SUFFIXES(self) -> tuple[str, ...]:
        """In a folder, files with these endings are offered to `recognises`."""

    def recognises(self, file: Candidate) -> bool: ...

    def read(self, path: Path) -> Iterable[Entry]: ...
