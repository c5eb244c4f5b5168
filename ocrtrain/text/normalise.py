"""The one normaliser behind alphabets, labels and scores."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import regex

from ocrtrain.runtime.files import PathLike
from ocrtrain.text.map_file import read_replacements

# Controls, direction marks, the zero-width space, word joiner and byte order mark leave no ink.
_INKLESS = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060"
    "\u2066-\u2069\ufeff]"
)
# A joiner changes the shape of cursive and Indic letters only.
_SHAPED = (
    r"[\p{Joining_Type=D}\p{Joining_Type=R}\p{scx=Arabic}\u0900-\u0dff\u1000-\u109f\u1780-\u17ff]"
)
_IDLE_JOINERS = regex.compile(
    rf"(?<!{_SHAPED}|[\u200c\u200d])[\u200c\u200d]++(?!{_SHAPED})",
)
_ASCII_FORMS = str.maketrans(
    dict.fromkeys("`‘’‚‛′＇", "'")
    | dict.fromkeys("“”‟″〝〞＂", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
)


def normalise(text: str, changes: Counter[str] | None = None) -> str:
    """NFC with single plain spaces and nothing inkless. `changes` counts what was needed."""
    if changes is None:
        changes = Counter()
    if not text.isprintable():
        text, dropped = _INKLESS.subn("", text)
        if "\u200c" in text or "\u200d" in text:
            text, joiners = _IDLE_JOINERS.subn("", text)
            dropped += joiners
        if dropped:
            changes["invisible characters dropped"] += 1
    if (spaced := " ".join(text.split())) != text:
        changes["white space folded or trimmed"] += 1
    if (composed := unicodedata.normalize("NFC", spaced)) != spaced:
        changes["composed to NFC"] += 1
    return composed


def tesseract_normed(text: str) -> str:
    """The folded form that a unicharset stores beside each entry and that BWER compares."""
    return unicodedata.normalize("NFKC", text.translate(_ASCII_FORMS))


def unicode_name(character: str) -> str:
    unnamed = "private use" if unicodedata.category(character) == "Co" else "unnamed"
    return f"U+{ord(character):04X} {unicodedata.name(character, unnamed)}"


def name_character(character: str) -> str:
    """Such as "ſ U+017F LATIN SMALL LETTER LONG S"."""
    shown = f"{character} " if character.isprintable() and not character.isspace() else ""
    return shown + unicode_name(character)


def is_readable(character: str) -> bool:
    """Whether it leaves ink, and stays as it is when a text is cleaned."""
    inkless = unicodedata.category(character) in ("Cc", "Cf", "Cn", "Cs", "Zl", "Zp", "Zs")
    # Between digits, so that a mark has something to stand on.
    return not inkless and normalise(f"0{character}0") == f"0{character}0"


def name_characters(characters: Iterable[str], most: int = 40) -> str:
    """One indented row per character."""
    ordered = sorted(characters)
    rows = [f"\n  {name_character(character)}" for character in ordered[:most]]
    if len(ordered) > most:
        rows.append(f"\n  and {len(ordered) - most:,} more")
    return "".join(rows)


class CharacterMap:
    """Replacements made on intake, for sets that were transcribed by different conventions."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._replacements = dict(replacements)
        longest_first = sorted(replacements, key=len, reverse=True)
        self._pattern = _any_of(longest_first)
        results = "\0".join(replacements.values())
        self._final = _any_of(old for old in longest_first if old not in results)

    @staticmethod
    def read(file: PathLike | None) -> "CharacterMap | None":
        return None if file is None else CharacterMap(read_replacements(Path(file)))

    def apply(self, text: str, changes: Counter[str]) -> str:
        mapped = self._pattern.sub(lambda match: self._replacements[match[0]], text)
        if mapped == text:
            return text
        changes["characters replaced by the map"] += 1
        return normalise(mapped)

    def apply_to_reading(self, text: str) -> str:
        mapped = "".join(new for _, new in self.pieces_of_reading(text))
        return text if mapped == text else normalise(mapped)

    def pieces_of_reading(self, text: str) -> list[tuple[str, str]]:
        """Each piece as it was read, and as it is mapped.

        A model may have learnt the mapped texts, so what the map itself writes is left alone.
        """
        # Matches are at the odd places.
        pieces = enumerate(self._final.split(text))
        return [(piece, self._replacements[piece] if i % 2 else piece) for i, piece in pieces]


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(map(re.escape, texts)) or '(?!)'})")
