"""A zip file, such as eScriptorium and Transkribus export. It is read as the folder it holds."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ocrtrain.data.pairs import is_junk
from ocrtrain.data.readers.interface import Candidate
from ocrtrain.data.unpacked import Unpacked
from ocrtrain.errors import FormatError, OcrtrainError
from ocrtrain.runtime.files import MAX_WHOLE_FILE_BYTES, reading

SUFFIXES = (".zip",)

MAX_MEMBERS = 1_000_000
MAX_UNPACKED_BYTES = 16 << 30
_MAX_DEPTH = 32
_BY_HAND = "Unpack it yourself, and give the folder."


def recognises(file: Candidate) -> bool:
    return file.suffix == ".zip" or file.start.startswith(b"PK\3\4")


def read(path: Path) -> Iterator[Unpacked]:
    unpacked = Unpacked(path)
    with reading(path) as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _unpack(archive, path, unpacked.folder)
        except OcrtrainError:
            raise
        except Exception as error:  # Each method of compression has errors of its own.
            raise FormatError(
                f"{path}: the zip file cannot be unpacked ({error}). Download it again, or unpack "
                "it yourself and give the folder."
            ) from error
    yield unpacked


def _unpack(archive: zipfile.ZipFile, path: Path, folder: Path) -> None:
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
        raise FormatError(f"{path}: it is an office document. Save the table as CSV, in UTF-8.")
    # zipfile reads no more of a member than its stated size.
    _require_room([member.file_size for member in members], path, folder)
    places = [_place(member.filename, path) for member in members]
    for member, parts in zip(members, places, strict=True):
        if not any(map(is_junk, parts)):
            target = folder.joinpath(*parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            # A link becomes a plain file, and no member replaces another.
            with archive.open(member) as source, target.open("xb") as copy:
                shutil.copyfileobj(source, copy)


def _require_room(sizes: list[int], path: Path, folder: Path) -> None:
    for found, limit, what in (
        (len(sizes), MAX_MEMBERS, "files"),
        (max(sizes, default=0), MAX_WHOLE_FILE_BYTES, "bytes in one file"),
        (sum(sizes), MAX_UNPACKED_BYTES, "bytes"),
    ):
        if found > limit:
            raise FormatError(
                f"{path}: it holds {found:,} {what}; the limit is {limit:,}. {_BY_HAND}"
            )
    if sum(sizes) > (free := shutil.disk_usage(folder).free):
        raise FormatError(
            f"{path}: it holds {sum(sizes):,} bytes, and the temporary folder has room for "
            f"{free:,}. {_BY_HAND}"
        )


def _place(name: str, path: Path) -> tuple[str, ...]:
    place = PureWindowsPath(name)  # which splits at both kinds of slash
    parts = place.parts
    # On Windows, a drive starts afresh wherever it stands in a path.
    if place.anchor or any(part == ".." or PureWindowsPath(part).drive for part in parts):
        raise FormatError(
            f"{path}: its member {name[:200]!r} would lie outside the folder that it is unpacked "
            "into. Make the zip file again from a folder."
        )
    if not 0 < len(parts) <= _MAX_DEPTH:
        raise FormatError(
            f"{path}: its member {name[:200]!r} has no name, or lies over {_MAX_DEPTH} folders "
            f"deep. {_BY_HAND}"
        )
    return parts
