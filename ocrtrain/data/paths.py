"""Lists folders, and finds files that were moved or named on another system."""

import contextlib
import os
import re
import unicodedata
import urllib.parse
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ocrtrain.data.pairs import (
    PLAIN_TEXT_SUFFIX,
    TEXT_SUFFIX,
    Siblings,
    group_files,
    is_junk,
    split_name,
)
from ocrtrain.data.readers.interface import XML_SUFFIXES
from ocrtrain.errors import FileAccessError

_LONGEST_TAIL = 32
_TRANSCRIPTION_SUFFIXES = (*XML_SUFFIXES, ".hocr", ".box", TEXT_SUFFIX)


class Folders:
    """The files of each folder by stem. A folder is listed once."""

    def __init__(self) -> None:
        self._stems: dict[Path, dict[str, Siblings]] = {}
        self._image_folders: dict[Path, list[Path]] = {}
        self._numbered: dict[tuple[Path, str], list[Path]] = {}
        self._keeps_readings: dict[Path, bool] = {}

    def siblings(self, file: Path) -> Siblings:
        return self._by_stem(file.parent).get(split_name(file.name)[0], Siblings([], {}))

    def with_stem(self, stem: str, folder: Path) -> Siblings:
        """The files of this stem in `folder`. A folder that may not be listed has none."""
        try:
            return self._by_stem(folder).get(stem, Siblings([], {}))
        except FileAccessError:
            return Siblings([], {})

    def image_folders(self, parent: Path) -> list[Path]:
        """The folders in `parent` that hold only scans. One with transcriptions is another book."""
        if parent not in self._image_folders:
            self._image_folders[parent] = []
            with contextlib.suppress(FileAccessError):
                self._image_folders[parent] = list(filter(_holds_only_scans, _children(parent)))
        return self._image_folders[parent]

    def numbered_images(self, folder: Path, stem: str) -> list[Path]:
        """Such as book_1.png and book_2.png for the stem `book`, in order of number."""
        if (folder, stem) not in self._numbered:
            pattern = re.compile(rf"{re.escape(stem)}[-_. ]*(?:p|page)?[-_ ]?([0-9]+)")
            images = {
                int(match[1]): siblings.images[0]
                for name, siblings in self._by_stem(folder).items()
                if siblings.images and (match := pattern.fullmatch(name))
            }
            self._numbered[folder, stem] = [images[number] for number in sorted(images)]
        return self._numbered[folder, stem]

    def keeps_readings(self, folder: Path) -> bool:
        """Whether some image has both a NAME.gt.txt and a NAME.txt, as ocropy leaves them."""
        if folder not in self._keeps_readings:
            self._keeps_readings[folder] = any(
                TEXT_SUFFIX in others and PLAIN_TEXT_SUFFIX in others
                for _, others in self._by_stem(folder).values()
            )
        return self._keeps_readings[folder]

    def walk(self, top: Path) -> Iterator[Siblings]:
        for folder in _folders_below(top, seen=set()):
            yield from self._by_stem(folder).values()

    def _by_stem(self, folder: Path) -> dict[str, Siblings]:
        if folder not in self._stems:
            files = (Path(entry) for entry in _entries(folder) if not _is_folder(entry))
            self._stems[folder] = group_files(files)
        return self._stems[folder]


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            yield from (entry for entry in entries if not is_junk(entry.name))
    except OSError as error:
        raise FileAccessError(
            f"{folder}: cannot be listed: {error.strerror}. Check the folder's permissions."
        ) from error


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _holds_only_scans(folder: Path) -> bool:
    try:
        return not any(
            _is_folder(entry) or split_name(entry.name)[1] in _TRANSCRIPTION_SUFFIXES
            for entry in _entries(folder)
        )
    except FileAccessError:
        return False


def _children(folder: Path) -> list[Path]:
    return sorted(Path(entry) for entry in _entries(folder) if _is_folder(entry))


def _folders_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() not in seen:  # Links can form a circle.
        seen.add(folder.resolve())
        yield folder
        for child in _children(folder):
            yield from _folders_below(child, seen)


def stated_places(name: str, named_in: Path) -> Iterator[Path]:
    """Where `name` itself leads: from beside `named_in`, or from the current folder."""
    for spelling in spellings(name):
        yield named_in.parent / spelling
        yield Path(spelling)
        path = PureWindowsPath(spelling)  # which splits at both kinds of slash
        if path.parts and not path.anchor:
            yield Path(*path.parts)
            yield named_in.parent.joinpath(*path.parts)


def moved_places(name: str, named_in: Path) -> Iterator[Path]:
    """Where the file may be after a move: ever shorter ends of its path, near `named_in`."""
    folder = named_in.parent
    for spelling in spellings(name):
        path = PureWindowsPath(spelling)
        parts = path.parts[bool(path.anchor) :]
        for start in range(max(0, len(parts) - _LONGEST_TAIL), len(parts)):
            yield folder.joinpath(*parts[start:])
            if start < len(parts) - 1:  # A bare name in the folder above could be any file.
                yield folder.absolute().parent.joinpath(*parts[start:])


def spellings(name: str) -> list[str]:
    """The ways to read a name: XML files give URLs, and macOS decomposes accents."""
    names = [name, urllib.parse.unquote(re.sub(r"^file:(//)?", "", name))]
    forms = (unicodedata.normalize(form, given) for given in names for form in ("NFC", "NFD"))
    return list(dict.fromkeys([name, *forms]))
