"""Tries a few pages as `tesseract` cuts them, and compares that with ocrtrain's own reading.

That tells how many more errors `tesseract` will make, and chooses two settings for it. One is how
it turns the pages black and white: on many books it loses whole blocks of text by one method and
not by another. The other keeps it from seeing columns in a book that has none.
"""

import functools
import hashlib
import logging
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ocrtrain.arrays import Pixels
from ocrtrain.book.columns import has_columns
from ocrtrain.book.reading import ReadBook
from ocrtrain.book.segmenter import FoundPages
from ocrtrain.errors import OcrtrainError
from ocrtrain.formats.tesseract.config import parse_config, with_config, with_settings
from ocrtrain.layout.cropping import line_image, tesseract_box
from ocrtrain.network.model import Model
from ocrtrain.recognition.legibility import is_speck
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.memory import return_freed_memory
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef, evenly_spread
from ocrtrain.scans.parallel import side_by_side
from ocrtrain.scoring.pages import PageEvaluation, score_page
from ocrtrain.segmenting.finder import LineFinder, line_finder

# Tesseract's usual method, Leptonica's threshold for the page as a single tile, and Sauvola's local
# thresholds.
_THRESHOLDINGS = {
    "0": {"thresholding_method": "0"},
    "1": {"thresholding_method": "1", "thresholding_tile_size": "100"},
    "2": {"thresholding_method": "2"},
}
# In heights of a letter: the gap that may part two columns. At the usual 0.75, `tesseract` cuts
# lines in two where spaces happen to line up, and parts a list from its numbers.
_WIDE_GUTTERS = {"textord_tabfind_aligned_gap_fraction": "4"}
# A quarter of the book's pages are tried, within these bounds. Few pages cause most of the loss.
_SAMPLE_SHARE, _LEAST_PAGES, _MOST_PAGES = 0.25, 8, 16
# In percent of the characters. Other methods are tried if the model's own differs by more than the
# first figure, and one is taken if it gains more than the second.
_WORTH_TRYING, _CLEAR_GAIN = 0.4, 0.15
# Lines that are cut in two cost at least this.
_WORTH_TRYING_GUTTERS = 1.0
_STAGE = "Trying the model on pages"
_ONE_COLUMN_NOTE = " On pages with columns, give it `-c textord_tabfind_aligned_gap_fraction=0.75`."

log = logging.getLogger(__name__)


class TrialResult(NamedTuple):
    # For the model's config.
    settings: dict[str, str]
    # The share of the characters in which the two readings differ, in percent.
    difference: float
    # The edits that this takes on each page.
    edits: Mapping[PageRef, int]


