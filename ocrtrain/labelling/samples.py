"""Draws training samples from a book's labels: whole lines, and pieces of them.

`tesseract` seldom shows its network a whole line. It cuts the line into groups of words, each in
a tight box that is not straightened, and a model reads pages well only if it was trained on such
pieces. Pieces also save the sure words of a line that has a doubtful one.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.images.cutting import PADDING
from ocrtrain.images.ink import dark_on_light
from ocrtrain.images.loading import to_grey
from ocrtrain.images.loose_boxes import loosely_cut, with_second_row
from ocrtrain.images.ornaments import ornament_from
from ocrtrain.labelling.labels import LabelKind, LineLabel, count_of
from ocrtrain.layout.cropping import tesseract_box
from ocrtrain.layout.page import Box
from ocrtrain.recognition.words import InkProfile, shared_spaces, word_spans
from ocrtrain.text.order import to_logical, to_visual
from ocrtrain.training.new_characters import repeat_factors

# The largest share of the draws that specks get.
_SPECK_SHARE = 0.04
# A line with a character that under this share of lines have is drawn up to so many times as often.
_RARE_SHARE, _MOST_REPEATS = 0.2, 3
# A line is cut where `tesseract` cuts it in this share of the draws. Otherwise it is cut at random,
# at this share of its gaps, and this share of those pieces is straightened as `read` does it.
_TESSERACTS_CUT_SHARE, _GAP_SHARE, _STRAIGHTENED_SHARE = 0.45, 0.2, 0.4
# So many samples get bands of noise, so many for each line height along the line. They keep a model
# from merely repeating its own readings (Kišš, Beneš and Hradiš, "AT-ST", 2021).
_MASKED_SHARE, _BANDS = 0.5, 0.3
# So many others get a box that is far too high. A model that meets none forgets how to read such
# words, and `tesseract` then prints nothing for them.
_LOOSE_SHARE = 0.2
# It forgets these too: a word in a box with a second row, and ornaments, which have no text.
_TWO_ROW_SHARE, _ORNAMENT_SHARE = 0.1, 0.02
# A line with fewer pieces cannot give both a word and a different row beside it.
_LEAST_PIECES = 3


class _Piece(NamedTuple):
    """One word or more, between two clear gaps."""

    # In visual order.
    text: str
    # The columns of its ink in the straightened line, and its edges on the page.
    columns: tuple[int, int]
    left: int
    right: int
    is_sure: bool


class BookSamples:
    def __init__(self, labels: Sequence[LineLabel], true_share: float) -> None:
        """True lines get at least `true_share` of the draws."""
        self._labels = labels
        self._bounds = np.cumsum(_weights(labels, true_share))
        self._pieces = functools.cache(lambda number: _pieces(labels[number]))

    def line(self, random: np.random.Generator) -> tuple[Pixels, str, str]:
        """An image, its text, and the name of its line."""
        while True:
            number = int(np.searchsorted(self._bounds, random.uniform(0, self._bounds[-1])))
            if drawn := self._sample(number, random):
                return *drawn, self._labels[number].line.name

    def _sample(self, number: int, random: np.random.Generator) -> tuple[Pixels, str] | None:
        label, lot = self._labels[number], random.random()
        if label.kind == LabelKind.NO_TEXT:
            return _as_no_text(label.line.image(), random)
        if lot < _ORNAMENT_SHARE:
            return _as_no_text(ornament_from(dark_on_light(label.line.view()), random), random)
        pieces = self._pieces(number)
        if lot < _ORNAMENT_SHARE + _TWO_ROW_SHARE and len(pieces) >= _LEAST_PIECES:
            return _word_with_second_row(label, pieces, random)
        drawn = _draw(label, pieces, random)
        return drawn and (_made_harder(dark_on_light(drawn[0]), random), drawn[1])


def can_be_learnt(label: LineLabel) -> bool:
    """Whether it has text, and is sure of all of it or of a piece that can be cut out."""
    return bool(label.text) and (not label.doubtful_words or any(p.is_sure for p in _pieces(label)))


def _weights(labels: Sequence[LineLabel], true_share: float) -> list[float]:
    counts = {kind: count_of(kind, labels) for kind in LabelKind}
    true, pseudo = counts[LabelKind.TRUTH], counts[LabelKind.PSEUDO_LABEL]
    true_total = max(true, pseudo * true_share / (1 - true_share)) if true else 0
    totals = {
        LabelKind.TRUTH: true_total,
        LabelKind.PSEUDO_LABEL: pseudo,
        LabelKind.NO_TEXT: min(3 * counts[LabelKind.NO_TEXT], _SPECK_SHARE * (true_total + pseudo)),
    }
    weights = np.zeros(len(labels))
    for kind in (kind for kind in LabelKind if counts[kind]):
        own = [number for number, label in enumerate(labels) if label.kind == kind]
        texts = [labels[number].text for number in own]
        factors = repeat_factors(texts, set("".join(texts)), _RARE_SHARE)
        weights[own] = np.minimum(factors, _MOST_REPEATS)
        weights[own] *= totals[kind] / weights[own].sum()
    return list(weights)


def _pieces(label: LineLabel) -> list[_Piece]:
    """The label is cut where the reading has the same space, and the image has a clear gap."""
    visual, view = to_visual(label.text), label.line.straightened()
    spans = word_spans(label.words_read, InkProfile.of(view.pixels))

    def piece(text: str, left: int, right: int) -> _Piece:
        return _Piece(
            text=text,
            columns=(left, right),
            left=round(view.on_page(left)),
            right=round(view.on_page(right)),
            is_sure=label.doubtful_words.isdisjoint(text.split()),
        )

    if not spans:
        return [piece(visual, 0, view.pixels.shape[1])]
    words = ["".join(character.text for character in span.characters) for span in spans]
    in_label = shared_spaces(" ".join(words), visual)
    spaces = [end - 1 for end in itertools.accumulate(len(word) + 1 for word in words)]
    # Each cut is the number of the word on its right.
    cuts = [n for n in range(1, len(spans)) if spans[n].stands_apart and spaces[n - 1] in in_label]
    texts = itertools.pairwise([-1, *(in_label[spaces[cut - 1]] for cut in cuts), len(visual)])
    return [
        piece(visual[start + 1 : end], spans[first].left, spans[last - 1].right)
        for (start, end), (first, last) in zip(
            texts, itertools.pairwise([0, *cuts, len(spans)]), strict=True
        )
    ]


def _draw(
    label: LineLabel, pieces: Sequence[_Piece], random: np.random.Generator
) -> tuple[Pixels, str] | None:
    """None if the line has no sure piece."""
    place = label.line.place
    is_level = place is not None and not place.line.angle
    if place and is_level and place.line.word_groups and random.random() < _TESSERACTS_CUT_SHARE:
        widths = np.sqrt([group.width + 1 for group in place.line.word_groups])
        group = place.line.word_groups[random.choice(len(widths), p=widths / widths.sum())]
        if run := _pieces_within(pieces, group.left, group.right):
            return _cut(label, group), _text_of(label, run, pieces)
    if not (run := _random_run(pieces, random)):
        return None
    if place and is_level and len(place.line.baseline) and random.random() > _STRAIGHTENED_SHARE:
        left, right = run[0].left, run[-1].right
        low, high = sorted(
            np.interp((left, right), *place.line.baseline.T).round().astype(int).tolist()
        )
        ink = Box(left, low - round(place.line.ascent), right, high + round(place.line.descent))
        return _cut(label, ink), _text_of(label, run, pieces)
    pixels = label.line.view()
    if len(run) < len(pieces):
        pixels = pixels[:, max(0, run[0].columns[0] - PADDING) : run[-1].columns[1] + PADDING]
    return pixels, _text_of(label, run, pieces)


def _pieces_within(pieces: Sequence[_Piece], left: int, right: int) -> list[_Piece]:
    """None of them if an edge goes through a piece, or if one is doubtful."""
    met = [
        piece for piece in pieces if piece.left + PADDING < right and piece.right - PADDING > left
    ]
    is_clean = all(
        p.is_sure and left - PADDING <= p.left and p.right <= right + PADDING for p in met
    )
    return met if is_clean else []


def _random_run(pieces: Sequence[_Piece], random: np.random.Generator) -> list[_Piece]:
    runs: list[list[_Piece]] = [[]]
    for piece in pieces:
        if not piece.is_sure or random.random() < _GAP_SHARE:
            runs.append([])
        if piece.is_sure:
            runs[-1].append(piece)
    sizes = np.array([sum(len(piece.text) for piece in run) for run in runs], float)
    return runs[random.choice(len(runs), p=sizes / sizes.sum())] if sizes.any() else []


def _cut(label: LineLabel, ink: Box) -> Pixels:
    """What `tesseract` would show its network of `ink`, as far as the line's image has it."""
    pixels, place = label.line.image(), label.line.place
    if place is None:
        return pixels
    crop = place.crop
    box = tesseract_box(place.line, ink, (crop.right, crop.bottom))
    rows = slice(max(0, box.top - crop.top), max(1, box.bottom - crop.top))
    piece = pixels[rows, max(0, box.left - crop.left) : max(1, box.right - crop.left)]
    return piece


