"""Measures a row of ink: where its baseline runs, and how far its type reaches from that."""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.layout.page import Points
from ocrtrain.layout.runs import Runs

# In heights of the row's letters: the distance between the points of a baseline.
_SPAN = 6
# How much a bend costs, against one span of ink that lies off the baseline by as much.
_STIFFNESS = 0.5
# This share of a row's ink may lie above its ascent, and as much below its descent.
_STRAY_INK = 0.004


class RowShape(NamedTuple):
    baseline: Points
    ascent: float
    descent: float
    # The height of the band that holds most ink. In Latin type it is the x-height.
    body: float


def measure(runs: Runs, letter_height: float) -> RowShape:
    """The row is cut into spans, and each is moved up or down until its ink matches the others'."""
    left, right = runs.left.min(), runs.right.max()
    count = max(1, round((right - left) / (_SPAN * letter_height)))
    x, y, weights = runs.x, runs.y + 0.5, np.minimum(runs.length, letter_height)
    span = (x - left) * count // (right - left)
    amount = np.bincount(span, weights, count)
    trust = np.minimum(amount / amount.max() * 1.5, 1) ** 2 + 1e-4
    centres = left + (np.arange(count) + 0.5) * (right - left) / count
    knots = np.array([left, *centres, right])
    levels = _smoothed(np.bincount(span, y * weights, count) / np.maximum(amount, 1), trust, 4)
    reach = max(3, round(2 * letter_height))
    for _ in range(2 if count > 1 else 0):
        depths = y - np.interp(x, knots, _extended(levels))
        shifts = _shifts(_profiles(span, depths, weights, count, reach), round(reach / 6) + 1)
        levels = _smoothed(levels + shifts, trust, _STIFFNESS)

    depths = y - np.interp(x, knots, _extended(levels))
    profile = _profiles(span, depths, weights, count, reach).sum(axis=0)
    # The body is where the profile is over half of what is usual in the midst of the ink.
    body = np.flatnonzero(profile >= 0.5 * np.average(profile, weights=profile)) - reach
    top, bottom = np.quantile(depths, (_STRAY_INK, 1 - _STRAY_INK))
    base = min(body[-1] + 0.5, bottom + 0.5)
    baseline = np.column_stack([knots, _extended(levels) + base])
    return RowShape(baseline, base - top + 0.5, bottom + 0.5 - base, body[-1] - body[0] + 1)


def _profiles(span: Integers, depths: Floats, weights: Floats, count: int, reach: int) -> Floats:
    """For each span, the amount of ink at each depth from -reach to reach.

    Ink that lies between two whole depths is shared between them.
    """
    rows, place = 2 * reach + 2, (depths + reach).clip(0, 2 * reach)
    whole = place.astype(int)
    cell, lower = span * rows + whole, (place - whole) * weights
    total = np.bincount(cell, weights - lower, count * rows) + np.bincount(
        cell + 1, lower, count * rows
    )
    return total.reshape(count, rows)


def _shifts(profiles: Floats, farthest: int) -> Floats:
    """By how much each profile lies below their sum, to a fraction of a pixel."""
    padded = np.pad(profiles.sum(axis=0), farthest + 1)
    fit = profiles @ np.lib.stride_tricks.sliding_window_view(padded, profiles.shape[1])[::-1].T
    best = fit[:, 1:-1].argmax(axis=1) + 1
    before, at, after = np.take_along_axis(fit, best[:, None] + (-1, 0, 1), axis=1).T
    fraction = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-6)
    shifts: Floats = best - farthest - 1 + fraction.clip(-0.5, 0.5)
    return shifts


def _smoothed(levels: Floats, trust: Floats, stiffness: float) -> Floats:
    """The nearest curve that bends little. A short row is also held level."""
    unit = np.eye(len(levels))
    bends, slopes = np.diff(unit, 2, axis=0), np.diff(unit, axis=0)
    penalty = stiffness * bends.T @ bends + slopes.T @ slopes / len(levels) ** 2
    return np.linalg.solve(np.diag(trust) + penalty, trust * levels)


def _extended(levels: Floats) -> Floats:
    """With the levels at both ends of the row, half a span beyond the outer ones."""
    first, last = (levels[1] - levels[0], levels[-1] - levels[-2]) if len(levels) > 1 else (0, 0)
    return np.concatenate([[levels[0] - first / 2], levels, [levels[-1] + last / 2]])
