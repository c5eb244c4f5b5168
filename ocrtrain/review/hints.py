"""Remarks on a line's text: letters of the wrong script, unusual spellings, new characters."""

from collections import Counter
from collections.abc import Iterator

import regex
from fontTools.unicodedata import script, script_name

from ocrtrain.review.messages import Hint
from ocrtrain.review.spellings import SpellingCounts, spellings_in
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import tesseract_normed, unicode_name

# Latin, Cyrillic and Greek letters that look the same in print.
_LOOK_ALIKES = (
    *("AАΑ", "BВΒ", "CС", "EЕΕ", "HНΗ", "IІΙ", "JЈ", "KКΚ", "MМΜ", "NΝ", "OОΟ", "PРΡ", "SЅ"),
    *("TТΤ", "XХΧ", "YУΥ", "ZΖ", "ГΓ", "ПΠ", "ФΦ", "aаα", "cс", "eе", "iіι", "jј", "oоο", "pрρ"),
    *("sѕ", "vν", "xхχ", "yу", "ßβ", "ëё", "ïї", "óό"),
)
_LOOK_ALIKES_OF = {letter: group for group in _LOOK_ALIKES for letter in group}
_LETTERS = regex.compile(r"\p{L}+")
# A character that the model lacks is pointed out only until this many lines have it.
_LINES_UNTIL_FAMILIAR = 10


def hints_for(
    text: str, saved: str | None, counts: SpellingCounts, alphabet: Alphabet | None
) -> list[Hint]:
    """`saved` is the line's text on disk, which is taken out of `counts` for the comparison."""
    hints = slips_in(text, saved, counts)
    if alphabet:
        hints += _new_characters(text, counts, alphabet)
    # If a character has a hint, a word that contains that character needs no second one.
    kept: list[Hint] = []
    for hint in hints:
        if not any(other["found"] in hint["found"] for other in kept):
            kept.append(hint)
    return kept


def slips_in(text: str, saved: str | None, counts: SpellingCounts) -> list[Hint]:
    return [*_look_alikes(text), *_odd_spellings(text, saved, counts)]


def _look_alikes(text: str) -> Iterator[Hint]:
    for word in () if text.isascii() else _LETTERS.findall(text):
        scripts = Counter(map(script, word))
        if len(scripts) == 1:
            continue
        # The letters that have no look-alike show which script was meant.
        meant = (
            Counter(script(c) for c in word if c not in _LOOK_ALIKES_OF) or scripts
        ).most_common(1)
        for letter in dict.fromkeys(word):
            right = next(
                (t for t in _LOOK_ALIKES_OF.get(letter, "") if script(t) == meant[0][0]), letter
            )
            if right != letter:
                message = f"is {unicode_name(letter)}, in a {script_name(meant[0][0])} word"
                yield Hint(
                    kind="look-alike",
                    found=word,
                    instead=word.replace(letter, right),
                    message=f"“{letter}” {message}",
                )


def _odd_spellings(text: str, saved: str | None, counts: SpellingCounts) -> Iterator[Hint]:
    own = spellings_in(saved or "")
    for spelling in spellings_in(text):
        elsewhere = counts.variants(spelling)
        if elsewhere.keys() <= {spelling}:
            continue
        elsewhere.subtract(own)
        usual, lines = elsewhere.most_common(1)[0]
        if lines > max(0, elsewhere[spelling]):
            others = "1 other line has" if lines == 1 else f"{lines:,} other lines have"
            yield Hint(
                kind="spelling", found=spelling, instead=usual, message=f"{others} “{usual}”"
            )


def _new_characters(text: str, counts: SpellingCounts, alphabet: Alphabet) -> Iterator[Hint]:
    for character in sorted(alphabet.speller.missing(text) - {" "}):
        if counts.characters[character] < _LINES_UNTIL_FAMILIAR:
            message = f"{unicode_name(character)} is new to the model, and training adds it"
            like = tesseract_normed(character)
            if like == character or alphabet.speller.missing(like) or character.isalpha():
                yield Hint(kind="new", found=character, instead="", message=message)
            else:
                yield Hint(
                    kind="new",
                    found=character,
                    instead=like,
                    message=f"{message}. It knows “{like}”",
                )
