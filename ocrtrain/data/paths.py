"""Finds files that another file names, although they were moved or named on another system."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath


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
