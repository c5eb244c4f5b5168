"""Sets up the search for a book's lines, with the models that are to read them."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from fontTools.unicodedata import script_horizontal_direction

from ocrtrain.arrays import Pixels
from ocrtrain.book.locating import DEFAULT_PSM
from ocrtrain.layout.page import Page
from ocrtrain.network.model import Model
from ocrtrain.recognition.book_reader import BookReader
from ocrtrain.recognition.mixing import main_script
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef, Scan
from ocrtrain.segmenting.finder import line_finder
from ocrtrain.segmenting.segment import plain_page, segment

_MAY_RUN_DOWN = ("Hani", "Hira", "Kana", "Hang", "Mong")


@dataclass(frozen=True)
class FoundPages:
    """The pages on which the line finder runs in any case.

    Only those tell how `tesseract` cuts the lines into groups of words.
    """

    pages: Sequence[PageRef] = ()
    # For `line_finder`, if these pages will be searched again.
    memory: dict[object, Page] | None = None


@contextlib.contextmanager
def segmenter(
    psm: int, models: Sequence[Model], found: FoundPages | None = None
) -> Iterator[Callable[[Scan, object], Page]]:
    """It turns a page the way in which `models` read it best. Several threads may use it.

    The line finder runs where the ink alone leaves a doubt, and on the pages of `found`.
    """
    found = found or FoundPages()
    always_found = {ref.source for ref in found.pages}
    tries_ink = psm == DEFAULT_PSM and all(map(_writes_from_the_left, models))
    with line_finder(psm, models[0], found.memory) as finder, Workers(1) as workers:
        reader, lock = BookReader(models, workers), threading.Lock()

        def legibility(images: list[Pixels]) -> float:
            with lock:
                outputs = list(reader.outputs([image.copy for image in images]))
                return float(np.mean([reader.read_alone(own).confidence for own in outputs]))

        def page_of(scan: Scan, name: object) -> Page:
            if tries_ink and name not in always_found and (plain := plain_page(scan, legibility)):
                return plain
            return segment(finder, scan, name, legibility)

        yield page_of


def _writes_from_the_left(model: Model) -> bool:
    """Chinese, Japanese and Korean may be written down the page, too."""
    script = main_script(model.alphabet)
    return script_horizontal_direction(script) == "LTR" and script not in _MAY_RUN_DOWN