@dataclass(frozen=True)
class PageTrial:
    # By their names in the line folder.
    scans: Mapping[str, PageRef]
    found: FoundPages
    book: ReadBook
    model: Model
    psm: int
    workers: Workers
    progress: StageReporter
    # The text of each image that has been read, by its digest. The methods share many cuts.
    _texts: dict[bytes, str] = field(default_factory=dict)

    def with_given(self, settings: dict[str, str]) -> TrialResult:
        """An earlier run's settings. The book may have got pages with columns since."""
        if has_columns(self.book.lines):
            settings = {name: settings[name] for name in settings if name not in _WIDE_GUTTERS}
        return self._tried(settings, _STAGE)

    def with_best_settings(self) -> TrialResult:
        best = usual = self._tried({}, _STAGE)
        if best.difference > _WORTH_TRYING:
            best = self._with_best_thresholding(usual)
        if best.difference > _WORTH_TRYING_GUTTERS and not has_columns(self.book.lines):
            limit = best.difference - _CLEAR_GAIN
            other = self._tried(best.settings | _WIDE_GUTTERS, "Trying one column", best, limit)
            best = other if other.difference < limit else best
        if best.settings:
            log.info(
                "The model's config gets %s. Then `tesseract` differs from ocrtrain's reading in "
                "%.1f %% of the characters, not %.1f %%.%s",
                " and ".join(f"`{name} {value}`" for name, value in best.settings.items()),
                best.difference,
                usual.difference,
                _ONE_COLUMN_NOTE if _WIDE_GUTTERS.keys() <= best.settings.keys() else "",
            )
        return best

    def _with_best_thresholding(self, usual: TrialResult) -> TrialResult:
        own = parse_config(self.model.components.get("config", b"")).get("thresholding_method", "0")
        best, limit = usual, usual.difference - _CLEAR_GAIN
        for method in sorted(_THRESHOLDINGS.keys() - {own}):
            stage = f"Trying thresholding method {method}"
            other = self._tried(_THRESHOLDINGS[method], stage, best, limit)
            if other.difference < limit:
                best, limit = other, other.difference
        return best

    @functools.cached_property
    def _own_texts(self) -> dict[PageRef, list[str]]:
        texts = defaultdict(list)
        for read in self.book.lines:
            if read.line.page in self.scans and not is_speck(read.draft):
                texts[self.scans[read.line.page]].append(read.line.truth or read.draft.text)
        return texts

    @functools.cached_property
    def _sample(self) -> list[PageRef]:
        """As far as they go, the pages that the line finder has searched already."""
        count = min(max(round(_SAMPLE_SHARE * len(self._own_texts)), _LEAST_PAGES), _MOST_PAGES)
        known = evenly_spread([page for page in self.found.pages if page in self._own_texts], count)
        others = [page for page in self._own_texts if page not in known]
        return known + evenly_spread(others, count - len(known))

    def _tried(
        self,
        settings: dict[str, str],
        stage: str,
        rival: TrialResult | None = None,
        limit: float = math.inf,
    ) -> TrialResult:
        """It begins with the pages on which `rival` does worst.

        If there is no hope of a difference under `limit`, it gives up with an infinite one.
        """
        pages, scores, edits = self._sample, {}, {}
        if rival:
            pages = sorted(pages, key=rival.edits.__getitem__, reverse=True)
        config = with_settings(self.model.components.get("config", b""), settings)
        like = replace(self.model, components=with_config({}, config))
        characters = sum(score_page(self._own_texts[page], []).characters for page in pages)
        return_freed_memory()
        with line_finder(self.psm, like, self.found.memory) as finder:
            cut = functools.partial(_word_groups, finder)
            results = side_by_side(cut, pages, self.workers.count, self.progress.stop)
            for page, groups in self.progress.counting(results, stage, len(pages), "pages"):
                texts = [] if isinstance(groups, OcrtrainError) else self._read(groups)
                scores[page.source] = score_page(self._own_texts[page], texts)
                edits[page] = scores[page.source].edits
                if rival and 100 * hoped_edits(edits, rival.edits) > limit * characters:
                    break
            results.close()  # Pages that are under way need the finder.
        self.progress.require_not_stopped()
        difference = PageEvaluation(scores).cer if len(edits) == len(pages) else math.inf
        return TrialResult(settings, difference, edits)

    @functools.cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self.model, self.workers, rounded=True)

    def _read(self, images: Sequence[Pixels]) -> list[str]:
        digests = [hashlib.sha256(image.tobytes()).digest() for image in images]
        new = {d: image for d, image in zip(digests, images, strict=True) if d not in self._texts}
        readings = self._recogniser.read(image.copy for image in new.values())
        self._texts.update(zip(new, (each.text for each in readings), strict=True))
        return [self._texts[digest] for digest in digests]


def hoped_edits(so_far: Mapping[PageRef, int], rivals: Mapping[PageRef, int]) -> int:
    """On all pages. Any of the rival's errors may yet be mended, until its worse half is through.

    The other pages have little to gain, and are expected to stay as they are.
    """
    is_early = 2 * len(so_far) < len(rivals)
    return sum((so_far if is_early else {**rivals, **so_far}).values())


def _word_groups(finder: LineFinder, ref: PageRef) -> list[Pixels]:
    """What `tesseract` would show its network."""
    page = finder.find(scan := ref.load(), ref.source)
    groups = ((line, group) for line in page.lines for group in line.word_groups)
    return [
        line_image(scan.pixels, line, tesseract_box(line, group, page.size))
        for line, group in groups
    ]
