"""Brings transcriptions to the one convention of `print`, which docs/print-model.md states."""

import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

import regex

from ocrtrain.text.normalise import normalise

_LATIN = (
    "abcdefghijklmnopqrstuvwxyz"
    "àáâãäåāăąæçćčċďđðèéêëēėęěẽğġģħìíîïĩīįķĺļľłñńņňòóôõöøőōœŕřśşšșţťțþùúûüũūůűųŵýÿŷźżž"
)
_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_GREEK_WITH_MARKS = (
    "ςάέήίόύώϊϋΐὰὲὴὶὸὺὼᾶῆῖῦῶᾳῃῳᾷῇῷῥῤ"
    "ἀἁἂἃἄἅἆἐἑἓἔἕἠἡἢἣἤἥἦἧἰἱἳἴἵἶἷὀὁὃὄὅὐὑὓὔὕὖὗὠὡὢὤὥὦὧᾧῄᾴῴἈἉἌἘἙἜἝἨἩἸἹὈὉὍὙὩ"
)
_ABBREVIATIONS = "ꝑꝓꝗꝙꝯꝰꝫꝵ⁊\u0301\u0303\u0364\u0365\u036c\u1de4"
_SIGNS = " !\"#$%&'()*+,-./0123456789:;<=>?@[]_{|}¡£§«°±¶·»½¼¾¿×—„†€"
CHARACTERS = frozenset(
    _LATIN + _LATIN.upper() + "ſßıİ" + _GREEK + _GREEK.upper() + _GREEK_WITH_MARKS
).union(_ABBREVIATIONS, _SIGNS)

_SAME_SIGN = str.maketrans(
    dict.fromkeys("¬⸗‐\xad", "-")
    | dict.fromkeys("’‘‚ʼ`´˒᾽", "'")
    | dict.fromkeys("“”", '"')
    | {"…": "...", "⁋": "¶", "ꝛ": "r", "ȩ": "ę", "º": "°", "ẞ": "ß", "\u0304": "\u0303"}
    # Private-use characters of the Medieval Unicode Font Initiative: two signs for -que.
    | {"\ue8bf": "qꝫ", "\uf1ac": ";"}
)
_REWRITES = (
    ("ꝫ\u0301", "\u0301ꝫ"),
    (r"(?<=\p{L})[—–=]$", "-"),
    (r"(?<=\w)–(?=\w)", "-"),
    ("–", "—"),
)
_SPACING = (
    # A row of dots that leads the eye keeps its spaces.
    (r"(?<=[^ .]) (?=[,;:!?]|\.(?! ?\.))", ""),
    (r"(?<=\p{L}\p{M}*) (?=/)", ""),
    (r"(?<=\p{L}\p{M}*[,;:!?/])(?=[\p{L}&⁊])", " "),
)


def as_print_writes(text: str, *, keep_spacing: bool = False) -> str | None:
    """None if it has a character that `print` lacks. A typewriter's spaces are beyond doubt."""
    text = normalise(text).translate(_SAME_SIGN)
    for pattern, replacement in _REWRITES + (() if keep_spacing else _SPACING):
        text = regex.sub(pattern, replacement, text)
    text = unicodedata.normalize("NFC", text)
    return text if CHARACTERS.issuperset(text) else None


class Choice(NamedTuple):
    """A place where the page may have something else than the transcription."""

    position: int
    other: str
    # Whether printers usually had `other` in such a place.
    is_usual: bool


def choices(text: str, restore: Collection[str]) -> Iterator[Choice]:
    for position, character in enumerate(text):
        before, after = text[:position], text[position + 1 :]
        starts_word = not regex.search(r"[\p{L}\p{M}]$", before)
        if character == "s" and "long s" in restore and "ſ" not in text:
            yield Choice(position, "ſ", bool(regex.match(r"[\p{L}-]", after)))
        elif character in "uU" and "v" in restore and "v" not in text:
            # Black letter has one capital for both, which is written V here.
            is_usual = character == "U" or (starts_word and bool(before or after[:1] in "o"))
            yield Choice(position, "v" if character == "u" else "V", is_usual)
        elif character == "," and "virgule" in restore:
            yield Choice(position, "/", is_usual=True)
        elif character == " " and "elision" in restore:
            is_elided = regex.search(r"(?i)(?<![\p{L}\p{M}])([cdijlmnst]|qu|iusqu)$", before)
            if is_elided and regex.match(r"(?i)[aeiouyhãẽĩõũ]", after):
                yield Choice(position, "", is_usual=True)


def with_choices(text: str, taken: Collection[Choice]) -> str:
    characters = list(text)
    for choice in taken:
        characters[choice.position] = choice.other
    return "".join(characters)


def restored_by_rule(text: str, restore: Collection[str]) -> str:
    """For the first model, which then restores the letters by looking at the page."""
    return with_choices(text, [choice for choice in choices(text, restore) if choice.is_usual])
