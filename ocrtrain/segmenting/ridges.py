"""Follows the rows of print. Where ink is blurred along its rows, each row becomes a ridge.

A ridge bends with a warped page, and does not mind broken letters or rows that touch.
"""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.layout.grouping import connected, spans
from ocrtrain.layout.runs import Runs
from ocrtrain.segmenting.blobs import SortedBlobs
from ocrtrain.segmenting.ink import PageInk

# All in type sizes. The page is cut into upright strips, and a ridge has a point in each.
_STRIP_WIDTH = 0.5
_BLUR_ALONG = 0.9
_LEAST_BLUR_ACROSS, _MOST_BLUR_ACROSS = 0.18, 0.36
_STEEPEST_STEP = 0.12
_FARTHEST_MARK = 0.65
# A ridge needs at least this share of its pixels to be ink.
_LEAST_INK = 0.015
# Two ridges are one row of large type if this share of the shorter one's blobs lies on both.
_SHARED_INK = 0.6


class Tracks(NamedTuple):
    """The ink that belongs to some row, and for each of its runs the row's ridge."""

    runs: Runs
    blob: Integers
    ridge: Integers


def trace(ink: PageInk, blobs: SortedBlobs, size: float) -> Tracks | None:
    """None if there is no row. A blob that joins two rows is cut. Any other stays whole."""
    letters = blobs.letters
    if not letters.any():
        return None
    wanted = (letters | blobs.marks)[ink.blob_of_run]
    runs, blob = ink.runs.take(wanted), ink.blob_of_run[wanted]
    strip_width = max(1, round(_STRIP_WIDTH * size))
    strip, height = runs.x // strip_width, len(ink.rules)
    place = strip * height + runs.y
    amounts = np.bincount(place, runs.length * letters[blob], (strip.max() + 1) * height)
    density = _blurred(amounts.reshape(-1, height) / strip_width, _BLUR_ALONG / _STRIP_WIDTH)
    density = _blurred(density.T, _blur_across(density, size)).T
    points, ridge_of_point = _ridges(density, max(1, round(_STEEPEST_STEP * size)))
    if not len(points):
        return None

    after = np.searchsorted(points, place).clip(0, len(points) - 1)
    before = (after - 1).clip(0)
    nearest = np.where(place - points[before] < points[after] - place, before, after)
    distance = np.where(points[nearest] // height == strip, abs(points[nearest] - place), height)
    ridge = ridge_of_point[nearest]
    on_ridge = (distance <= 1) & letters[blob]
    ridge = _merged(ridge_of_point.max() + 1, ridge[on_ridge], blob[on_ridge], ink.boxes.width)[
        ridge
    ]

    closest = np.full(len(ink.area), height * len(points))
    np.minimum.at(closest, blob, distance * len(points) + ridge)
    blob_distance, blob_ridge = np.divmod(closest, len(points))
    joins_rows = np.bincount(blob[on_ridge & (ridge != blob_ridge[blob])], None, len(closest)) > 0
    ridge = np.where((joins_rows & ~blobs.headline)[blob], ridge, blob_ridge[blob])
    near = blob_distance[blob] < _FARTHEST_MARK * size
    return Tracks(runs.take(near), blob[near], ridge[near]) if letters[blob[near]].any() else None


def _blur_across(density: Floats, size: float) -> float:
    """How much to blur down the page, so that each row becomes one ridge and no more.

    Chinese needs more than Latin, since it fills its rows. The thickness of rows is found by
    shifting the ink: a row overlaps half of itself when it is shifted by half its thickness.
    """
    shifts = range(min(round(size), density.shape[1]))
    overlaps = np.array([np.vdot(density, np.roll(density, shift, axis=1)) for shift in shifts])
    half_thickness = np.argmax(overlaps <= (overlaps[0] + overlaps.min()) / 2)
    return float(
        np.clip(0.85 * half_thickness, _LEAST_BLUR_ACROSS * size, _MOST_BLUR_ACROSS * size)
    )


def _blurred(values: Floats, deviation: float) -> Floats:
    """Down the first axis, by a Gaussian."""
    reach = round(2.5 * deviation)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2).astype(np.float32)
    padded = np.pad(values.astype(np.float32, order="C"), ((reach, reach), (0, 0)))
    result = np.zeros(values.shape, np.float32)
    for shift, weight in enumerate(weights / weights.sum()):
        result += weight * padded[shift : shift + len(values)]
    return result


def _ridges(density: Floats, step: int) -> tuple[Integers, Integers]:
    """The peaks of each strip, as positions in the flattened `density`, and the ridge of each."""
    padded = np.pad(density, ((0, 0), (1, 1)))
    is_peak = (density > padded[:, :-2]) & (density >= padded[:, 2:]) & (density > _LEAST_INK)
    points = np.flatnonzero(is_peak)
    beside = points + density.shape[1]
    links = spans(
        np.searchsorted(points, beside - step), np.searchsorted(points, beside + step + 1)
    )
    return points, connected(len(points), *links)


def _merged(count: int, ridge: Integers, blob: Integers, width: Integers) -> Integers:
    """A new number for each of `count` ridges, given the places where a blob lies on a ridge.

    Large letters have a ridge along their tops and one along their feet.
    """
    blob, ridge = np.divmod(np.unique(blob * count + ridge), count)
    strength = np.bincount(ridge, width[blob], count)
    first, second = spans(np.arange(len(blob)) + 1, np.searchsorted(blob, blob, side="right"))
    is_weaker = strength[ridge[first]] < strength[ridge[second]]
    weak = np.where(is_weaker, ridge[first], ridge[second])
    strong = np.where(is_weaker, ridge[second], ridge[first])
    pairs, pair = np.unique(weak * count + strong, return_inverse=True)
    shared = np.bincount(pair, width[blob[first]])
    # Each ridge joins only the one with which it shares most, so that it cannot tie two rows
    # together.
    best_first = np.argsort(-shared)
    best = best_first[np.unique(pairs[best_first] // count, return_index=True)[1]]
    weak, strong = np.divmod(pairs[best], count)
    joins = shared[best] > _SHARED_INK * strength[weak]
    return connected(count, weak[joins], strong[joins])
