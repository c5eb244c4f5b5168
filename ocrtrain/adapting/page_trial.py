"""Tries a few pages as `tesseract` cuts them, and compares that with ocrtrain's own reading.

That tells how many more errors `tesseract` will make, and chooses how it is to turn the pages
black and white. By default it takes one threshold for a whole page, and so loses text that lies in
a shadow. Local thresholds keep that text, but find more specks.
"""

import functools
import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from ocrtrain.arrays import Pixels
from ocrtrain.book.reading import ReadBook
from ocrtrain.errors import OcrtrainError
from ocrtrain.formats.tesseract.config import with_config, with_settings
from ocrtrain.layout.cropping import line_image, tesseract_box
from ocrtrain.network.model import Model
from ocrtrain.recognition.legibility import is_speck
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef, evenly_spread
from ocrtrain.scans.parallel import side_by_side
from ocrtrain.scoring.pages import PageEvaluation, score_page
from ocrtrain.segmenting.finder import LineFinder, line_finder

_LOCAL = {"thresholding_method": "2"}
_SAMPLE_PAGES, _STAGE = 4, "Trying the model on pages"
# In percent of the characters. Local thresholds are tried if the usual one misses more than this,
# and are taken if they gain more than this. Chance alone moves a few pages by about as much.
_CLEAR_DIFFERENCE = 0.5

log = logging.getLogger(__name__)


class TrialResult(NamedTuple):
    # For the model's config.
    settings: dict[str, str]
    # The share of the characters in which the two readings differ, in percent.
    difference: float


@dataclass(frozen=True)
class PageTrial:
    # By their names in the line folder.
    scans: Mapping[str, PageRef]
    book: ReadBook
    model: Model
    psm: int
    workers: Workers
    progress: StageReporter

    def with_given(self, settings: dict[str, str]) -> TrialResult:
        return TrialResult(settings, self._compared(settings, _STAGE).cer)

    def with_best_thresholding(self) -> TrialResult:
        usual = self._compared({}, _STAGE)
        if usual.missed > _CLEAR_DIFFERENCE:
            local = self._compared(_LOCAL, "Trying local thresholding")
            if local.cer < usual.cer - _CLEAR_DIFFERENCE:
                log.info(
                    "With local thresholds, `tesseract` differs from ocrtrain's reading in %.1f %% "
                    "of the characters, not %.1f %%. The model gets `thresholding_method 2`.",
                    local.cer,
                    usual.cer,
                )
                return TrialResult(_LOCAL, local.cer)
        return TrialResult({}, usual.cer)

    @functools.cached_property
    def _own_texts(self) -> dict[PageRef, list[str]]:
        texts = defaultdict(list)
        for read in self.book.lines:
            if read.line.page in self.scans and not is_speck(read.draft):
                texts[self.scans[read.line.page]].append(read.line.truth or read.draft.text)
        return texts

    def _compared(self, settings: Mapping[str, str], stage: str) -> PageEvaluation:
        pages = evenly_spread(list(self._own_texts), _SAMPLE_PAGES)
        config = with_settings(self.model.components.get("config", b""), settings)
        like = replace(self.model, components=with_config({}, config))
        recogniser, scores = Recogniser(self.model, self.workers), {}
        with line_finder(self.psm, like) as finder:
            cut = functools.partial(_word_groups, finder)
            results = side_by_side(cut, pages, self.workers.count, self.progress.stop)
            for page, groups in self.progress.counting(results, stage, len(pages), "pages"):
                images = [] if isinstance(groups, OcrtrainError) else groups
                texts = [each.text for each in recogniser.read(image.copy for image in images)]
                scores[page.source] = score_page(self._own_texts[page], texts)
        self.progress.require_not_stopped()
        return PageEvaluation(scores)


def _word_groups(finder: LineFinder, ref: PageRef) -> list[Pixels]:
    """What `tesseract` would show its network."""
    page = finder.find(scan := ref.load(), ref.source)
    groups = ((line, group) for line in page.lines for group in line.word_groups)
    return [
        line_image(scan.pixels, line, tesseract_box(line, group, page.size))
        for line, group in groups
    ]
