"""Differences between a text and its print that are a way of writing, and no other wording.

A text may have s for ſ throughout. The model then learns to write as the text does.
"""

import unicodedata
from collections.abc import Sequence

from ocrtrain.labelling.alignment import Convention
from ocrtrain.labelling.differences import Comparison, Difference, count_graphemes, count_pairs
from ocrtrain.recognition.book_reader import BookReader
from ocrtrain.text.writing import DASHES, DOUBLE_QUOTES, HYPHENS, SINGLE_QUOTES

# Forms of one letter or sign, among which editors choose. Unicode's own compatibility forms, such
# as ſ and ﬁ, are added to these.
_FORMS = str.maketrans(
    dict.fromkeys(HYPHENS + DASHES + "=", "-")
    | dict.fromkeys(SINGLE_QUOTES + DOUBLE_QUOTES, "'")
    | {"v": "u", "V": "U", "j": "i", "J": "I", "ꝛ": "r", "ʒ": "z", "/": ",", "\u0364": "\u0308"}
    | {
        "æ": "ae",
        "Æ": "Ae",
        "œ": "oe",
        "Œ": "Oe",
        "ß": "ss",
        "ς": "σ",
        "ё": "е",
        "\u0304": "\u0303",
    }
)
# Editors choose between these by the sound, and so change only a few of each.
_RESPELT = ({"u", "v"}, {"U", "V"}, {"i", "j"}, {"I", "J"})
# A form is the text's convention if the text writes it for this share of the print's other form.
_STEADY_SHARE, _STEADY_SHARE_OF_RESPELT, _LEAST_TIMES = 0.2, 0.04, 3


class Conventions:
    """Learns them from all the comparisons of a book."""

    def __init__(
        self, comparisons: Sequence[Comparison], reader: BookReader, *, is_modernised: bool = False
    ) -> None:
        """In a modernised text, u for v is no convention but a part of the modern spelling."""
        written = count_graphemes([each.label for each in comparisons])
        seen = count_graphemes([each.reading for each in comparisons])
        pairs = count_pairs(comparisons).most_common()

        def is_steady(ours: str, theirs: str, times: int) -> bool:
            share = _STEADY_SHARE
            if {ours, theirs} in _RESPELT:
                if is_modernised:
                    return False
                share = _STEADY_SHARE_OF_RESPELT
            is_often = times >= _LEAST_TIMES and times >= share * seen[theirs]
            return is_often or not written[theirs] or not reader.can_write(ours)

        forms = [
            (*pair, times) for pair, times in pairs if are_forms(*pair) and is_steady(*pair, times)
        ]
        # A model that lacks ſ reads f or s for it. That says nothing against the text.
        lacking = [
            (ours, theirs, times)
            for (ours, theirs), times in pairs
            if times >= _LEAST_TIMES and not reader.can_write(ours)
        ]
        # Where the text has s for ſ, such a model reads f for many an s.
        long_s = [
            ("s", "f", n) for pair, n in pairs if pair == ("s", "f") and n > 0.1 * written["s"]
        ]
        long_s = [] if reader.can_write("ſ") or written["ſ"] else long_s
        steady = [*forms, *lacking, *long_s]
        self._pairs = {(ours, theirs) for ours, theirs, _ in steady}
        # For each character, what the model most often reads for it by convention.
        self.stand_ins = {ord(ours): theirs for ours, theirs, _ in steady[::-1] if len(ours) == 1}
        # A space that only one side has is more often the model's error than the text's habit.
        found = [
            Convention(ours, theirs, times)
            for ours, theirs, times in forms
            if reader.can_write(ours) and not (ours + theirs).isspace()
        ]
        found += [Convention("s", "ſ", times) for _, _, times in long_s]
        self.of_the_text = tuple(each for each in found if each.times >= _LEAST_TIMES)

    def explain(self, difference: Difference) -> bool:
        return (difference.written, difference.seen) in self._pairs


def is_spacing_of_punctuation(comparison: Comparison, difference: Difference) -> bool:
    """Printers set punctuation tight or loose, and transcribers even that out."""
    written, seen, start, _ = difference
    around = comparison.label[max(0, start - 1) : start + len(written) + 1].replace(" ", "")
    return (written + seen).isspace() and not around.isalnum()


def are_forms(first: str, second: str) -> bool:
    return _plain(first) == _plain(second)


def _plain(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.translate(_FORMS)).translate(_FORMS)
    return plain.replace(" ", "").replace("''", "'")
