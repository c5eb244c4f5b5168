"""Giving codes to symbols: for a new alphabet, and for symbols added to an old one."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import regex

from ocrtrain.errors import DataError
from ocrtrain.text.alphabet import MAX_CODE_LENGTH, SPECIAL_SYMBOLS, Alphabet, Code

# The radical and stroke numbers of each Han character, from Tesseract's radical-stroke.txt.
RadicalTable = Mapping[str, Sequence[int]]
# A code before numbering: its group, then its place in the group.
_Key = tuple[int, int]

# Up to this many Han, and Hangul, characters get one output each. More get short codes. With 3,758
# Han characters, an output each halved the speed but left only a third of the errors. Hangul's
# limit is lower, since its codes are its letters and are easier to learn.
_MOST_DIRECT_HAN, _MOST_DIRECT_HANGUL = 4000, 1500

_SPACE, _PLAIN, _HANGUL, _HAN, _NULL = 0, 1, 2, 5, 99
_FIRST_SYLLABLE = 0xAC00
_is_han = regex.compile(r"[\p{Han}&&\p{Lo}]", regex.V1).fullmatch


def _is_syllable(symbol: str) -> bool:
    return len(symbol) == 1 and "가" <= symbol <= "힣"


def _too_many(symbols: Sequence[str]) -> bool:
    han, hangul = (len(list(filter(kind, symbols))) for kind in (_is_han, _is_syllable))
    return han > _MOST_DIRECT_HAN or hangul > _MOST_DIRECT_HANGUL


def with_specials(symbols: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*SPECIAL_SYMBOLS, *symbols]))


def alphabet_for(characters: Iterable[str], radicals: RadicalTable | None = None) -> Alphabet:
    """One symbol per character; one output each, too, unless there are very many."""
    symbols = with_specials(sorted(characters))
    return compressing(symbols, radicals) if _too_many(symbols) else _numbered(symbols, {})


def pass_through(symbols: Sequence[str]) -> Alphabet:
    has_null = tuple(symbols[:3]) == SPECIAL_SYMBOLS
    codes = tuple((number,) for number in range(len(symbols) + (not has_null)))
    return Alphabet(tuple(symbols), codes, 2 if has_null else len(symbols))


def compressing(symbols: Sequence[str], radicals: RadicalTable | None = None) -> Alphabet:
    """Tesseract's recoder: Hangul by its three letters, Han by radical and strokes."""
    return _numbered(symbols, _short_codes(symbols, radicals))


def _short_codes(symbols: Sequence[str], radicals: RadicalTable | None) -> dict[str, list[_Key]]:
    keys = {}
    for syllable in filter(_is_syllable, symbols):
        lead, rest = divmod(ord(syllable) - _FIRST_SYLLABLE, 588)
        keys[syllable] = list(enumerate((lead, *divmod(rest, 28)), _HANGUL))
    if radicals is None:
        # Unicode sorts Han by radical, so neighbours in that order look alike and share a code.
        han = sorted(filter(_is_han, symbols))
        side = math.isqrt(len(han)) + 1
        return keys | {s: list(enumerate(divmod(i, side), _HAN)) for i, s in enumerate(han)}
    seen: Counter[int] = Counter()
    for symbol in symbols:
        if parts := list(radicals.get(symbol, ())):
            value = sum(part * 29**power for power, part in enumerate(reversed(parts)))
            keys[symbol] = list(enumerate(parts + [29 + seen[value]] * bool(seen[value]), _HAN))
            seen[value] += 1
    return keys


def _numbered(symbols: Sequence[str], short: Mapping[str, list[_Key]]) -> Alphabet:
    plain: dict[str, int] = {}
    keys = []
    for symbol in symbols:
        if symbol in SPECIAL_SYMBOLS:
            keys.append([(_SPACE if symbol == " " else _NULL, 0)])
        elif len(symbol) > MAX_CODE_LENGTH:
            raise DataError(
                f"The unicharset entry {symbol!r} has more than {MAX_CODE_LENGTH} code points. "
                "Make the unicharset with --norm_mode 2, or use --pass_through_recoder."
            )
        else:
            keys.append(
                short.get(symbol) or [(_PLAIN, plain.setdefault(c, len(plain))) for c in symbol]
            )
    if [(_NULL, 0)] not in keys:
        keys.append([(_NULL, 0)])
    numbers = {key: i for i, key in enumerate(sorted({key for code in keys for key in code}))}
    codes = tuple(tuple(numbers[key] for key in code) for code in keys)
    return Alphabet(tuple(symbols), codes, numbers[_NULL, 0])


def extended(alphabet: Alphabet, characters: Iterable[str]) -> Alphabet:
    """Add characters, leaving every old id and code as it is."""
    new = sorted(set(characters) - alphabet.speller.ids.keys())
    if not new:
        return alphabet
    old_count = len(alphabet.symbols)
    if len(alphabet.codes) > old_count:
        raise DataError(
            "This model's unicharset is too old to be extended: it lacks the special entries. "
            "Give a new alphabet with --traineddata or -U."
        )
    # A compressing recoder may already have codes for the parts of a new character.
    known: dict[_Key | str, int] = {}
    old_short = _short_codes(list(filter(_is_syllable, alphabet.symbols)), {})
    for number, symbol in alphabet.readable.items():
        parts: Sequence[_Key | str] = old_short.get(symbol) or symbol
        if len(parts) == len(alphabet.codes[number]):
            known.update(zip(parts, alphabet.codes[number], strict=True))
    many = _too_many(new)
    by_letters = many or any(isinstance(key, tuple) for key in known)
    short = _short_codes(new, None if many else {}) if by_letters else {}
    codes: list[Code] = []
    classes = alphabet.classes
    for character in new:
        parts = short.get(character) or character
        for part in parts:
            if part not in known:
                known[part], classes = classes, classes + 1
        codes.append(tuple(known[part] for part in parts))
    return Alphabet((*alphabet.symbols, *new), (*alphabet.codes, *codes), alphabet.null)
