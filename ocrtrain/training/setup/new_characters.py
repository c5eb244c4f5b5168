"""Helps a trained model to learn characters that are new to it.

The output for a new character starts as a copy of the one for its look-alike, such as f for ſ. It
then has only the difference to learn. From random weights it would need hundreds of examples.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrtrain.arrays import Integers
from ocrtrain.data.corpus import Corpus
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers

_EXAMPLES, _MOST_LINES_READ = 12, 400
# A character in fewer than this share of the lines has its lines drawn more often.
_RARE_SHARE, _MOST_REPEATS = 0.2, 6


def read_in_place(
    model: Model, corpus: Corpus, new: Collection[str], workers: Workers
) -> dict[str, str]:
    """What `model` reads in place of each new character, judged by a few lines that have it."""
    wanted = Counter(dict.fromkeys(new, _EXAMPLES))
    chosen: list[int] = []
    for index, line in enumerate(corpus):
        if not wanted or len(chosen) == _MOST_LINES_READ:
            break
        if not wanted.keys().isdisjoint(line.text):
            chosen.append(index)
            wanted -= Counter(line.text)
    images = (functools.partial(corpus.pixels, index) for index in chosen)
    readings = (reading.text for reading in Recogniser(model, workers).read(images))
    return look_alikes(zip((corpus.line(i).text for i in chosen), readings, strict=True), new)


def look_alikes(lines: Iterable[tuple[str, str]], new: Collection[str]) -> dict[str, str]:
    """From truths with their readings: what each new character is most often read as."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for truth, reading in lines:
        for step in Levenshtein.editops(truth, reading):
            if step.tag == "replace" and truth[step.src_pos] in new:
                seen[truth[step.src_pos]].update(reading[step.dest_pos].strip())
    return {character: read.most_common(1)[0][0] for character, read in seen.items() if read}


def repeats(texts: Iterable[str], new: Collection[str]) -> Integers:
    """How often to draw each line in a pass: by the root of its rarest new character's rarity.

    This is the repeat-factor sampling of Gupta, Dollár and Girshick, "LVIS" (2019).
    """
    wanted = frozenset(new)
    present = [wanted.intersection(text) or () for text in texts]
    lines_with = Counter(character for characters in present for character in characters)
    rarest = [min(map(lines_with.__getitem__, some), default=len(present)) for some in present]
    factors = np.sqrt(_RARE_SHARE * len(present) / np.array(rarest))
    rounded: Integers = np.clip(np.rint(factors), 1, _MOST_REPEATS).astype(np.int64)
    return rounded
