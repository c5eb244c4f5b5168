"""Characters that keyboards lack. The user's own are kept in .index/palette.txt, one to a row."""

import functools
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ocrtrain.errors import UsageError
from ocrtrain.pages.folder import FolderLine
from ocrtrain.pages.index import Index
from ocrtrain.runtime.files import read_text, write_bytes
from ocrtrain.text.alphabet import Alphabet

_MOST_FOUND = 60
# A character in a person's truth says more than one in a draft.
_WEIGHT_OF_TRUTH = 20
_CODE_POINT = re.compile(r"(U\+|0x|\\u)?([0-9A-F]{2,6})", re.IGNORECASE)


def palette_file(index: Index) -> Path:
    return index.root / "palette.txt"


def pinned(index: Index) -> list[str]:
    path = palette_file(index)
    return list(dict.fromkeys(read_text(path).split())) if path.exists() else []


def pin(index: Index, character: str, *, wanted: bool) -> None:
    if not character or not all(map(_is_typable, character)):
        raise UsageError(f"{character!r} leaves no ink, so it cannot be part of a line's text.")
    with index.locked():
        kept = pinned(index)
        rows = dict.fromkeys([*kept, character]) if wanted else [c for c in kept if c != character]
        write_bytes(palette_file(index), "".join(f"{row}\n" for row in rows).encode(), own=True)


def in_use(lines: Iterable[FolderLine], alphabet: Alphabet | None) -> list[str]:
    """Beyond ASCII: those of the texts, most frequent first, then the rest of the model's."""
    counts = Counter[str]()
    for line in lines:
        if not line.text.isascii():
            counts.update(dict.fromkeys(line.text, _WEIGHT_OF_TRUTH if line.truth else 1))
    found = [character for character, _ in counts.most_common()]
    found += sorted({*"".join(alphabet.readable.values())}) if alphabet else []
    return [c for c in dict.fromkeys(found) if not c.isascii() and _is_typable(c)]


def find(query: str, likely: Sequence[str]) -> list[str]:
    """By code point, by words of the name, or as pasted. `likely` ones come first."""
    query, words = query.strip(), query.upper().replace("-", " ").split()

    def fits(name: str) -> bool:
        return all(f" {word} " in name if len(word) == 1 else f" {word}" in name for word in words)

    named = sorted(
        (c for c, name in _names().items() if fits(name)), key=lambda c: len(_names()[c])
    )
    found = [*(c for c in likely if fits(_names().get(c, ""))), *named]
    if not query.isascii() and len(words) == 1:
        found.insert(0, unicodedata.normalize("NFC", query))
    if (code := _CODE_POINT.fullmatch(query)) and int(code[2], 16) <= sys.maxunicode:
        is_surely_code = code[1] or not code[2].isalpha()
        found.insert(0 if is_surely_code else len(found), chr(int(code[2], 16)))
    return [c for c in dict.fromkeys(found) if all(map(_is_typable, c))][:_MOST_FOUND]


@functools.cache
def _names() -> dict[str, str]:
    """With a space on both sides of every word."""
    names = ((chr(point), unicodedata.name(chr(point), "")) for point in range(0x80, 0x20000))
    return {character: f" {name.replace('-', ' ')} " for character, name in names if name}


def _is_typable(character: str) -> bool:
    return not character.isspace() and unicodedata.category(character) not in ("Cc", "Cs")
