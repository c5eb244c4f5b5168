"""Helps a trained model to learn characters that are new to it.

The output for a new character starts as a copy of the one for its look-alike, such as f for ſ. It
then has only the difference to learn. From random weights it would need hundreds of examples.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.formats.tesseract.dictionaries import renumber_dawgs
from ocrtrain.network import surgery
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.recoding import extended

_EXAMPLES, _MOST_LINES_READ = 5, 400
# A line is drawn up to so many times in a pass. The first limit is taken that makes a pass no more
# than half as long again, or else the last: many rare characters would crowd out the common ones.
_MOST_REPEATS, _LONGEST_PASS = (6, 5, 4, 3), 1.5


def with_new_characters(
    model: Model, texts: Sequence[str], image: Callable[[int], Pixels], workers: Workers
) -> tuple[Model, set[str]]:
    """The model with an output for each character of `texts` that it lacks, and those characters.

    `image` gives the image for the number of a text.
    """
    new = set().union(*map(model.alphabet.speller.missing, texts))
    alphabet = extended(model.alphabet, new)
    read = read_in_place(model, texts, image, new, workers)
    grown = Model(
        network=surgery.with_classes(model.network, alphabet.classes),
        weights=surgery.weights_for(model, alphabet, read),
        alphabet=alphabet,
        components=renumber_dawgs(
            model.components, model.alphabet.symbols, alphabet.symbols, "The start model"
        ),
    )
    return grown, new


def read_in_place(
    model: Model,
    texts: Iterable[str],
    image: Callable[[int], Pixels],
    new: Collection[str],
    workers: Workers,
) -> dict[str, str]:
    """What `model` reads in place of each new character, judged by a few lines that have it."""
    wanted = Counter(dict.fromkeys(new, _EXAMPLES))
    chosen: dict[int, str] = {}
    for number, text in enumerate(texts):
        if not wanted or len(chosen) == _MOST_LINES_READ:
            break
        if not wanted.keys().isdisjoint(text):
            chosen[number] = text
            wanted -= Counter(text)
    if not chosen:
        return {}
    readings = Recogniser(model, workers).read(functools.partial(image, n) for n in chosen)
    return look_alikes(zip(chosen.values(), (each.text for each in readings), strict=True), new)


def look_alikes(lines: Iterable[tuple[str, str]], new: Collection[str]) -> dict[str, str]:
    """From truths with their readings: what each new character is most often read as."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for truth, reading in lines:
        for step in Levenshtein.editops(truth, reading):
            if step.tag == "replace" and truth[step.src_pos] in new:
                seen[truth[step.src_pos]].update(reading[step.dest_pos].strip())
    return {character: read.most_common(1)[0][0] for character, read in seen.items() if read}


def repeats(texts: Iterable[str], new: Collection[str]) -> Integers:
    """How often to draw each line in a pass, so that new characters are learnt early."""
    factors = repeat_factors(texts, new, rare_below=1.0)
    fitting = (n for n in _MOST_REPEATS if np.minimum(factors, n).mean() <= _LONGEST_PASS)
    return np.minimum(factors, next(fitting, _MOST_REPEATS[-1]))


def repeat_factors(
    texts: Iterable[str], characters: Collection[str], rare_below: float
) -> Integers:
    """For each line, the root of the rarity of the rarest of these characters in it.

    One that is in the share `rare_below` of the lines gives 1. This is the repeat-factor sampling
    of Gupta, Dollár and Girshick, "LVIS" (2019).
    """
    wanted = frozenset(characters)
    present = [wanted.intersection(text) or () for text in texts]
    lines_with = Counter(character for some in present for character in some)
    rarest = [min(map(lines_with.__getitem__, some), default=len(present)) for some in present]
    factors = np.sqrt(rare_below * len(present) / np.array(rarest))
    rounded: Integers = np.maximum(np.rint(factors), 1).astype(np.int64)
    return rounded
