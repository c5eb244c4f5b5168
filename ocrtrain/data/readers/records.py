"""ocrtrain's own .records files."""

from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.readers.interface import Candidate
from ocrtrain.formats.identify import FileKind
from ocrtrain.formats.records import Records

SUFFIXES = (".records",)


def recognises(file: Candidate) -> bool:
    return file.file_kind == FileKind.RECORDS


def read(path: Path) -> Iterator[Records]:
    yield Records(path)
