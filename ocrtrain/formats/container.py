"""The envelope of our own files: header, checksummed sections, directory, footer.

header     magic (12 bytes), kind (4), byte order "<" or ">" (1), 3 zeros, version u32, CRC u32
sections   back to back
directory  JSON: {name: [offset, length, CRC]}
footer     directory offset u64, directory length u64, directory CRC u32, "DONE"
"""

import json
import os
import struct
import zlib
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, NoReturn

from ocrtrain.errors import FormatError, NewerFormatError
from ocrtrain.formats.binary import COPY_AGAIN
from ocrtrain.runtime.files import reading

# As in PNG, the odd bytes show up a transfer in text mode.
MAGIC = b"\x89OCRTRAIN\r\n\x1a"
HEADER_SIZE = 28
_FOOTER, _FOOTER_SIZE, _END = "QQI4s", 24, b"DONE"


class Kind(NamedTuple):
    tag: bytes
    name: str
    version: int


RECORDS = Kind(b"RECS", "records file", 1)
CHECKPOINT = Kind(b"CKPT", "checkpoint", 1)


def kind_of(start: bytes) -> Kind | None:
    return next(
        (kind for kind in (RECORDS, CHECKPOINT) if start.startswith(MAGIC + kind.tag)), None
    )


class ContainerWriter:
    def __init__(self, file: BinaryIO, kind: Kind, order: str = "<") -> None:
        self._file, self.order = file, order
        self._directory: dict[str, tuple[int, int, int]] = {}
        header = MAGIC + kind.tag + struct.pack(f"{order}c3xI", order.encode(), kind.version)
        file.write(header + struct.pack(f"{order}I", zlib.crc32(header)))

    def append(self, data: bytes) -> tuple[int, int, int]:
        """Write data that the directory does not list. Returns its offset, length and CRC."""
        offset = self._file.tell()
        self._file.write(data)
        return offset, len(data), zlib.crc32(data)

    def section(self, name: str, data: bytes) -> None:
        self._directory[name] = self.append(data)

    def json_section(self, name: str, value: object) -> None:
        self.section(name, json.dumps(value, sort_keys=True).encode())

    def finish(self) -> None:
        place = self.append(json.dumps(self._directory).encode())
        self._file.write(struct.pack(self.order + _FOOTER, *place, _END))


class Container:
    """Holds no file open and maps nothing, so any number can be in use, from any thread."""

    def __init__(self, path: Path, kind: Kind) -> None:
        self.path = path
        with reading(path) as file:
            header = file.read(HEADER_SIZE)
            self._size = file.seek(0, os.SEEK_END)
            file.seek(max(0, self._size - _FOOTER_SIZE))
            footer = file.read(_FOOTER_SIZE)
        self.order, self.version = self._check_header(header, kind)
        offset, length, checksum, end = struct.unpack(self.order + _FOOTER, footer)
        if end != _END or offset + length + _FOOTER_SIZE != self._size:
            self.fail("it is cut short or damaged: the footer is not at its end")
        directory = self._parse(self.read(offset, length, checksum, "the directory"), "directory")
        for place in directory.values():
            if not isinstance(place, list) or [type(number) for number in place] != [int] * 3:
                self.fail("its directory is malformed")
        self._directory: dict[str, list[int]] = directory

    def fail(self, problem: str) -> NoReturn:
        raise FormatError(f"{self.path}: {problem}. {COPY_AGAIN}")

    def _check_header(self, header: bytes, kind: Kind) -> tuple[str, int]:
        if not header:
            self.fail(f"it is empty; expected a {kind.name}")
        if not MAGIC.startswith(header[: len(MAGIC)]):
            self.fail(f"it is not an ocrtrain {kind.name}, or its start is damaged")
        if self._size < HEADER_SIZE + _FOOTER_SIZE:
            self.fail(f"it is cut short after {self._size} bytes")
        order = ">" if header[16:17] == b">" else "<"
        version, checksum = struct.unpack_from(f"{order}II", header, 20)
        if checksum != zlib.crc32(header[:24]):
            self.fail("its header is damaged: the checksum is wrong")
        if (found := kind_of(header)) != kind:
            name = found.name if found else "file of unknown kind"
            raise FormatError(
                f"{self.path}: expected a {kind.name}, found a {name}. Check the path."
            )
        if version > kind.version:
            raise NewerFormatError(
                f"{self.path}: it has format version {version}, but this ocrtrain reads up to "
                f"{kind.version}. Upgrade ocrtrain."
            )
        return order, version

    def read(self, offset: int, length: int, checksum: int, what: str) -> bytes:
        if offset < HEADER_SIZE or length < 0 or offset + length > self._size:
            self.fail(f"it is damaged: {what} lies outside the file")
        with reading(self.path) as file:
            file.seek(offset)
            data = file.read(length)
        if (found := zlib.crc32(data)) != checksum:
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
