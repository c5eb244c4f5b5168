"""Finds training lines that are eval lines too, even if saved, scaled or cut in another way.

The text alone does not make a twin: the same words in another typeface or hand are another line.
So lines with nearly the same text are compared by their images.
"""

import re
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
# With more pairs of lines than this, only equal texts are sought, which needs no pairs.
_MOST_PAIRS = 50_000_000
_CHUNK = 1024


class Twins(NamedTuple):
    """Indices of lines."""

    # For each training line that has a twin, that eval line.
    of_training: dict[int, int]
    # The eval lines that have one.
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
    seen: dict[int, _Likeness] = {}
    for rows, is_candidate in _candidates(training, evaluation, np.flatnonzero(~is_copy)):
        rows, is_candidate = rows[is_candidate.any(axis=1)], is_candidate[is_candidate.any(axis=1)]
        unseen = [j for j in np.flatnonzero(is_candidate.any(axis=0)).tolist() if j not in seen]
        seen |= zip(unseen, workers.map(lambda j: _likeness(evaluation, j), unseen), strict=True)
        likenesses = workers.map(lambda i: _likeness(training, i), rows.tolist())
        for index, own, wanted in zip(rows.tolist(), likenesses, is_candidate, strict=True):
            is_long = ours["length"][index] >= _LONG
            for other in np.flatnonzero(wanted).tolist():
                if _are_alike(own, seen[other], is_long):
                    of_training[index], has_twin[other] = other, True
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
    for start in range(0, len(indices), _CHUNK):
        rows = indices[start : start + _CHUNK]
        ours = training.table[rows][:, None]
        same_size = (ours["width"] == theirs["width"]) & (ours["height"] == theirs["height"])
        wanted = (ours["text_hash"] == theirs["text_hash"]) & (
            same_size | (ours["length"] >= _LONG)
        )
        if compares_texts:
            wanted |= _similar([training.line(i).text for i in rows.tolist()], eval_texts)
        yield rows, wanted


def _similar(texts: list[str], others: list[str]) -> NDArray[np.bool_]:
    """Dates and serial numbers look alike from line to line, so their digits must be equal."""
    distances = process.cdist(
        texts, others, scorer=Levenshtein.normalized_distance, score_cutoff=_MOST_TEXT_DISTANCE
    )
    similar: NDArray[np.bool_] = distances < 1
    for i, j in np.argwhere(similar).tolist():
        is_long = len(texts[i]) >= _VERY_LONG
        similar[i, j] = is_long and re.findall(r"\d", texts[i]) == re.findall(r"\d", others[j])
    return similar


def _are_alike(first: _Likeness, second: _Likeness, is_long: bool) -> bool:
    if is_long:
        return bool((first.profiles * second.profiles).sum(axis=1).max() >= _SAME_PROFILE)
    return bool(first.thumbnail @ second.thumbnail >= _SAME_THUMBNAIL)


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
