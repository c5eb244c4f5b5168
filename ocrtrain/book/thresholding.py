"""Chooses how `tesseract` is to turn a book's pages black and white.

By default it takes one threshold for a whole page, and so loses text that lies in a shadow. Local
thresholds keep that text, but find more specks.
"""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ocrtrain.arrays import Pixels
from ocrtrain.errors import OcrtrainError
from ocrtrain.formats.tesseract.config import with_config, with_settings
from ocrtrain.layout.cropping import line_image, tesseract_box
from ocrtrain.network.model import Model
from ocrtrain.recognition.legibility import characters_read
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef, evenly_spread
from ocrtrain.scans.parallel import side_by_side
from ocrtrain.segmenting.finder import LineFinder, line_finder

_LOCAL = {"thresholding_method": "2"}
_SAMPLE_PAGES = 4
# Chance alone moves the score of a few pages by about half of this.
_CLEAR_GAIN = 1.01

log = logging.getLogger(__name__)


def best_thresholding(
    scans: Sequence[PageRef], model: Model, psm: int, workers: Workers, progress: StageReporter
) -> dict[str, str]:
    """The settings for the model's config."""
    pages, recogniser = evenly_spread(scans, _SAMPLE_PAGES), Recogniser(model, workers)

    def score(settings: Mapping[str, str], stage: str) -> float:
        config = with_settings(model.components.get("config", b""), settings)
        with line_finder(psm, replace(model, components=with_config({}, config))) as finder:
            results = side_by_side(
                functools.partial(_word_groups, finder), pages, workers.count, progress.stop
            )
            found = [page for _, page in progress.counting(results, stage, len(pages), "pages")]
        images = (
            image.copy for page in found if not isinstance(page, OcrtrainError) for image in page
        )
        return sum(map(characters_read, recogniser.read(images)))

    usual, local = (
        score({}, "Trying the usual thresholding"),
        score(_LOCAL, "Trying local thresholding"),
    )
    progress.require_not_stopped()
    if local <= _CLEAR_GAIN * usual:
        return {}
    log.info(
        "Local thresholding finds more text on these pages (%s characters against %s), so "
        "the model's config gets `thresholding_method 2`.",
        f"{local:,.0f}",
        f"{usual:,.0f}",
    )
    return _LOCAL


def _word_groups(finder: LineFinder, ref: PageRef) -> list[Pixels]:
    """What `tesseract` would show its network."""
    page = finder.find(scan := ref.load(), ref.source)
    groups = ((line, group) for line in page.lines for group in line.word_groups)
    return [
        line_image(scan.pixels, line, tesseract_box(line, group, page.size))
        for line, group in groups
    ]
