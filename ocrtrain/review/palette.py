"""The palette: characters that keyboards lack. Pinned ones are rows of .index/palette.txt."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import regex

from ocrtrain.book.folder import FolderLine
from ocrtrain.book.index import Index
from ocrtrain.errors import UsageError
from ocrtrain.review.character_names import is_typable
from ocrtrain.runtime.files import read_text, write_bytes
from ocrtrain.text.alphabet import Alphabet

# A character counts this many times more in a saved text than in a draft, which may be misread.
_WEIGHT_OF_TRUTH = 20
# A Latin letter is offered together with its combining marks, so that aͤ takes one key.
_BEYOND_ASCII = regex.compile(r"\p{Latin}\p{M}+|[^\0-\x7f]")


def palette_file(index: Index) -> Path:
    return index.root / "palette.txt"


def pinned(index: Index) -> list[str]:
    path = palette_file(index)
    return list(dict.fromkeys(read_text(path).split())) if path.exists() else []


def pin(index: Index, character: str, *, wanted: bool) -> None:
    if not is_typable(character):
        raise UsageError(f"{character!r} is not visible, so it cannot be part of a line's text.")
    with index.locked():
        kept = pinned(index)
        rows = dict.fromkeys([*kept, character]) if wanted else [c for c in kept if c != character]
        write_bytes(palette_file(index), "".join(f"{row}\n" for row in rows).encode(), own=True)


def in_use(lines: Iterable[FolderLine], alphabet: Alphabet | None) -> list[str]:
    """The characters beyond ASCII in the lines, most frequent first, then the model's others."""
    counts = Counter[str]()
    for line in lines:
        if not line.text.isascii():
            weight = _WEIGHT_OF_TRUTH if line.truth else 1
            counts.update(dict.fromkeys(_BEYOND_ASCII.findall(line.text), weight))
    found = [character for character, _ in counts.most_common()]
    found += sorted({*"".join(alphabet.readable.values())}) if alphabet else []
    return [text for text in dict.fromkeys(found) if not text.isascii() and is_typable(text)]
