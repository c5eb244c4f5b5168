"""Where the text's habits differ from the print's. The model will learn the text's."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.alignment.folding import DASHES, DOUBLE_QUOTES, HYPHENS, SINGLE_QUOTES

_LEAST_COUNT = 5


class Habit(NamedTuple):
    """Any of `written` in the text may stand for another character of `read` in the print."""

    written: str
    read: str
    # The least share of the written character, above what misreading explains.
    share: float


# Editions modernise, and so do models. Only an old form in a draft says something of the print.
_HABITS = (
    Habit("s", "ſ", 0.1),
    Habit("r", "ꝛ", 0.01),
    Habit("u", "v", 0.06),
    Habit("v", "u", 0.15),
    Habit("U", "V", 0.3),
    Habit("i", "jy", 0.02),
    Habit("j", "i", 0.3),
    Habit("J", "I", 0.5),
    Habit("I", "J", 0.5),
    Habit("s", "ß", 0.02),
    Habit("aou", "äöü", 0.02),
    Habit("e", "éèêë", 0.05),
    Habit("е", "ёѣ", 0.02),
    Habit(",", "/", 0.2),
    Habit(SINGLE_QUOTES + DOUBLE_QUOTES, SINGLE_QUOTES + DOUBLE_QUOTES, 0.3),
    Habit("-", HYPHENS + DASHES, 0.2),
    Habit(DASHES, DASHES, 0.5),
)
_LIGATURES = {
    "æ": "ae",
    "œ": "oe",
    "Æ": "Ae",
    "Œ": "Oe",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬀ": "ff",
    "&": "et",
}


class Convention(NamedTuple):
    written: str
    printed: str
    times: int


def find_conventions(pairs: Iterable[tuple[str, str]]) -> tuple[Convention, ...]:
    """From labels, each with a reading by a model that has not learnt the text's habits."""
    written: Counter[str] = Counter()
    read: Counter[str] = Counter()
    swaps: Counter[tuple[str, str]] = Counter()
    for label, draft in pairs:
        written.update(label)
        read.update(draft)
        for edit in Levenshtein.editops(label, draft):
            if edit.tag == "replace":
                swaps[label[edit.src_pos], draft[edit.dest_pos]] += 1
    # A model that knows no long s reads it as f.
    if not written["ſ"] and swaps["s", "f"] > 0.1 * written["s"]:
        swaps["s", "ſ"] += swaps["s", "f"]
    found = [
        Convention(ours, theirs, count)
        for (ours, theirs), count in swaps.items()
        if any(
            ours in habit.written and theirs in habit.read and count >= habit.share * written[ours]
            for habit in _HABITS
        )
    ]
    found += [
        Convention(spelt, ligature, read[ligature])
        for ligature, spelt in _LIGATURES.items()
        if not written[ligature]
    ]
    common = (convention for convention in found if convention.times >= _LEAST_COUNT)
    return tuple(sorted(common, key=lambda convention: -convention.times))
