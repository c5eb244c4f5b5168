"""Where the text's habits differ from the print's. The model will learn the text's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from ocrtrain.adapting.alignment.checks import word_pairs
from ocrtrain.adapting.alignment.folding import (
    DASHES,
    DOUBLE_QUOTES,
    SINGLE_QUOTES,
    fold,
    letters,
)
from ocrtrain.adapting.alignment.misreading import slips
from ocrtrain.adapting.alignment.result import Convention
from ocrtrain.text.writing import HYPHENS

_LEAST_COUNT = 5
_MARKED = regex.compile(r".\p{Mn}+")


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
    Habit("aou", "äöü", 0.02),
    Habit("e", "éèêë", 0.05),
    Habit("е", "ёѣ", 0.02),
    Habit(",", "/", 0.2),
    Habit(SINGLE_QUOTES + DOUBLE_QUOTES, SINGLE_QUOTES + DOUBLE_QUOTES, 0.3),
    Habit("-", HYPHENS + DASHES, 0.2),
    Habit(DASHES, DASHES, 0.5),
)
_LIGATURES = {"æ": "ae", "œ": "oe", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ß": "ss"}
_SPELT_OUT = str.maketrans(_LIGATURES)


def find_conventions(pairs: Sequence[tuple[str, str]]) -> tuple[Convention, ...]:
    """From labels, each with a reading by a model that has not learnt the text's habits."""
    respelt = find_respellings([(fold(label), fold(draft)) for label, draft in pairs])
    found = (*_swapped_characters(pairs), *_ligatures(pairs), *respelt)
    common = (convention for convention in found if convention.times >= _LEAST_COUNT)
    return tuple(sorted(common, key=lambda convention: -convention.times))


def find_respellings(pairs: Iterable[tuple[str, str]]) -> list[Convention]:
    """Words that are mostly read with the same further letters, as "auf" is as "auff".

    `pairs` are folded labels and drafts. Misreadings vary, and models shorten old spellings.
    """
    written: Counter[str] = Counter()
    longer: Counter[tuple[str, str]] = Counter()
    for label, draft in pairs:
        for ours, theirs in spelt_words(label, draft):
            written[ours] += 1
            if len(theirs) > len(ours.translate(_SPELT_OUT)) > 1:
                longer[ours, theirs] += 1
    return [
        Convention(ours, theirs, count)
        for (ours, theirs), count in longer.items()
        if count >= 3 and count >= 0.6 * written[ours]
    ]


def spelt_words(label: str, draft: str) -> Iterator[tuple[str, str]]:
    """The letters of each word of the label, with those that were read for it."""
    for ours, theirs in word_pairs(label, draft):
        # Punctuation is often read as a letter.
        if " " not in ours + theirs and ours[-1:].isalpha():
            yield letters(ours), letters(theirs)


def _swapped_characters(pairs: Iterable[tuple[str, str]]) -> Iterator[Convention]:
    written: Counter[str] = Counter()
    swaps: Counter[tuple[str, str]] = Counter()
    for label, draft in pairs:
        # A letter with a mark above is not the bare letter.
        label = _MARKED.sub("\N{DOTTED CIRCLE}", label)
        written.update(label)
        swaps.update(slip for slip in slips(label, draft) if all(slip))
    # A model that knows no long s reads it as f.
    if not written["ſ"] and swaps["s", "f"] > 0.1 * written["s"]:
        swaps["s", "ſ"] += swaps["s", "f"]
    for (ours, theirs), count in swaps.items():
        habits = (habit for habit in _HABITS if ours in habit.written and theirs in habit.read)
        if any(count >= habit.share * written[ours] for habit in habits):
            yield Convention(ours, theirs, count)


def _ligatures(pairs: Iterable[tuple[str, str]]) -> Iterator[Convention]:
    counts: Counter[tuple[str, str]] = Counter()
    for label, draft in pairs:
        for ours, theirs in word_pairs(label, draft):
            if theirs == "&" and ours.isalpha():
                counts[ours, "&"] += 1
            elif ours != theirs:
                counts.update(
                    (spelt, ligature)
                    for ligature, spelt in _LIGATURES.items()
                    if ligature in theirs and spelt in ours and ligature not in ours
                )
    return (Convention(ours, theirs, count) for (ours, theirs), count in counts.items())
