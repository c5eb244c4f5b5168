"""Tells the files that ocrtrain wrote from those of its users.

`read` replaces only files that it wrote itself and that nobody has changed since. And none of
ocrtrain's own readings may come back to it as the book's e-text.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from ocrtrain.book.index import FOLDER_NAME
from ocrtrain.data.pairs import ASIDE_SUFFIX, DRAFT_SUFFIX, is_junk
from ocrtrain.runtime.files import read_bytes, reading, write_bytes


def is_own(output: Path) -> bool:
    """Whether a file, or every file of a folder, is as `note_as_own` has seen it."""
    known = _noted_digests(output)
    return all(_digest(file) in known for file in _files_of(output))


def note_as_own(written: Path, output: Path) -> None:
    """Records the content of `written`, which is about to replace `output`.

    The old content stays on record too, so after a kill either one is known as ocrtrain's.
    """
    earlier = _noted_digests(output).intersection(map(_digest, _files_of(output)))
    digests = sorted(earlier.union(map(_digest, _files_of(written))))
    write_bytes(_note_of(output), json.dumps(digests).encode(), own=True)


def is_output(path: Path) -> bool:
    """Whether it is, or lies in, a line folder or something that `read` wrote."""
    whole = path.resolve()
    if path.name.lower().endswith((DRAFT_SUFFIX, ASIDE_SUFFIX, ".report.html")):
        return True
    if any((folder / FOLDER_NAME).is_dir() for folder in (whole, whole.parent)):
        return True
    # A line folder that was copied without its index still has its drafts.
    if path.with_name(path.name.partition(".")[0] + DRAFT_SUFFIX).exists() if path.name else False:
        return True
    known = _noted_digests(whole) | _noted_digests(whole.parent)
    return bool(known) and all(_digest(file) in known for file in _files_of(whole))


def _note_of(output: Path) -> Path:
    return output.parent / f".{output.name}.written"


def _noted_digests(output: Path) -> set[str]:
    if not (note := _note_of(output)).is_file():
        return set()
    try:
        return set(map(str, json.loads(read_bytes(note))))
    except (RecursionError, TypeError, ValueError):
        return set()  # Then nothing counts as ocrtrain's own, which is the safe side.


def _files_of(path: Path) -> Iterable[Path]:
    if path.is_dir():
        return (file for file in path.rglob("*") if file.is_file() and not is_junk(file.name))
    return [path] if path.exists() else []


def _digest(file: Path) -> str:
    digest = hashlib.sha256()
    with reading(file) as opened:
        while block := opened.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()[:32]
