"""Works on many groups of numbers at once, since a loop in Python would be too slow."""

import numpy as np

from ocrtrain.arrays import Floats, Integers


def connected(count: int, first: Integers, second: Integers) -> Integers:
    """The group of each of `count` things, if `first[i]` is linked to `second[i]` for every i.

    Groups are numbered from 0, in the order of their first members.
    """
    root = np.arange(count)
    while len(first):
        root[np.maximum(first, second)] = np.minimum(first, second)
        while not np.array_equal(higher := root[root], root):
            root = higher
        first, second = root[first], root[second]
        apart = first != second
        first, second = first[apart], second[apart]
    numbers: Integers = np.cumsum(root == np.arange(count)) - 1
    return numbers[root]


def spans(starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
    """Every pair (i, j) with `starts[i] <= j < ends[i]`."""
    lengths = np.maximum(ends - starts, 0)
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts + lengths - np.cumsum(lengths))[owners]


def least(group: Integers, values: Floats) -> Floats:
    """Of each group, by its number."""
    result = np.full(group.max(initial=-1) + 1, values.max(initial=0), values.dtype)
    np.minimum.at(result, group, values)
    return result


def greatest(group: Integers, values: Floats) -> Floats:
    return -least(group, -values)


def mean(group: Integers, values: Floats, weights: Floats) -> Floats:
    return np.bincount(group, values * weights) / np.maximum(np.bincount(group, weights), 1e-9)


def members(group: Integers) -> list[Integers]:
    """The positions at which each number in `group` stands, from the least number on."""
    order = np.argsort(group, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1) if len(order) else []


def count_near(values: Floats, others: Floats, distance: float) -> Integers:
    """For each of the `values`, how many of the `others` are within this distance of it."""
    others = np.sort(others)
    counts: Integers = others.searchsorted(values + distance) - others.searchsorted(
        values - distance
    )
    return counts


def quantile(values: Floats, weights: Floats, share: float = 0.5) -> float:
    """The value below which this share of the weight lies."""
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(total, share * total[-1])]])
