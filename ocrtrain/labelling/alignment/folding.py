"""Forms of a text in which a draft and an edition can be compared, whatever their habits."""

import unicodedata

import regex

from ocrtrain.text.writing import DASHES, DOUBLE_QUOTES, HYPHENS, SINGLE_QUOTES, UNSPACED

_FORMS = (
    dict.fromkeys(HYPHENS + DASHES, "-")
    | dict.fromkeys(SINGLE_QUOTES, "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
    | {"ꝛ": "r", "ς": "σ", "ı": "i"}
)
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{N}]+")
_BREAKS_ANYWHERE = regex.compile(rf"(?V1){UNSPACED}|\p{{Hangul}}")
_IDLE_SPACES = regex.compile(rf"(?V1)(?<={UNSPACED}) | (?={UNSPACED})")


def fold(text: str) -> str:
    """Without case, accents or variant forms. Each character gives one, so positions agree."""
    return text.translate({ord(character): _fold(character) for character in set(text)})


def _fold(character: str) -> str:
    if character in _FORMS:
        return _FORMS[character]
    if is_mark(character) or "가" <= character <= "힣":
        return character
    return unicodedata.normalize("NFKD", character).strip()[:1].lower()[:1] or character


def letters(text: str) -> str:
    """The letters and digits alone."""
    return _NOT_LETTERS.sub("", text)


def is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LN"


def is_mark(character: str) -> bool:
    """An accent, vowel sign or joiner, which belongs to the letter before it."""
    return unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")


def breaks_anywhere(character: str) -> bool:
    """Its script ends a line after any character, with no hyphen."""
    return bool(_BREAKS_ANYWHERE.match(character))


def without_idle_spaces(draft: str) -> str:
    """Tesseract puts spaces into scripts that have none."""
    return _IDLE_SPACES.sub("", draft)
