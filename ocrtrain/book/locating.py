"""Gives the lines of a scan their places and names: from the line folder, or by finding them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.book.folder import LineFolder
from ocrtrain.book.line_files import LineFiles
from ocrtrain.book.line_identity import name_lines, place_of_image
from ocrtrain.book.page_identity import KnownPages, Likeness
from ocrtrain.book.stored_page import UNFINISHED, UNKNOWN_PSM, Place, StoredPage
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import decode
from ocrtrain.layout.page import Page
from ocrtrain.runtime.files import read_bytes
from ocrtrain.scans.pages import PageRef, Scan

DEFAULT_PSM = 3


class LoadedScan(NamedTuple):
    scan: Scan
    likeness: Likeness
    # The folder's copy of this page, if it has one.
    stored: StoredPage | None


class Located(NamedTuple):
    # It is the folder's stored page itself, if the lines were not looked for again.
    page: StoredPage
    # The scan, turned and scaled to fit `page`.
    upright: Pixels
    likeness: Likeness
    # The lines that the folder has of this page.
    earlier: Mapping[str, Place]


class LineLocator:
    """Locates the lines of scans. It writes nothing, so several threads may use it at once."""

    def __init__(
        self, folder: LineFolder, psm: int | None, find: Callable[[Scan, object], Page]
    ) -> None:
        """`find` finds a scan's lines in the page segmentation mode `psm`.

        A stored page is searched again if it was found in another mode, unless `psm` is None.
        """
        self.folder, self.known = folder, KnownPages(folder.index)
        self._psm, self._find = psm, find
        # The folder's lines, by the page that their names point to.
        self._files: defaultdict[str, list[LineFiles]] = defaultdict(list)
        for files in folder.scan():
            if match := re.fullmatch(r"(.+)_\d+", files.name):
                self._files[match[1].casefold()].append(files)

    def recognise(self, ref: PageRef) -> LoadedScan:
        scan = ref.load()
        likeness = Likeness.of(scan.pixels)
        return LoadedScan(scan, likeness, self.known.find(likeness, ref.name))

    def locate(self, ref: PageRef, loaded: LoadedScan | None = None) -> Located:
        """`loaded` saves loading the page a second time."""
        scan, likeness, old = loaded or self.recognise(ref)
        if old is None:
            return self._new_page(ref, scan, likeness)
        upright = np.rot90(scan.pixels, old.page.quarter_turns)
        if upright.shape[1::-1] != old.page.size:  # It was saved again at another size.
            upright = np.asarray(Image.fromarray(upright).resize(old.page.size))
        if self._will_do(old.psm):
            return Located(old, upright, likeness, old.places)
        page = self._find(scan._replace(pixels=upright), ref.source)
        upright = np.rot90(upright, page.quarter_turns)
        page = replace(page, quarter_turns=(page.quarter_turns + old.page.quarter_turns) % 4)
        return Located(
            self._named(replace(old, page=page), old.places), upright, likeness, old.places
        )

    def _will_do(self, earlier_psm: int) -> bool:
        if self._psm is None:
            return earlier_psm != UNFINISHED
        return self._psm == (DEFAULT_PSM if earlier_psm == UNKNOWN_PSM else earlier_psm)

    def _new_page(self, ref: PageRef, scan: Scan, likeness: Likeness) -> Located:
        page = self._find(scan, ref.source)
        upright = np.rot90(scan.pixels, page.quarter_turns)
        name, earlier = ref.name, self._places_without_index(ref.name, upright)
        if self.known.has_name(name) or (name.casefold() in self._files and not earlier):
            name = f"{name}-{likeness.digest[:8]}"
            earlier = self._places_without_index(name, upright)
        new = StoredPage(
            name=name,
            source=ref.source,
            digest=likeness.digest,
            psm=UNKNOWN_PSM,
            page=page,
            crops={},
        )
        return Located(self._named(new, earlier), upright, likeness, earlier)

    def _named(self, found: StoredPage, earlier: Mapping[str, Place]) -> StoredPage:
        fixed = set(filter(self.folder.is_a_persons, earlier))
        page, crops = name_lines(found.page, found.name, earlier, fixed, self.folder.has_files)
        return replace(found, psm=self._psm or DEFAULT_PSM, page=page, crops=crops)

    def _places_without_index(self, name: str, upright: Pixels) -> dict[str, Place]:
        """Finds on the page the line images that the folder has and its index does not.

        They were copied without the index, or a killed run left them.
        """
        places = {}
        for files in () if self.known.has_name(name) else self._files.get(name.casefold(), ()):
            try:
                image = decode(read_bytes(files.image), files.image)
            except OcrtrainError:
                continue  # It is named when the lines are loaded.
            if image.ndim == upright.ndim and (place := place_of_image(upright, image, files.name)):
                places[files.name] = place
        return places
