"""Lists folders, and finds files that were moved or named on another system."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ocrtrain.data.pairs import Siblings, group_files, is_junk, split_name
from ocrtrain.errors import FileAccessError


class Folders:
    """The files of each folder by stem. A folder is listed once."""

    def __init__(self) -> None:
        self._stems: dict[Path, dict[str, Siblings]] = {}

    def siblings(self, file: Path) -> Siblings:
        return self._by_stem(file.parent).get(split_name(file.name)[0], Siblings([], {}))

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


def _folders_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() not in seen:  # Links can form a circle.
        seen.add(folder.resolve())
        yield folder
        for child in sorted(Path(entry) for entry in _entries(folder) if _is_folder(entry)):
            yield from _folders_below(child, seen)


def locate(name: str, named_in: Path) -> Path | None:
    """Look beside `named_in`, in the current folder, then for ever shorter tails of the path."""
    for spelling in dict.fromkeys(
        [name, *(unicodedata.normalize(f, name) for f in ("NFC", "NFD"))]
    ):
        for candidate in _candidates(spelling, named_in.parent):
            try:
                if candidate.exists():
                    return candidate
            except (OSError, ValueError):  # too long, or otherwise no path at all
                continue
    return None


def _candidates(name: str, folder: Path) -> Iterator[Path]:
    yield folder / name
    yield Path(name)
    path = PureWindowsPath(name)  # which splits at both kinds of slash
    parts = path.parts[bool(path.anchor) :]
    if parts and not path.anchor:
        yield Path(*parts)
    for start in range(len(parts)):
        yield folder.joinpath(*parts[start:])
        if start < len(parts) - 1:  # A bare name in the folder above could be any file.
            yield folder.absolute().parent.joinpath(*parts[start:])
