"""Finds the files that lists, tables and pages name, and says when they were elsewhere."""

import contextlib
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ocrtrain.data.listed_paths import ListRoot, find_root
from ocrtrain.data.notices import Notice, Notices
from ocrtrain.data.pairs import image_stems, split_name
from ocrtrain.data.paths import Folders, moved_places, stated_places
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.unpacked import Unpacked
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.images.loading import count_pages
from ocrtrain.runtime.files import reading

_MOVED = "The paths in these files do not exist. Each set has moved as a whole, and is followed"
_IN_SUBFOLDER = "These tables' images are in folders beside them"
_ELSEWHERE = "These pages' images were not where stated, and were found nearby"


class Locator:
    def __init__(self, notices: Notices) -> None:
        self.folders = Folders()
        # The zip files that have been unpacked. A file in one of them can name only files in the
        # same zip file.
        self.archives: list[Unpacked] = []
        self._notices = notices
        self._frame_counts: dict[Path, int] = {}

    def archive_of(self, file: Path) -> Unpacked | None:
        return next((archive for archive in self.archives if archive.holds(file)), None)

    def named(self, name: str, file: Path) -> Path | None:
        """What `file` calls `name`, where it was stated or where it would be after a move."""
        return self._first(stated_places(name, file), file) or self._first(
            moved_places(name, file), file
        )

    def files(self, names: Iterable[str], file: Path) -> list[Path]:
        """Those of the `names` in `file` that lead to a file."""
        paths = (self.named(name, file) for name in names)
        return [path for path in paths if path and path.is_file()]

    def root_of(self, names: Sequence[str], file: Path) -> ListRoot:
        """Where the paths in a list or table start."""
        root = find_root(names, file, lambda places: self._first(places, file))
        if root.old_start is not None:
            old = PureWindowsPath(*root.old_start).as_posix()
            self._notices.add(Notice(f"{file}: {old} -> {root.folder}", _MOVED))
        return root

    def listed(self, name: str, file: Path, root: ListRoot) -> Path | None:
        return self._first(root.places(name), file)

    def table_images(self, names: Sequence[str], file: Path) -> dict[str, Path]:
        """The images that a table names, by name. Those that are not found are left out."""
        root = self.root_of(names, file)
        images = {name: self.listed(name, file, root) for name in names}
        if not any(images.values()):
            # A table with bare names often lies beside the folders of its images.
            images = {name: self._in_one_subfolder(name, file) for name in names}
            for folder in {image.parent for image in images.values() if image}:
                self._notices.add(Notice(f"{file}: {folder}", _IN_SUBFOLDER, logging.INFO))
        return {name: image for name, image in images.items() if image and image.is_file()}

    def _in_one_subfolder(self, name: str, file: Path) -> Path | None:
        folders = self.folders.image_folders(file.parent) if len(_parts(name)) == 1 else []
        found = [image for folder in folders if (image := self._first([folder / name], file))]
        return found[0] if len(found) == 1 else None

    def page_image(
        self, described: PageDescription, file: Path, hints: Sequence[Path] = ()
    ) -> tuple[Path, int] | None:
        """The image, and the frame in it. `hints` are what a METS file gives for the page."""
        name = described.page.image_name
        image = self.named(name, file) if name else None
        if image and image.is_file():
            if image not in stated_places(name, file):
                self._notices.add(Notice(f"{file} -> {image}", _ELSEWHERE, logging.INFO))
        elif described.pages_in_file > 1:
            return self._one_of_many(described, file)
        else:
            image = self._by_other_name(name, file, hints)
        return self._in_image(described, file, image) if image else None

    def _by_other_name(self, name: str, file: Path, hints: Sequence[Path]) -> Path | None:
        stems = image_stems(file.name)
        # Transkribus and eScriptorium put the XML in a folder below the images.
        image = self._with_stem(stems, file.parent) or self._with_stem(stems, file.parent / "..")
        if hints and not image:
            return max(hints, key=lambda hint: hint.stat().st_size)
        expected = image and (not name or image.name == PureWindowsPath(name).name)
        image = image or self._nearby(name, file, stems)
        if image and not expected:
            self._notices.add(Notice(f"{file} -> {image}", _ELSEWHERE))
        return image

    def _in_image(
        self, described: PageDescription, file: Path, image: Path
    ) -> tuple[Path, int] | None:
        """Finds the page among the frames of `image`, or among the images numbered like it."""
        count = self._frames(image)
        if described.shares_image_name and count < described.pages_in_file:
            return self._in_series(described, image) or self._one_of_many(
                described._replace(page=replace(described.page, image_name="")), file
            )
        if count == 1:
            return image, 0
        if described.frame is None and split_name(image.name)[0] not in image_stems(file.name):
            raise DataError(
                f"it does not say which of the {count} pages of {image} it describes. Save each "
                "page as an image of its own, with the name of its layout file."
            )
        frame = described.frame or 0
        return (image, frame) if frame < count else None

    def _in_series(self, described: PageDescription, first: Path) -> tuple[Path, int] | None:
        """Given a list of images, Tesseract writes one ALTO file and names only the first image."""
        stem = re.sub(r"[0-9]+\Z", "", split_name(first.name)[0])
        series = self.folders.numbered_images(first.parent, stem)
        series = series[series.index(first) :] if first in series else []
        return (series[described.number], 0) if len(series) == described.pages_in_file else None

    def _one_of_many(self, described: PageDescription, file: Path) -> tuple[Path, int] | None:
        """Finds one of a file's several pages: as a frame of a TIFF, or among numbered images."""
        stems = image_stems(file.name)
        image = self._with_stem(stems, file.parent)
        if image and self._frames(image) >= described.pages_in_file:
            return image, described.number
        if described.page.image_name and (
            image := self._nearby(described.page.image_name, file, stems=[])
        ):
            return self._in_image(described, file, image)
        if described.page.image_name and not described.shares_image_name:
            return None
        for folder in (file.parent, *self.folders.image_folders(file.parent)):
            for stem in stems:
                numbered = self.folders.numbered_images(folder, stem)
                if len(numbered) == described.pages_in_file > described.number:
                    return numbered[described.number], 0
        return None

    def _frames(self, image: Path) -> int:
        """How many pages it has.

        An unreadable image counts as one, and is reported when it is cut.
        """
        if image not in self._frame_counts:
            self._frame_counts[image] = 1
            with contextlib.suppress(OcrtrainError), reading(image) as file:
                self._frame_counts[image] = count_pages(file, image)
        return self._frame_counts[image]

    def _nearby(self, name: str, file: Path, stems: Sequence[str]) -> Path | None:
        """Seeks the image in the folders around `file`, by its stated name or by one of `stems`.

        The ending may differ. If several images match, none is taken.
        """
        above = file.parent / ".."
        tiers = [
            [file.parent],
            [above],
            self.folders.image_folders(file.parent),
            self.folders.image_folders(above),
        ]
        if (archive := self.archive_of(file)) and len(_parts(name)) <= 1:
            tiers.append([archive.archive.parent])  # Exports often leave the images out.
        for wanted in filter(None, [split_name(PureWindowsPath(name).name)[0], *stems]):
            for folders in tiers:
                matches = [self.folders.with_stem(wanted, folder) for folder in folders]
                # An image with a transcription of its own is another book's page.
                found = [match.images[0] for match in matches if match.images and not match.others]
                if found:
                    return found[0] if len(found) == 1 else None
        return None

    def _with_stem(self, stems: Sequence[str], folder: Path) -> Path | None:
        images = (image for stem in stems for image in self.folders.with_stem(stem, folder).images)
        return next(images, None)

    def _first(self, places: Iterable[Path], file: Path) -> Path | None:
        archive = self.archive_of(file)
        for place in places:
            with contextlib.suppress(OSError, ValueError):  # too long, or no path at all
                if (not archive or archive.holds(place)) and place.exists():
                    return place
        return None


def _parts(name: str) -> tuple[str, ...]:
    return PureWindowsPath(name).parts
