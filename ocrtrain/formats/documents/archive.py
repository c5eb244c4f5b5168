"""The zip files that EPUB and DOCX are."""

import contextlib
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from ocrtrain.errors import FormatError
from ocrtrain.formats.documents.parsing import require_markup_size, xml_tree
from ocrtrain.runtime.files import reading

# Both formats allow only these. With the others, `zipfile` cannot bound what it unpacks.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# A member with a password, or of an unknown version, gives a RuntimeError.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


class DocumentArchive:
    """Its members may unpack to no more than the limit on markup, all together."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path = path
        self.names = archive.namelist()
        self._archive = archive
        self._members = {_key(member.filename): member for member in archive.infolist()}
        self._unpacked = 0

    def read(self, name: str) -> bytes:
        member = self._members.get(_key(name))
        if member is None:
            raise FormatError(f"{self.path}: its part {name!r} is missing. Get a new copy of it.")
        self._unpacked += member.file_size
        require_markup_size(self._unpacked, self.path)
        with _zip_errors(self.path):
            if member.compress_type not in _METHODS:
                raise zipfile.BadZipFile("an unusual kind of compression")
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)

    def xml(self, name: str) -> etree._Element:
        return xml_tree(self.read(name), f"{self.path}, part {name!r}")


@contextlib.contextmanager
def opened_archive(path: Path) -> Iterator[DocumentArchive]:
    with reading(path) as file:
        with _zip_errors(path):
            archive = zipfile.ZipFile(file)
        with archive:
            yield DocumentArchive(path, archive)


def _key(name: str) -> str:
    """A book that was made on macOS or Windows may name a part in another case or normal form."""
    return unicodedata.normalize("NFC", name).casefold()


@contextlib.contextmanager
def _zip_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise FormatError(
            f"{path}: it is damaged, cut short or locked ({error}). Get a new copy of it."
        ) from error
