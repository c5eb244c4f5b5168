"""The envelope of our own files: header, checksummed sections, directory, footer.

The sections lie back to back. The directory is JSON: {name: [offset, length, CRC]}.
"""

import json
import os
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple, NoReturn

from isal.isal_zlib import crc32

from ocrtrain.errors import FormatError, NewerFormatError
from ocrtrain.formats.binary import COPY_AGAIN, UInt32, UInt64, pack_fields, packing, unpack_fields
from ocrtrain.runtime.files import reading

# As in PNG, the odd bytes show up a transfer in text mode.
MAGIC = b"\x89OCRTRAIN\r\n\x1a"
_END = b"DONE"


class _Header(NamedTuple):
    magic: Annotated[bytes, "12s"]
    tag: Annotated[bytes, "4s"]
    # "<" or ">", and three zeros.
    order: Annotated[bytes, "4s"]
    version: UInt32
    checksum: UInt32 = 0

    def right_checksum(self, order: str) -> int:
        return crc32(pack_fields(self, order)[:-4])


class _Footer(NamedTuple):
    """Says where the directory is."""

    offset: UInt64
    length: UInt64
    checksum: UInt32
    end: Annotated[bytes, "4s"] = _END


class Extent(NamedTuple):
    offset: int
    length: int
    checksum: int


HEADER_SIZE = packing(_Header).size
_FOOTER_SIZE = packing(_Footer).size


class ContainerKind(NamedTuple):
    tag: bytes
    name: str
    version: int


RECORDS = ContainerKind(b"RECS", "records file", 1)
CHECKPOINT = ContainerKind(b"CKPT", "checkpoint", 1)


def kind_of(start: bytes) -> ContainerKind | None:
    return next(
        (kind for kind in (RECORDS, CHECKPOINT) if start.startswith(MAGIC + kind.tag)), None
    )


class ContainerWriter:
    def __init__(self, file: BinaryIO, kind: ContainerKind, order: str = "<") -> None:
        self._file, self.order = file, order
        self._directory: dict[str, Extent] = {}
        header = _Header(MAGIC, kind.tag, order.encode(), kind.version)
        file.write(pack_fields(header._replace(checksum=header.right_checksum(order)), order))

    def append(self, data: bytes) -> Extent:
        """Write data that the directory does not list."""
        offset = self._file.tell()
        self._file.write(data)
        return Extent(offset, len(data), crc32(data))

    def section(self, name: str, data: bytes) -> None:
        self._directory[name] = self.append(data)

    def json_section(self, name: str, value: object) -> None:
        self.section(name, json.dumps(value, sort_keys=True).encode())

    def finish(self) -> None:
        place = self.append(json.dumps(self._directory).encode())
        self._file.write(pack_fields(_Footer(*place), self.order))


class Container:
    """Holds no file open and maps nothing, so any number can be in use, from any thread."""

    def __init__(self, path: Path, kind: ContainerKind) -> None:
        self.path = path
        with reading(path) as file:
            header = file.read(HEADER_SIZE)
            self._size = file.seek(0, os.SEEK_END)
            file.seek(max(0, self._size - _FOOTER_SIZE))
            footer = file.read(_FOOTER_SIZE)
        self.order, self.version = self._check_header(header, kind)
        offset, length, checksum, end = unpack_fields(_Footer, footer, self.order)
        if end != _END or offset + length + _FOOTER_SIZE != self._size:
            self.fail("it is cut short or damaged: the footer is not at its end")
        directory = self._parse(self.read(offset, length, checksum, "the directory"), "directory")
        for place in directory.values():
            if not isinstance(place, list) or [type(number) for number in place] != [int] * 3:
                self.fail("its directory is malformed")
        self._directory: dict[str, list[int]] = directory

    def fail(self, problem: str) -> NoReturn:
        raise FormatError(f"{self.path}: {problem}. {COPY_AGAIN}")

    def _check_header(self, header: bytes, kind: ContainerKind) -> tuple[str, int]:
        if not header:
            self.fail(f"it is empty; expected a {kind.name}")
        if not MAGIC.startswith(header[: len(MAGIC)]):
            self.fail(f"it is not an ocrtrain {kind.name}, or its start is damaged")
        if self._size < HEADER_SIZE + _FOOTER_SIZE:
            self.fail(f"it is cut short after {self._size} bytes")
        order = ">" if unpack_fields(_Header, header, "<").order.startswith(b">") else "<"
        fields = unpack_fields(_Header, header, order)
        if fields.checksum != fields.right_checksum(order):
            self.fail("its header is damaged: the checksum is wrong")
        if (found := kind_of(header)) != kind:
            name = found.name if found else "file of unknown kind"
            raise FormatError(
                f"{self.path}: expected a {kind.name}, found a {name}. Check the path."
            )
        if fields.version > kind.version:
            raise NewerFormatError(
                f"{self.path}: it has format version {fields.version}, but this ocrtrain reads "
                f"up to {kind.version}. Upgrade ocrtrain."
            )
        return order, fields.version

    def read(self, offset: int, length: int, checksum: int, what: str) -> bytes:
        if offset < HEADER_SIZE or length < 0 or offset + length > self._size:
            self.fail(f"it is damaged: {what} lies outside the file")
        with reading(self.path) as file:
            file.seek(offset)
            data = file.read(length)
        if (found := crc32(data)) != checksum:
            self.fail(f"{what} is damaged: expected checksum {checksum:08x}, found {found:08x}")
        return data

    def section(self, name: str) -> bytes:
        if name not in self._directory:
            self.fail(f"its section {name!r} is missing")
        offset, length, checksum = self._directory[name]
        return self.read(offset, length, checksum, f"section {name!r}")

    def json_section(self, name: str) -> dict[str, Any]:
        return self._parse(self.section(name), name)

    def _parse(self, data: bytes, name: str) -> dict[str, Any]:
        try:
            value = json.loads(data)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            self.fail(f"its {name} is malformed")
        return value
