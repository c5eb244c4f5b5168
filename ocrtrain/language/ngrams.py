"""Counts of character n-grams, and the probabilities that follow from them.

The probabilities are smoothed by absolute discounting (Ney, Essen and Kneser, 1994). Counts may be
fractions. A stretch of the text can be left out when a probability is asked for, so that a line
is judged by all the others and never by itself.

Characters are numbered from 1 as tokens. An n-gram is one integer, with its last token in the
lowest bits, and so is a context: the tokens that came before.
"""

import math
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.availability import kernel_if_possible

# On books of 15 to 25 pages, longer n-grams gained nothing.
_LONGEST = 6
# What is taken from each n-gram's first sighting, and given to the next shorter context.
_DISCOUNT = 0.9
_NEGLIGIBLE = 1e-3


class Counts(NamedTuple):
    # For each token, and how many tokens the longest n-grams have.
    bits: int
    order: int
    # The probability of a token before anything is known of it.
    prior: float
    # Sorted, and with 0 for the empty context. The next three have a value for each.
    ngrams: Integers
    # How often it was seen; how often as a context; and how much of the latter was discounted.
    seen: Floats
    followed: Floats
    discounted: Floats


class LeftOut(NamedTuple):
    """What some positions of the text have added to the counts."""

    # (positions, order): the n-grams that end at each position, shortest first.
    ngrams: Integers
    weights: Floats
    # (positions, order): the position's part of what its contexts have had discounted.
    discounted: Floats


def count_ngrams(tokens: Integers, weights: Floats, token_count: int) -> Counts:
    """Each n-gram counts with the weight of its last position."""
    bits = (token_count + 1).bit_length()
    order = min(_LONGEST, 62 // bits)
    tables = []
    for ngrams in _ngrams_by_length(tokens, bits, order):
        distinct, places = np.unique(ngrams, return_inverse=True)
        tables.append((distinct, np.bincount(places, weights[len(tokens) - len(ngrams) :])))
    # A longer n-gram is a larger number, so the tables are in order one after another.
    ngrams = np.concatenate([[0], *(table for table, _ in tables)]).astype(np.int64)
    seen = np.concatenate([[0], *(counts for _, counts in tables)])
    contexts = np.searchsorted(ngrams, ngrams >> bits)
    followed = np.bincount(contexts, seen, len(ngrams))
    discounted = np.bincount(contexts, _DISCOUNT * np.minimum(seen, 1), len(ngrams))
    return Counts(bits, order, 1 / (token_count + 1), ngrams, seen, followed, discounted)


def _ngrams_by_length(tokens: Integers, bits: int, order: int) -> list[Integers]:
    by_length = [tokens]
    for length in range(1, order):
        by_length.append(by_length[-1][:-1] << bits | tokens[length:])
    return by_length


@kernel_if_possible
def _place_of(counts: Counts, ngram: int) -> int:
    """-1 if it was never seen."""
    low, high = 0, len(counts.ngrams)
    while high - low > 1:
        middle = (low + high) // 2
        if counts.ngrams[middle] <= ngram:
            low = middle
        else:
            high = middle
    return low if counts.ngrams[low] == ngram else -1


@kernel_if_possible
def with_token(counts: Counts, context: int, token: int) -> int:
    """The context after `token`."""
    return (context << counts.bits | token) & ((1 << counts.bits * (counts.order - 1)) - 1)


@kernel_if_possible
def leave_out(counts: Counts, context: int, tokens: Integers, weights: Floats) -> LeftOut:
    """For `tokens` that were counted with `weights`, after a whole `context`."""
    ngrams = np.zeros((len(tokens), counts.order), np.int64)
    discounted = np.zeros((len(tokens), counts.order))
    for i in range(len(tokens)):
        for length in range(counts.order):
            ngrams[i, length] = (context & ((1 << counts.bits * length) - 1)) << counts.bits
            ngrams[i, length] |= tokens[i]
        context = with_token(counts, context, tokens[i])
    for i in range(len(tokens)):
        for length in range(counts.order):
            # What is left of the n-gram's count once its earlier places here are taken out.
            left = counts.seen[_place_of(counts, ngrams[i, length])]
            for earlier in range(i):
                left -= weights[earlier] * (ngrams[earlier, length] == ngrams[i, length])
            discounted[i, length] = _DISCOUNT * (min(left, 1.0) - min(left - weights[i], 1.0))
    return LeftOut(ngrams, weights, discounted)


@kernel_if_possible
def chance_of(counts: Counts, left_out: LeftOut, context: int, token: int) -> float:
    """The probability of `token` after `context`."""
    chance = counts.prior
    for length in range(counts.order):
        before = context & ((1 << counts.bits * length) - 1)
        ngram = before << counts.bits | token
        place, ngram_place = _place_of(counts, before), _place_of(counts, ngram)
        if place < 0:
            break
        followed, discounted = counts.followed[place], counts.discounted[place]
        seen = counts.seen[ngram_place] if ngram_place >= 0 else 0.0
        for i in range(len(left_out.weights)):
            if left_out.ngrams[i, length] >> counts.bits == before:
                followed -= left_out.weights[i]
                discounted -= left_out.discounted[i, length]
                seen -= left_out.weights[i] * (left_out.ngrams[i, length] == ngram)
        if followed < _NEGLIGIBLE:
            break
        chance = (seen - _DISCOUNT * min(seen, 1.0) + discounted * chance) / followed
    return max(chance, 1e-12)


@kernel_if_possible
def log_chance_of(counts: Counts, left_out: LeftOut, context: int, tokens: Integers) -> float:
    total = 0.0
    for token in tokens:
        total += math.log(chance_of(counts, left_out, context, token))
        context = with_token(counts, context, token)
    return total