def _text_of(label: LineLabel, run: Sequence[_Piece], pieces: Sequence[_Piece]) -> str:
    if len(run) == len(pieces):
        return label.text
    return to_logical(" ".join(piece.text for piece in run))


def _as_no_text(pixels: Pixels, random: np.random.Generator) -> tuple[Pixels, str]:
    """`tesseract` inverts a line in which it reads nothing, so both ways are shown."""
    return (pixels if random.random() < 0.5 else 255 - pixels), ""


def _word_with_second_row(
    label: LineLabel, pieces: Sequence[_Piece], random: np.random.Generator
) -> tuple[Pixels, str] | None:
    piece, view = pieces[int(random.integers(len(pieces)))], dark_on_light(label.line.view())
    if not piece.is_sure or piece.columns[1] - piece.columns[0] < len(view) / 2:
        return None
    return with_second_row(to_grey(view), piece.columns, random), to_logical(piece.text)


def _made_harder(pixels: Pixels, random: np.random.Generator) -> Pixels:
    if (lot := random.random()) < _MASKED_SHARE:
        return _masked(pixels, random)
    return loosely_cut(to_grey(pixels), random) if lot < _MASKED_SHARE + _LOOSE_SHARE else pixels


def _masked(pixels: Pixels, random: np.random.Generator) -> Pixels:
    height, width = pixels.shape[:2]
    masked = pixels.copy()
    for _ in range(random.poisson(_BANDS * width / height)):
        left = random.integers(width)
        band = masked[:, left : left + round(height * random.uniform(0.05, 0.3))]
        band[:] = random.integers(pixels.min(), int(pixels.max()) + 1, band.shape)
    return masked
