"""Sets up the search for a book's lines, with the models that are to read them."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.layout.page import Page
from ocrtrain.network.model import Model
from ocrtrain.recognition.book_reader import BookReader
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import Scan
from ocrtrain.segmenting.finder import line_finder
from ocrtrain.segmenting.segment import segment


@contextlib.contextmanager
def segmenter(psm: int, models: Sequence[Model]) -> Iterator[Callable[[Scan, object], Page]]:
    """It turns a page the way in which `models` read it best. Several threads may use it."""
    with line_finder(psm, models[0]) as finder, Workers(1) as workers:
        reader, lock = BookReader(models, workers), threading.Lock()

        def legibility(images: list[Pixels]) -> float:
            with lock:
                outputs = list(reader.outputs([image.copy for image in images]))
                return float(np.mean([reader.read_alone(own).confidence for own in outputs]))

        yield functools.partial(segment, finder, legibility=legibility)
