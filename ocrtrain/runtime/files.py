"""File access that fails with a typed error and never leaves half a file behind."""

import codecs
import contextlib
import filecmp
import itertools
import logging
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ocrtrain.errors import DataError, FileAccessError, FormatError, UsageError

PathLike = str | os.PathLike[str]

MAX_WHOLE_FILE_BYTES = 2 << 30
# Latin-1 is a part of Windows-1252. The other code pages are listed so that a Polish or Turkish
# text is refused, and does not pass for a Western one. They cannot be told apart surely enough.
_ENCODINGS_READ = ("utf_16", "utf_32", "cp1252")
_ENCODINGS_REFUSED = ("cp1250", "cp1254")
_LONGEST_LINE_BYTES = 300
_HALF_A_UTF16_PAIR = re.compile(rb"([\xd8-\xdb].|.[\xd8-\xdb])\Z", re.DOTALL)

# On Windows a file cannot be renamed, removed or replaced while a program has it open.
_OPEN_FILES_ARE_PINNED = os.name == "nt"
# In seconds. Together they outlast a virus scanner, or a reader in another thread.
_WAITS_FOR_READERS = (0.01, 0.03, 0.1, 0.3, 0.6)

log = logging.getLogger(__name__)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        if path.exists() and not path.is_file():
            # Opening a pipe that nobody writes to would wait for ever.
            raise FileAccessError(f"{path}: this is a folder or a device. Name a regular file.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise FileAccessError(
            f"{path}: cannot be read: {error.strerror or error}. Check the path and permissions."
        ) from error


def read_bytes(path: Path) -> bytes:
    with reading(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > MAX_WHOLE_FILE_BYTES:
            raise FormatError(
                f"{path}: {size:,} bytes is over the limit of {MAX_WHOLE_FILE_BYTES:,} for this "
                "kind of file. Check that it is the file you meant."
            )
        return file.read()


def read_start(path: Path, count: int = 512) -> bytes:
    with reading(path) as file:
        return file.read(count)


def text_encoding(data: bytes, *, is_whole: bool = False) -> str:
    """The encoding of a text, or of its start. It is "utf-8" wherever no other is evident."""
    # Sound UTF-8 is not put to the detector, which takes some such lines for Windows-1252.
    with contextlib.suppress(UnicodeDecodeError):
        codecs.utf_8_decode(data, "strict", is_whole)
        return "utf-8"
    if _is_mostly_utf8(data):
        return "utf-8"
    import charset_normalizer  # Most runs never need it.

    sample = data if is_whole else _HALF_A_UTF16_PAIR.sub(b"", data)
    candidates = [*_ENCODINGS_READ, *_ENCODINGS_REFUSED]
    matches = charset_normalizer.from_bytes(sample, steps=20, cp_isolation=candidates)
    best = (match for match in matches if not any(other < match for other in matches))
    names = {name for match in best for name in match.could_be_from_charset}
    return next((name for name in _ENCODINGS_READ if name in names), "utf-8")


def _is_mostly_utf8(data: bytes) -> bool:
    """A few damaged bytes must be reported. Read as Windows-1252, all else would be garbled."""
    text = data.decode("utf-8", "ignore")
    sound_letters = len(text) - len(text.encode("ascii", "ignore"))
    return sound_letters > 2 * (len(data) - len(text.encode()))


def decode_text(data: bytes, name: object, *, is_excerpt: bool = False) -> str:
    """Bytes as text: UTF-8, UTF-16 or UTF-32 with a byte order mark, Windows-1252 or Latin-1.

    One line is too little to tell a code page by, so it must be Unicode. That is waived for an
    excerpt of a book, in which a wrong letter does no harm, as it is checked against the scans.
    """
    encoding = text_encoding(data, is_whole=True)
    is_one_line = len(data) <= _LONGEST_LINE_BYTES and len(data.strip().splitlines()) == 1
    if encoding == "cp1252" and is_one_line and not is_excerpt:
        encoding = "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise DataError(
            f"{name}: byte 0x{data[error.start]:02X} at offset {error.start} is not valid UTF-8, "
            "and the file's encoding cannot be known. Save the file as UTF-8."
        ) from error
    if "\0" in text:
        raise DataError(
            f"{name}: it holds zero bytes, so it is binary, or UTF-16 without a byte order mark. "
            "Save the text as UTF-8."
        )
    if encoding == "cp1252":
        log.info("%s is not UTF-8, and is read as Windows-1252.", name)
    return text.removeprefix("\ufeff")


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path), path)


@contextlib.contextmanager
def writing_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Check the free space and the folder's permissions."
        if _OPEN_FILES_ARE_PINNED and isinstance(error, PermissionError):
            advice = "Close any program that has it open, and check the permissions."
        raise FileAccessError(
            f"{path}: cannot be written: {error.strerror or error}. {advice}"
        ) from error


@contextlib.contextmanager
def replacing(
    path: Path, keep_old_as: Path | None = None, *, own: bool = False
) -> Iterator[BinaryIO]:
    """Write aside, flush and rename, so that `path` is either the old file or the new one.

    A file with other contents is kept as a copy, unless the caller knows it as its `own`.
    """
    with writing_errors(path):
        if path.is_symlink():
            path = path.resolve()
        if path.exists() and not path.is_file():
            raise FileAccessError(f"{path}: this is a folder or a device. Name a regular file.")
        aside = path.with_name(f".{path.name}.partial")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with aside.open("w+b") as file:
                yield file
                _flush(file)
            if keep_old_as and path.exists():
                _keep(path, keep_old_as)
            elif not own and _would_be_lost(path, aside):
                copy = unused_name(path.with_name(f"{path.name}.bak"))
                _keep(path, copy)
                log.warning("%s is replaced. The earlier file is kept as %s.", path, copy)
            _move_over(aside, path)
        finally:
            aside.unlink(missing_ok=True)


def _would_be_lost(old: Path, new: Path) -> bool:
    return old.exists() and old.stat().st_size > 0 and not filecmp.cmp(old, new, shallow=False)


def unused_name(path: Path) -> Path:
    """`path`, or that with the first number after it that no file has."""
    names = (path.with_name(f"{path.name}{number or ''}") for number in itertools.count())
    return next(name for name in names if not os.path.lexists(name))


def _keep(path: Path, other_name: Path) -> None:
    """By a hard link, which is free. FAT has none, and `_move_over` might write through one."""
    if not _OPEN_FILES_ARE_PINNED:
        other_name.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            os.link(path, other_name)
            return
    _copy(path, other_name)


def _move_over(source: Path, target: Path) -> None:
    """If a reader on Windows will not let go of `target`, that is rewritten where it is."""
    if not _OPEN_FILES_ARE_PINNED:
        source.replace(target)
        return
    for wait in _WAITS_FOR_READERS:
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(wait)
    _copy(source, target)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy)
        _flush(copy)


def _flush(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def write_bytes(path: Path, data: bytes, *, own: bool = False) -> None:
    with replacing(path, own=own) as file:
        file.write(data)


def same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def require_not_input(output: Path, inputs: Iterable[PathLike]) -> None:
    if output.exists() and any(same_file(output, Path(path)) for path in inputs):
        raise UsageError(
            f"{output}: it is an input, and would be overwritten. Name another output."
        )
