"""What a careful colleague would point out in a line."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import regex
from fontTools.unicodedata import script, script_name

from ocrtrain.review.usage import Usage, spellings_in
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import tesseract_normed, unicode_name

# Latin, Cyrillic and Greek letters that print alike.
_TWINS = (
    *("AАΑ", "BВΒ", "CС", "EЕΕ", "HНΗ", "IІΙ", "JЈ", "KКΚ", "MМΜ", "NΝ", "OОΟ", "PРΡ", "SЅ"),
    *("TТΤ", "XХΧ", "YУΥ", "ZΖ", "ГΓ", "ПΠ", "ФΦ", "aаα", "cс", "eе", "iіι", "jј", "oоο", "pрρ"),
    *("sѕ", "vν", "xхχ", "yу", "ßβ", "ëё", "ïї", "óό"),
)
_TWINS_OF = {letter: twins for twins in _TWINS for letter in twins}
_LETTERS = regex.compile(r"\p{L}+")
# A character that so many lines have is no news.
_LINES_UNTIL_FAMILIAR = 10


class Hint(NamedTuple):
    # "look-alike", "spelling" or "new"
    kind: str
    found: str
    # What to write in its place, or nothing.
    instead: str
    message: str


def hints_for(text: str, saved: str | None, usage: Usage, alphabet: Alphabet | None) -> list[Hint]:
    """`saved` is the line's truth, which `usage` has counted."""
    hints = slips_in(text, saved, usage)
    if alphabet:
        hints += _new_characters(text, usage, alphabet)
    # One is enough where a word is odd only for a character that has a hint of its own.
    kept: list[Hint] = []
    for hint in hints:
        if not any(other.found in hint.found for other in kept):
            kept.append(hint)
    return kept


def slips_in(text: str, saved: str | None, usage: Usage) -> list[Hint]:
    return [*_look_alikes(text), *_odd_spellings(text, saved, usage)]


def _look_alikes(text: str) -> Iterator[Hint]:
    for word in () if text.isascii() else _LETTERS.findall(text):
        scripts = Counter(map(script, word))
        if len(scripts) == 1:
            continue
        # Letters without a twin show best which script was meant.
        meant = (Counter(script(c) for c in word if c not in _TWINS_OF) or scripts).most_common(1)
        for letter in dict.fromkeys(word):
            twin = next((t for t in _TWINS_OF.get(letter, "") if script(t) == meant[0][0]), letter)
            if twin != letter:
                message = f"is {unicode_name(letter)}, in a {script_name(meant[0][0])} word"
                yield Hint("look-alike", word, word.replace(letter, twin), f"“{letter}” {message}")


def _odd_spellings(text: str, saved: str | None, usage: Usage) -> Iterator[Hint]:
    own = spellings_in(saved or "")
    for spelling in spellings_in(text):
        elsewhere = usage.variants(spelling)
        if elsewhere.keys() <= {spelling}:
            continue
        elsewhere.subtract(own)
        usual, lines = elsewhere.most_common(1)[0]
        if lines > max(0, elsewhere[spelling]):
            others = "1 other line has" if lines == 1 else f"{lines:,} other lines have"
            yield Hint("spelling", spelling, usual, f"{others} “{usual}”")


def _new_characters(text: str, usage: Usage, alphabet: Alphabet) -> Iterator[Hint]:
    for character in sorted(alphabet.speller.missing(text) - {" "}):
        if usage.characters[character] < _LINES_UNTIL_FAMILIAR:
            message = f"{unicode_name(character)} is new to the model, and training adds it"
            like = tesseract_normed(character)
            if like == character or alphabet.speller.missing(like) or character.isalpha():
                yield Hint("new", character, "", message)
            else:
                yield Hint("new", character, like, f"{message}. It knows “{like}”")
