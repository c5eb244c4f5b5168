"""Which files in a folder belong together."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ocrtrain.images.loading import IMAGE_SUFFIXES

TEXT_SUFFIX = ".gt.txt"
# Some published sets keep their truth in NAME.txt. Such a file is used only if nothing else gives
# the image's text.
PLAIN_TEXT_SUFFIX = ".txt"
# `ocrtrain draft` writes these. They count as ground truth once a person has renamed them.
DRAFT_SUFFIX = ".draft.txt"
# A person has set the line aside in the review. It holds the text that the line had.
ASIDE_SUFFIX = ".aside.txt"
_TEXT_SUFFIXES = (TEXT_SUFFIX, DRAFT_SUFFIX, ASIDE_SUFFIX)
# ocropy's variants of one line, in order of preference.
_VARIANTS = (".nrm", ".raw", ".bin")
# What programs put after an image's name to name the file that describes it.
_FORMAT_TAGS = re.compile(
    r"([._-](abbyy|finereader|alto|hocr|page|pagexml|xml|ocr|gt)"
    rf"|{'|'.join(map(re.escape, IMAGE_SUFFIXES))})\Z",
    re.IGNORECASE,
)
_JUNK = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


class Siblings(NamedTuple):
    """The files of one stem."""

    images: list[Path]
    others: dict[str, Path]  # by suffix


def is_junk(name: str) -> bool:
    """What operating systems and editors leave in folders."""
    return name.startswith(".") or name.lower() in _JUNK


def split_name(name: str) -> tuple[str, str]:
    """("a.b", ".png") for a.b.bin.png. macOS decomposes accents in names, so stems are NFC."""
    double = next((end for end in _TEXT_SUFFIXES if name.lower().endswith(end)), None)
    suffix = double or os.path.splitext(name)[1].lower()  # noqa: PTH122
    stem = name[: len(name) - len(suffix)]
    if suffix in IMAGE_SUFFIXES and stem.lower().endswith(_VARIANTS):
        stem = stem[:-4]
    return unicodedata.normalize("NFC", stem), suffix


def image_stems(layout_name: str) -> list[str]:
    """The stems that its image may have, likeliest first: b.abbyy and b for b.abbyy.xml."""
    stems = [split_name(layout_name)[0]]
    while (shorter := _FORMAT_TAGS.sub("", stems[-1])) not in (stems[-1], ""):
        stems.append(shorter)
    return stems


def group_files(files: Iterable[Path]) -> dict[str, Siblings]:
    groups: defaultdict[str, Siblings] = defaultdict(lambda: Siblings([], {}))
    for file in sorted(files, key=lambda file: unicodedata.normalize("NFC", file.name)):
        stem, suffix = split_name(file.name)
        if suffix in IMAGE_SUFFIXES:
            groups[stem].images.append(file)
            continue
        # a.bin.gt.txt is the text of a.bin.png.
        if stem.lower().endswith(_VARIANTS) and suffix not in groups[stem[:-4]].others:
            stem = stem[:-4]
        groups[stem].others[suffix] = file
    for siblings in groups.values():
        siblings.images.sort(key=_preference)
    return dict(groups)


def _preference(image: Path) -> tuple[int, int]:
    variant = image.stem[-4:].lower()
    rank = _VARIANTS.index(variant) if variant in _VARIANTS else -1
    return rank, IMAGE_SUFFIXES.index(image.suffix.lower())
