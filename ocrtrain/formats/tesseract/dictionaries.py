"""Word, number and punctuation lists to and from the dawgs of a model."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ocrtrain.errors import DataError, MismatchError
from ocrtrain.formats.tesseract.dawg import Dawg, Word, build_dawg, parse_dawg
from ocrtrain.formats.tesseract.traineddata import DAWG_SUFFIXES
from ocrtrain.text.alphabet import Alphabet, Speller
from ocrtrain.text.normalise import name_characters, normalise
from ocrtrain.text.order import base_level

PUNCTUATION, WORDS, NUMBERS = DAWG_SUFFIXES

log = logging.getLogger(__name__)


def dawg_from_list(
    rows: Iterable[str],
    symbols: Sequence[str],
    suffix: str,
    name: object,
    right_to_left: bool = False,
) -> bytes:
    """In number and punctuation patterns a space stands for a digit or for the word."""
    return build_dawg(_spelt(rows, symbols, suffix, name, right_to_left), len(symbols)).to_bytes()


def _spelt(
    rows: Iterable[str], symbols: Sequence[str], suffix: str, name: object, right_to_left: bool
) -> list[Word]:
    speller, words = Speller(symbols), []
    unspelt: list[str] = []
    for row in rows:
        entry = normalise(row) if suffix == WORDS else row
        if not entry:
            continue
        if (word := speller.spell(entry)) is None:
            unspelt.append(entry)
            continue
        # The dictionary is searched in the order in which the network reads.
        reverse = base_level(entry) if suffix == WORDS else right_to_left and suffix == PUNCTUATION
        words.append(tuple(word[::-1] if reverse else word))
    if not words:
        raise DataError(
            f"{name}: none of its {len(unspelt):,} entries can be spelt with this alphabet. "
            "Give a list in the model's script."
        )
    if unspelt:
        missing = set().union(*map(speller.missing, unspelt[:10_000]))
        log.warning(
            "%s: %s of %s entries are left out, since the alphabet lacks:%s",
            name,
            f"{len(unspelt):,}",
            f"{len(unspelt) + len(words):,}",
            name_characters(missing, most=10),
        )
    return words


def dictionary_for(
    words: Iterable[str], symbols: Sequence[str], present: Mapping[str, bytes], name: object
) -> dict[str, bytes]:
    """A dawg of `words` and those `present`, and patterns for the punctuation if there are none.

    Without those, Tesseract would not find a word that has a comma after it.
    """
    spelt = set(_spelt(words, symbols, WORDS, name, right_to_left=False))
    if WORDS in present:
        old = replace(parse_fitting_dawg(present[WORDS], symbols, name), symbol_count=len(symbols))
        log.info("%s: %s words are added to the model's dictionary.", name, f"{len(spelt):,}")
        result = {WORDS: old.with_words(spelt).to_bytes()}
    else:
        result = {WORDS: build_dawg(spelt, len(symbols)).to_bytes()}
    if PUNCTUATION not in present:
        marks = ["", *(s for s in symbols if all(unicodedata.category(c)[0] == "P" for c in s))]
        patterns = [f"{before} {after}" for before in marks for after in marks]
        patterns += [f" {first}{second}" for first in marks for second in marks]
        result[PUNCTUATION] = dawg_from_list(patterns, symbols, PUNCTUATION, name)
    return result


def parse_fitting_dawg(data: bytes, symbols: Sequence[str], name: object) -> Dawg:
    dawg = parse_dawg(data, name)
    if dawg.ids.max() >= len(symbols):
        raise MismatchError(
            f"{name}: the dictionary was made for a unicharset of {dawg.symbol_count} entries, "
            f"but this one has {len(symbols)}. Make it again with `ocrtrain starter`."
        )
    return dawg


def list_from_dawg(data: bytes, symbols: Sequence[str], name: object) -> Iterator[str]:
    """The entries as they are stored, which for right-to-left words depends on who built it."""
    for word in parse_fitting_dawg(data, symbols, name).words(name):
        yield "".join([symbols[number] for number in word])


def known_words(words: Iterable[str], data: bytes, alphabet: Alphabet, name: object) -> list[str]:
    """Those of `words` that the dictionary `data` has."""
    dawg = parse_fitting_dawg(data, alphabet.symbols, name)
    return [word for word in words if dawg.has(alphabet.speller.spell(word) or ())]


def renumber_dawgs(
    components: Mapping[str, bytes], old: Sequence[str], new: Sequence[str], name: object
) -> dict[str, bytes]:
    """`components` with their dawgs spelling the same words in the symbols `new`."""
    result = dict(components)
    speller = Speller(new)
    for suffix in DAWG_SUFFIXES:
        if suffix not in result or tuple(old) == tuple(new):
            continue
        part = f"{name} ({suffix})"
        dawg = parse_fitting_dawg(result.pop(suffix), old, part)
        spellings = [speller.spell(symbol) or [] for symbol in old]
        if tuple(new[: len(old)]) == tuple(old):
            spellings = [[number] for number in range(len(old))]
        if all(len(spellings[number]) == 1 for number in set(dawg.ids.tolist())):
            new_ids = [spelling[0] if spelling else 0 for spelling in spellings]
            result[suffix] = dawg.renumbered(new_ids, len(new)).to_bytes()
            continue
        words = list(dawg.words(part))
        kept = [
            tuple(new_id for number in word for new_id in spellings[number])
            for word in words
            if all(spellings[number] for number in word)
        ]
        if len(kept) < len(words):
            log.warning(
                "%s: %s of %s entries are left out, since the new alphabet cannot spell them.",
                part,
                f"{len(words) - len(kept):,}",
                f"{len(words):,}",
            )
        if kept:
            result[suffix] = build_dawg(kept, len(new)).to_bytes()
    return result
