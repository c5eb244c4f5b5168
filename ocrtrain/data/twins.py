"""Finds training lines that are eval lines too, even if saved, scaled or cut in another way.

The text alone does not make a twin: the same words in another typeface or hand are another line.
So lines with nearly the same text are compared by their images.
"""

import functools
import math
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.data.corpus import Corpus
from ocrtrain.images.loading import to_grey
from ocrtrain.runtime.workers import Workers

# From this many characters on, the way the ink is spread along a line is enough to know it by.
# A shorter line must have the same size and nearly the same pixels.
_LONG = 12
_PROFILE_POINTS, _SAME_PROFILE = 256, 0.9
# Margins differ, so a line's ends are put where these shares of its ink lie outside. Several are
# tried, since an end that falls between two words is uncertain.
_TRIMMED_INK = (0.01, 0.03, 0.08)
_THUMBNAIL, _SAME_THUMBNAIL = (64, 16), 0.98
# From this many characters on, two transcriptions of one line may differ by this share.
_VERY_LONG, _MOST_TEXT_DISTANCE = 20, 0.2
# With more pairs of lines than this, comparing all their texts takes too long. Then only equal
# texts are sought.
_MOST_PAIRS = 50_000_000
_CHUNK_LINES, _CHUNK_PAIRS = 1024, 4_000_000


class Twins(NamedTuple):
    """Indices of lines."""

    # For each training line that has a twin, that eval line.
    of_training: dict[int, int]
    # The eval lines that have a twin in training.
    in_evaluation: list[int]


class _Likeness(NamedTuple):
    """Each row has mean 0 and length 1, so that the product of two is their correlation."""

    profiles: Floats
    thumbnail: Floats


def find_twins(training: Corpus, evaluation: Corpus, workers: Workers) -> Twins:
    ours, theirs = training.table, evaluation.table
    first_with = {digest: i for i, digest in reversed(list(enumerate(theirs["digest"].tolist())))}
    is_copy = np.isin(ours["digest"], theirs["digest"])
    of_training = {i: first_with[ours["digest"].item(i)] for i in np.flatnonzero(is_copy).tolist()}
    has_twin = np.isin(theirs["digest"], ours["digest"])
    # Those of the eval lines, each filled in when it is first needed.
    profiles = np.zeros((len(theirs), len(_TRIMMED_INK) ** 2, _PROFILE_POINTS), np.float32)
    thumbnails = np.zeros((len(theirs), math.prod(_THUMBNAIL)), np.float32)
    is_filled = np.zeros(len(theirs), bool)
    for rows, is_candidate in _candidates(training, evaluation, np.flatnonzero(~is_copy)):
        needed = np.flatnonzero(is_candidate.any(axis=0) & ~is_filled).tolist()
        for other, likeness in zip(needed, _likenesses(evaluation, needed, workers), strict=True):
            (profiles[other], thumbnails[other]), is_filled[other] = likeness, True
        likenesses = _likenesses(training, rows.tolist(), workers)
        for index, own, wanted in zip(rows.tolist(), likenesses, is_candidate, strict=True):
            others = np.flatnonzero(wanted)
            if ours["length"][index] >= _LONG:
                alike = (profiles[others] * own.profiles).sum(axis=2).max(axis=1) >= _SAME_PROFILE
            else:
                alike = thumbnails[others] @ own.thumbnail >= _SAME_THUMBNAIL
            if alike.any():
                of_training[index], has_twin[others[alike]] = int(others[alike][0]), True
    return Twins(dict(sorted(of_training.items())), np.flatnonzero(has_twin).tolist())


def _candidates(
    training: Corpus, evaluation: Corpus, indices: Integers
) -> Iterator[tuple[Integers, NDArray[np.bool_]]]:
    """In chunks: training lines, and for each the eval lines whose images are worth comparing."""
    theirs = evaluation.table
    compares_texts = len(indices) * len(theirs) <= _MOST_PAIRS
    if not compares_texts:
        indices = indices[np.isin(training.table["text_hash"][indices], theirs["text_hash"])]
    eval_texts = [line.text for line in evaluation] if compares_texts else []
    eval_digits = _digits(eval_texts)
    step = max(1, min(_CHUNK_LINES, _CHUNK_PAIRS // max(1, len(theirs))))
    for start in range(0, len(indices), step):
        rows = indices[start : start + step]
        ours = training.table[rows][:, None]
        same_size = (ours["width"] == theirs["width"]) & (ours["height"] == theirs["height"])
        same_text = ours["text_hash"] == theirs["text_hash"]
        wanted = same_text & (same_size | (ours["length"] >= _LONG))
        if compares_texts:
            texts = [training.line(index).text for index in rows.tolist()]
            distances = process.cdist(
                texts,
                eval_texts,
                scorer=Levenshtein.normalized_distance,
                score_cutoff=_MOST_TEXT_DISTANCE,
            )
            same_digits = _digits(texts)[:, None] == eval_digits
            wanted |= (distances < 1) & same_digits & (ours["length"] >= _VERY_LONG)
        has_any = wanted.any(axis=1)
        yield rows[has_any], wanted[has_any]


def _digits(texts: list[str]) -> Integers:
    """A hash of each text's digits. Dates and serial numbers look alike, but are no twins."""
    return np.array([zlib.crc32(re.sub(r"\D", "", text).encode()) for text in texts], np.int64)


def _likenesses(corpus: Corpus, indices: list[int], workers: Workers) -> list[_Likeness]:
    return workers.map(functools.partial(_likeness, corpus), indices)


def _likeness(corpus: Corpus, index: int) -> _Likeness:
    grey = to_grey(corpus.pixels(index))
    grey = 255 - grey if corpus.table["light_on_dark"][index] else grey
    thumbnail = np.asarray(Image.fromarray(grey).resize(_THUMBNAIL, Image.Resampling.BOX))
    return _Likeness(_standardised(_ink_profiles(grey)), _standardised(thumbnail.ravel()))


def _ink_profiles(grey: Pixels) -> Floats:
    """For each way of trimming the line's ends: the ink in equal stretches of the rest."""
    paper, darkest = np.percentile(grey, 75), float(grey.min())
    ink = np.clip((paper - grey) / max(1, paper - darkest) - 0.25, 0, 0.5)
    running = np.append(0, np.cumsum(ink.sum(axis=0) + 1e-9))
    columns, trimmed = np.arange(len(running)), np.array(_TRIMMED_INK) * running[-1]
    lefts, rights = (np.interp(at, running, columns) for at in (trimmed, running[-1] - trimmed))
    edges = np.linspace(lefts[:, None], rights, _PROFILE_POINTS + 1, axis=-1)
    profiles: Floats = np.diff(np.interp(edges, columns, running)).reshape(-1, _PROFILE_POINTS)
    return profiles


def _standardised(values: Floats | Pixels) -> Floats:
    centred = (values - values.mean(axis=-1, keepdims=True)).astype(np.float32)
    result: Floats = centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-9)
    return result
