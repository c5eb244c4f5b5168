"""What a round trains on: lines and pieces of them, drawn at random."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.adapting.segments import Segment, segments, union
from ocrtrain.arrays import Pixels
from ocrtrain.images.loading import facts_of
from ocrtrain.pages.crops import crop_box
from ocrtrain.pages.index import Place

# A line is shown whole, or else cut where `tesseract` cuts it and at this share of the other gaps.
_WHOLE_SHARE, _CUT_SHARE = 0.3, 0.15
# Bands of noise, per line height along the line. They keep a model from merely repeating its own
# guesses (Kišš, Beneš and Hradiš, "AT-ST", 2021).
_MASKED_SHARE, _BANDS = 0.5, 0.3


class Lesson(NamedTuple):
    name: str
    image: Callable[[], Pixels]
    text: str
    # Without it, the line is only shown whole.
    place: Place | None = None
    # How often it is drawn, against the others.
    weight: float = 1.0


class Lessons:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons
        self._bounds = np.cumsum([lesson.weight for lesson in lessons])

    def line(self, random: np.random.Generator) -> tuple[Pixels, str, str]:
        lesson = self._lessons[np.searchsorted(self._bounds, random.uniform(0, self._bounds[-1]))]
        pixels, text = lesson.image(), lesson.text
        # `tesseract` tries a line inverted if it reads nothing, so a speck is shown both ways.
        if facts_of(pixels).light_on_dark if text else random.random() < 0.5:
            pixels = 255 - pixels
        if lesson.place and text and random.random() > _WHOLE_SHARE:
            run = _random_run(segments(text, lesson.place.found), random)
            # A word's box may lie outside its line, and a person may have replaced the image.
            if (piece := _crop(pixels, lesson.place, run)).size:
                pixels, text = piece, " ".join(part.text for part in run)
        if random.random() < _MASKED_SHARE:
            pixels = _masked(pixels, random)
        return pixels, text, lesson.name


def _random_run(parts: Sequence[Segment], random: np.random.Generator) -> list[Segment]:
    runs: list[list[Segment]] = []
    for part in parts:
        if part.starts_group or random.random() < _CUT_SHARE:
            runs.append([])
        runs[-1].append(part)
    sizes = np.sqrt([sum(len(part.text) + 1 for part in run) for run in runs])
    return runs[random.choice(len(runs), p=sizes / sizes.sum())]


def _crop(pixels: Pixels, place: Place, run: Sequence[Segment]) -> Pixels:
    if place.found.vertical:
        return pixels
    line = place.crop
    box = crop_box(place.found, union(part.box for part in run), (line.right, line.bottom))
    rows = slice(max(0, box.top - line.top), max(0, box.bottom - line.top))
    return pixels[rows, max(0, box.left - line.left) : max(0, box.right - line.left)]


def _masked(pixels: Pixels, random: np.random.Generator) -> Pixels:
    height, width = pixels.shape[:2]
    masked = pixels.copy()
    for _ in range(random.poisson(_BANDS * width / height)):
        left = random.integers(width)
        band = masked[:, left : left + round(height * random.uniform(0.05, 0.3))]
        band[:] = random.integers(pixels.min(), int(pixels.max()) + 1, band.shape)
    return masked
