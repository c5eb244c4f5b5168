"""Finds the files of each line in a line folder, without opening any."""

import os
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ocrtrain.book.index import page_of
from ocrtrain.data.pairs import ASIDE_SUFFIX, DRAFT_SUFFIX, TEXT_SUFFIX, group_files, is_junk
from ocrtrain.errors import FileAccessError


class LineFiles(NamedTuple):
    """Where a line's files are, or would be."""

    name: str
    image: Path
    truth: Path
    draft: Path
    aside: Path

    @staticmethod
    def of(top: Path, name: str, image: Path, others: Mapping[str, Path]) -> "LineFiles":
        """`others` are the line's files that exist, by suffix. The rest get the usual names."""
        return LineFiles(
            name=name,
            image=image,
            truth=others.get(TEXT_SUFFIX) or top / (name + TEXT_SUFFIX),
            draft=others.get(DRAFT_SUFFIX) or top / (name + DRAFT_SUFFIX),
            aside=top / (name + ASIDE_SUFFIX),
        )


def find_line_files(top: Path, pages: Container[str]) -> Iterator[LineFiles]:
    """Page by page, in a fixed shuffle. `pages` are the names that the folder's index has."""
    groups: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for below, name in _walk(top):
        composed = unicodedata.normalize("NFC", name)
        page = page_of(composed)
        key = page if page in pages else composed.partition(".")[0]
        groups[below + key].append((below, name))
    for key in sorted(groups, key=lambda key: (zlib.crc32(os.fsencode(key)), key)):
        below = groups[key][0][0]
        found = group_files(top / (below + name) for _, name in groups[key])
        for stem, (images, others) in found.items():
            if images:
                yield LineFiles.of(top, below + stem, images[0], others)


def _walk(top: Path) -> Iterator[tuple[str, str]]:
    """Each file's folder below `top`, empty or ending in a slash, and its name."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise FileAccessError(
                f"{error.filename}: cannot be listed: {error.strerror}. "
                "Check the path and permissions."
            ) from error

    seen = set()
    for folder, subfolders, names in os.walk(top, onerror=refuse, followlinks=True):
        seen.add(Path(folder).resolve())  # Links can form a circle.
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not is_junk(name) and Path(folder, name).resolve() not in seen
        )
        below = "".join(f"{part}/" for part in Path(folder).relative_to(top).parts)
        yield from ((below, name) for name in names if not is_junk(name))
