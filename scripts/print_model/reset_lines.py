"""German of the 16th to 18th century, set in letters that were cut from later Fraktur books."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import regex
from PIL import Image, ImageDraw

from ocrtrain.arrays import Pixels
from ocrtrain.rendering import degradation, kernels
from ocrtrain.rendering.drawing import Ink
from ocrtrain.rendering.period import SMALL_E_ABOVE, TILDE, Period
from print_model.convention import as_print_writes
from print_model.sentences import Sentences
from print_model.type_cases import LIGATURES, X_HEIGHT, Case, Sort, scaled

_YEARS = 1520, 1760
_EM, _BASELINE, _ROWS = 2 * X_HEIGHT, 3 * X_HEIGHT, 5 * X_HEIGHT
_SHARE_OF_LATIN = 0.05


class _Fount:
    """The sorts of one line. What its own case lacks comes from another, or is drawn."""

    def __init__(self, cases: Sequence[Case], random: np.random.Generator) -> None:
        self._random, uniform = random, random.uniform
        self._cases = [cases[number] for number in random.permutation(len(cases))]
        self._widths: dict[str, float] = {}
        self._stroke = round(uniform(2, 3.8))
        self._small_e = uniform(0.33, 0.58)
        self._mark_rise, self._mark_shift = uniform(0, 0.25), uniform(-0.1, 0.2)
        self._virgule = uniform(1, 1.6), uniform(0, 0.4), uniform(0.3, 0.7)
        # Early type is heavier than most of these. In pixels: what its strokes gain.
        stem = np.mean([sort.ink.sum() for sort in self._cases[0]["n"]]) / (255 * 2.4 * X_HEIGHT)
        self.weight = int(np.clip(round(uniform(4, 6.5) - stem), 0, 2))

    def lacks(self, text: str) -> set[str]:
        """As a font says it."""
        return {c for c in text if c != "/" and not any(c in case for case in self._cases)}

    def sort(self, name: str) -> Sort:
        """Raises KeyError if it cannot be made."""
        letter, mark = regex.fullmatch(
            r"(.*?)(\p{M}*)", unicodedata.normalize("NFD", name)
        ).groups()
        if name == "/":
            return self._stroke_of(*self._virgule)
        if mark == TILDE:
            return self._above(self.sort(letter), self._stroke_of(0.1, 0, 0.75).ink)
        if mark == SMALL_E_ABOVE and name not in self._cases[0]:
            return self._above(self.sort(letter), self._little_e())
        sorts = next((case[name] for case in self._cases if name in case), None)
        if not sorts:
            raise KeyError(name)
        ink, baseline = sorts[self._random.integers(len(sorts))]
        # Each punchcutter gave the letters other widths.
        stretch = self._widths.setdefault(name, self._random.uniform(0.9, 1.15))
        size = max(1, round(ink.shape[1] * stretch)), len(ink)
        return Sort(np.asarray(Image.fromarray(ink).resize(size)), baseline)

    def _little_e(self) -> Pixels:
        """Its strokes stay thick, so that it is often no more than a blot."""
        return scaled(_thickened(self.sort("e").ink, self._stroke - 2), self._small_e)

    def _stroke_of(self, above: float, below: float, width: float) -> Sort:
        """A rising stroke. Its sizes are in x-heights."""
        rows, columns = round(X_HEIGHT * (above + below)) + 4, round(X_HEIGHT * width)
        image = Image.new("L", (columns + 2, rows))
        ImageDraw.Draw(image).line((1, rows - 2, columns, 2), 255, self._stroke)
        return Sort(np.asarray(image), round(X_HEIGHT * above) + 2)

    def _above(self, letter: Sort, mark: Pixels) -> Sort:
        gap, spare = round(self._mark_rise * X_HEIGHT), mark.shape[1]
        ink = np.pad(letter.ink, ((len(mark) + gap, 0), (spare, spare)))
        left = round((ink.shape[1] - spare) / 2 + self._mark_shift * letter.ink.shape[1])
        ink[: len(mark), left : left + spare] = mark
        return Sort(ink, letter.baseline + len(mark) + gap)


def reset_lines(
    cases: Sequence[Case], count: int, fonts: Path, seed: int
) -> Iterator[tuple[Pixels, str]]:
    random = np.random.default_rng([seed, len(cases)])
    sentences = Sentences(fonts, Random(seed))
    while count:
        fount = _Fount(cases, random)
        language = "lat" if random.random() < _SHARE_OF_LATIN else "de"
        text = sentences.line(language, "lat", is_old=True)
        period = Period(int(random.integers(*_YEARS)), blackletter=True)
        text = period.spell(
            (text.title() if text.isupper() else text).replace("I", "J"), fount, random
        )
        words = [each for word in text.split() if (each := _set_word(word, fount, random))]
        label = as_print_writes(" ".join(word for word, _ in words), keep_spacing=True)
        if label:
            count -= 1
            yield degradation.hand_pressed(_ink(words, fount.weight, random), False, random), label


_Word = tuple[str, list[tuple[str, Sort]]]


def _set_word(word: str, fount: _Fount, random: np.random.Generator) -> _Word | None:
    ligatures = LIGATURES if random.random() < 0.8 else "ch|ſt"
    try:
        return word, [(name, fount.sort(name)) for name in regex.findall(rf"{ligatures}|\X", word)]
    except KeyError:
        return None


def _ink(words: Sequence[_Word], weight: int, random: np.random.Generator) -> Ink:
    uniform = random.uniform
    sorts = [sort for _, own in words for _, sort in own]
    canvas = np.zeros((_ROWS, sum(s.ink.shape[1] + 2 * _EM for s in sorts) + 2 * _EM), np.uint8)
    between_letters = uniform(0.03, 0.16) * X_HEIGHT + weight
    is_tight = random.random() < 0.5
    space = (uniform(0.25, 0.45) if is_tight else uniform(0.35, 0.9)) * X_HEIGHT
    unevenness, pen = uniform(0, 0.035) * X_HEIGHT, float(_EM)
    for word, own in words:
        for name, (ink, baseline) in own:
            # Only the part between baseline and x-height takes room: f and ſ hang over.
            body = (
                ink[max(0, baseline - X_HEIGHT + 3) : max(1, baseline)] if name.islower() else ink
            )
            columns = np.flatnonzero((body if body.any() else ink).any(axis=0))
            pen += uniform(0, 0.6) * space * (name in ",;:/?!")
            top = max(0, round(_BASELINE - baseline + random.normal(0, unevenness)))
            place = canvas[top:, round(pen - columns[0]) :][: len(ink), : ink.shape[1]]
            np.maximum(place, ink[: len(place)], out=place)
            pen += np.ptp(columns) + 1 + between_letters * uniform(0.5, 1.5)
        pen += space * (uniform(0, 1) if word[-1] in "/," and is_tight else uniform(0.75, 1.3))
    canvas = _recut(_thickened(canvas[:, : round(pen) + _EM], weight), random)
    # At the size at which a page is scanned, and a little wider or narrower.
    zoom, stretch = uniform(0.6, 0.95), np.exp(uniform(-0.12, 0.12))
    size = round(canvas.shape[1] * zoom * stretch), round(len(canvas) * zoom)
    coverage = np.asarray(Image.fromarray(canvas).resize(size, Image.Resampling.BILINEAR))
    return Ink(coverage, _BASELINE * zoom, _EM * zoom)


def _thickened(ink: Pixels, pixels: int) -> Pixels:
    for _ in range(pixels):
        ink = np.pad(ink, ((0, 1), (0, 1)))
        ink = np.maximum(ink, np.roll(ink, 1, axis=1))
        ink = np.maximum(ink, np.roll(ink, 1, axis=0))
    return ink


def _recut(ink: Pixels, random: np.random.Generator) -> Pixels:
    """Bends the letters, as another hand would have cut them."""
    shifts = np.zeros((2, *ink.shape), np.float32)
    for shift in shifts:
        coarse = random.standard_normal([side // 14 + 2 for side in ink.shape], np.float32)
        kernels.add_enlarged(shift, coarse, random.uniform(0.2, 1.3))
    return kernels.displaced(ink.astype(np.float32), *shifts).astype(np.uint8)
