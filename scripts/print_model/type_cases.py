"""Cuts the single letters out of scanned books, so that other text can be set in their type.

There are only four free Fraktur fonts, but the scans hold thirty real typefaces. A *sort* is one
piece of type: a letter or a ligature. A *case* has all the sorts of one book.
"""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
from PIL import Image

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.layout.page import Box
from ocrtrain.layout.runs import runs_of, touching
from ocrtrain.recognition.decoding import Character
from ocrtrain.recognition.recogniser import Recogniser

# In pixels. Every sort is scaled to this.
X_HEIGHT = 24
LIGATURES = "ch|ck|ſt|tz|ſſ|ff|ſi|fi"
_SORT = regex.compile(rf"{LIGATURES}|\X")
# They stand on the baseline, and reach the x-height.
_SHORT_LETTERS = frozenset("acemnoru")
# A sort is badly cut if its size differs from the median of its kind by more than this share, or
# if its picture correlates less than this with theirs.
_TOLERANCE, _LIKENESS = 0.2, 0.55
_FEWEST_KINDS = 45


class Sort(NamedTuple):
    # From 0 for paper to 255.
    ink: Pixels
    # The row of the baseline.
    baseline: int


Case = dict[str, list[Sort]]


class _Piece(NamedTuple):
    """Ink that belongs together, such as an i and its dot."""

    box: Box
    blobs: list[int]

    def joined(self, other: "_Piece") -> "_Piece":
        return _Piece(Box.union([self.box, other.box]), self.blobs + other.blobs)


def cases_of(books: Iterable[Iterable[tuple[Pixels, str]]], recogniser: Recogniser) -> list[Case]:
    """The lines must be black and white, with letters that seldom touch."""
    found: dict[str, list[tuple[int, Sort]]] = defaultdict(list)
    for number, lines in enumerate(books):
        images, texts = zip(*lines, strict=True)
        # A book without a long s is in roman type.
        if "ſ" not in "".join(texts):
            continue
        readings = recogniser.read(image.copy for image in images)
        for image, text, reading in zip(images, texts, readings, strict=True):
            if reading.text == text:
                for name, sort in _sorts_in(image, reading.characters):
                    found[name].append((number, sort))
    cases: dict[int, Case] = defaultdict(dict)
    for name, pairs in found.items():
        for number, sort in itertools.compress(pairs, _are_usual([sort for _, sort in pairs])):
            cases[number].setdefault(name, []).append(sort)
    return [case for case in cases.values() if len(case) >= _FEWEST_KINDS]


def _sorts_in(pixels: Pixels, characters: Sequence[Character]) -> Iterator[tuple[str, Sort]]:
    blobs, pieces = _pieces(pixels)
    named = _named(pieces, characters)
    short = [piece.box for name, piece in named if name in _SHORT_LETTERS]
    if len(short) < 8:
        return
    slope, start = np.polyfit([box.left for box in short], [box.bottom for box in short], 1)
    scale = X_HEIGHT / np.median([box.height for box in short])
    for (name, (box, own)), (following, _) in itertools.pairwise([*named, ("", None)]):
        # The c of a ligature that has broken in two lacks its head.
        if _SORT.fullmatch(name) and name + following not in ("ch", "ck"):
            ink = np.isin(blobs[box.top : box.bottom, box.left : box.right], own) * np.uint8(255)
            baseline = round(scale * (start + slope * box.left - box.top))
            yield unicodedata.normalize("NFC", name), Sort(scaled(ink, scale), baseline)


def scaled(ink: Pixels, factor: float) -> Pixels:
    height, width = (max(1, round(side * factor)) for side in ink.shape)
    return np.asarray(Image.fromarray(ink).resize((width, height), Image.Resampling.BILINEAR))


def _pieces(pixels: Pixels) -> tuple[Integers, list[_Piece]]:
    """The number of each pixel's blob, and the pieces from the left."""
    runs = runs_of(pixels < 128)
    group, blobs = touching(runs), np.full(pixels.shape, -1)
    for y, left, right, blob in zip(*runs, group, strict=True):
        blobs[y, left:right] = blob
    boxes, areas = runs.boxes(group), np.bincount(group, runs.length)
    pieces: list[_Piece] = []
    for blob in np.argsort(boxes.x):
        piece = _Piece(boxes.box(blob), [blob])
        if pieces and _lie_above_each_other(pieces[-1].box, piece.box):
            pieces[-1] = pieces[-1].joined(piece)
        elif areas[blob] > 4:
            pieces.append(piece)
    return blobs, pieces


def _lie_above_each_other(a: Box, b: Box) -> bool:
    return min(a.right, b.right) - max(a.left, b.left) > 0.7 * min(a.width, b.width)


def _named(pieces: list[_Piece], characters: Sequence[Character]) -> list[tuple[str, _Piece]]:
    """A piece is named by the characters that the network signals nearest to it.

    One that gets none is part of a broken letter, and is joined to its nearer neighbour.
    """
    pieces, names = list(pieces), [""] * len(pieces)
    lefts, rights = np.array([(piece.box.left, piece.box.right) for piece in pieces]).T
    for character in characters:
        x = (character.left + character.right) / 2
        names[np.argmin(np.maximum(lefts - x, x - rights))] += character.text.strip()
    while "" in names and len(names) > 1:
        at = names.index("")
        del names[at]
        lost = pieces.pop(at)
        nearer = min(
            {max(at - 1, 0), min(at, len(pieces) - 1)},
            key=lambda other: lost.joined(pieces[other]).box.width - pieces[other].box.width,
        )
        pieces[nearer] = pieces[nearer].joined(lost)
    return list(zip(names, pieces, strict=True))


def _are_usual(sorts: Sequence[Sort]) -> list[bool]:
    if len(sorts) < 3:
        return [False] * len(sorts)
    sizes = np.array([(*sort.ink.shape, sort.baseline) for sort in sorts])
    median = np.median(sizes, axis=0)
    fits = (abs(sizes - median) <= _TOLERANCE * np.maximum(median, X_HEIGHT / 2)).all(axis=1)
    small = np.array([np.asarray(Image.fromarray(s.ink).resize((6, 9))).ravel() for s in sorts])
    small = small - small.mean(axis=1, keepdims=True)
    small /= np.linalg.norm(small, axis=1, keepdims=True) + 1
    usual = np.median(small, axis=0)
    return list(fits & (small @ usual >= _LIKENESS * np.linalg.norm(usual)))
