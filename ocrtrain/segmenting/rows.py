"""Joins the phrases of one column into rows, however far apart they stand."""

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.layout.grouping import members, quantile
from ocrtrain.segmenting.clusters import Clusters

# By how much the middles in one row may differ: in heights of its letters, and in type sizes.
_TOLERANCE, _LEAST_TOLERANCE = 0.55, 0.42
# A cluster's level is averaged with those of this many neighbours on each side.
_NEIGHBOURS = 2


def rows_of(clusters: Clusters, size: float) -> list[Clusters]:
    """The rows from the top down. Long phrases begin rows, and shorter ones join a level row."""
    phrase, boxes = clusters.phrases(size), clusters.boxes
    row = np.full(len(phrase), -1)
    levels = _levels(clusters, phrase)
    tolerances: list[float] = []
    for own in sorted(members(phrase), key=lambda own: -boxes.width[own].sum()):
        placed = np.flatnonzero(row >= 0)
        left, right = boxes.left[own[0]], boxes.right[own[-1]]
        distance = np.maximum(boxes.left[placed] - right, left - boxes.right[placed])
        by_distance = placed[np.argsort(distance)]
        # Rows may bend, so each is compared by its nearest cluster.
        nearest = by_distance[np.unique(row[by_distance], return_index=True)[1]]
        own_level = np.interp(boxes.x[nearest], boxes.x[own], levels[own])
        misfit = abs(levels[nearest] - own_level) / tolerances
        if misfit.min(initial=1) < 1:
            row[own] = misfit.argmin()
        else:
            row[own] = len(tolerances)
            height = quantile(clusters.letter_height[own], boxes.width[own])
            tolerances.append(max(_LEAST_TOLERANCE * size, _TOLERANCE * height))
    rows = [clusters.take(own) for own in members(row)]
    return sorted(rows, key=lambda row: quantile(row.middle, row.area))


def _levels(clusters: Clusters, phrase: Integers) -> Floats:
    """The mean y of each cluster and its neighbours, since a lone comma says little of its row."""
    # Phrases are laid out with room between them, so that one sum serves all.
    place = np.arange(len(phrase)) + _NEIGHBOURS * phrase
    window = np.ones(2 * _NEIGHBOURS + 1)
    moments, areas = (
        np.convolve(np.bincount(place, values), window)[place + _NEIGHBOURS]
        for values in (clusters.middle * clusters.area, clusters.area)
    )
    levels: Floats = moments / areas
    return levels
