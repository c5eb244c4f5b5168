"""The first steps of `draft` and `adapt`: choose a start model, and fill the line folder."""

import functools
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.book.filling import Filling, fill_folder
from ocrtrain.book.folder import LineFolder
from ocrtrain.book.locating import LineLocator
from ocrtrain.book.migration import upgrade
from ocrtrain.book.scan_files import note_scan_files
from ocrtrain.book.segmenter import FoundPages, segmenter
from ocrtrain.book.start_models import StartModels, choose_start
from ocrtrain.errors import OcrtrainError
from ocrtrain.layout.cropping import line_image, straightened
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef, evenly_spread
from ocrtrain.scans.parallel import side_by_side
from ocrtrain.tesseract.installed import BUILT_IN_FILE, find_model

_SAMPLE_PAGES, _SAMPLE_LINES = 3, 36

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BookOpener:
    folder: LineFolder
    scans: Sequence[PageRef]
    psm: int
    workers: Workers
    progress: StageReporter

    def start_models(
        self, given: Sequence[StartModels], words_of_text: Callable[[str], int] | None
    ) -> StartModels:
        """The given model, or else the one that made the folder, or else the best reader."""
        if len(given) == 1:
            return given[0]
        earlier = self.folder.index.inputs()
        if not given and earlier and earlier.start_models:
            start = StartModels.at(list(map(find_model, earlier.start_models)))
            log.info("Starting from %s, as before. --model names another.", start.name)
            return start
        return choose_start(given, self._sample_lines(), words_of_text, self.workers)

    def fill(self, start: StartModels, found: FoundPages) -> Filling:
        take_up_edits(self.folder)
        with segmenter(self.psm, start.models, found) as segment:
            locator = LineLocator(self.folder, self.psm, segment)
            filling = fill_folder(locator, self.scans, self.workers.count, self.progress)
        filling.require_lines(self.scans[0].path)
        note_scan_files(
            self.folder.index,
            ((ref.path, filling.stored.get(ref.name, ref).name) for ref in self.scans),
        )
        return filling

    def _sample_lines(self) -> list[Pixels]:
        pages = evenly_spread(self.scans, _SAMPLE_PAGES)
        built_in = StartModels.at([BUILT_IN_FILE]).models
        with segmenter(self.psm, built_in) as segment:
            work = functools.partial(_long_lines, LineLocator(self.folder, self.psm, segment))
            results = side_by_side(work, pages, self.workers.count, self.progress.stop)
            found = list(self.progress.counting(results, "Choosing a model", len(pages), "pages"))
        self.progress.require_not_stopped()
        # A page that fails is reported when all pages are cut.
        lines = [line for _, page in found if not isinstance(page, OcrtrainError) for line in page]
        return lines[:: 1 + len(lines) // (_SAMPLE_LINES + 1)]


def take_up_edits(folder: LineFolder) -> None:
    """Makes people's edits safe. Call it before a program writes to the folder."""
    upgrade(folder)
    if taken := folder.take_up_edited_drafts():
        log.info(
            "%s edited drafts, such as %s, now count as a person's truth, and have a .gt.txt.",
            f"{len(taken):,}",
            taken[0],
        )


def _long_lines(locator: LineLocator, ref: PageRef) -> list[Pixels]:
    located = locator.locate(ref)
    places = list(located.page.places.values())
    lengths = [max(place.crop.width, place.crop.height) for place in places]
    return [
        straightened(line_image(located.upright, *place), *place).pixels
        for place, length in zip(places, lengths, strict=True)
        if length >= 0.5 * np.median(lengths)
    ]
