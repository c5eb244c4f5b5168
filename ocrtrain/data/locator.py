"""Finds the files that lists, tables and pages name, and says when they were elsewhere."""

import contextlib
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from ocrtrain.data.notices import Notice, Notices
from ocrtrain.data.pairs import split_name
from ocrtrain.data.paths import Folders, moved_places, stated_places
from ocrtrain.data.unpacked import Unpacked
from ocrtrain.errors import DataError
from ocrtrain.formats.layout import Layout
from ocrtrain.images.loading import count_pages
from ocrtrain.runtime.files import read_bytes

_REDIRECTED = "These paths do not exist. Files of the same name, near their list, are used"
_ELSEWHERE = "These pages' images were not where stated, and were found nearby"


class Locator:
    def __init__(self, notices: Notices) -> None:
        self.folders = Folders()
        # A file from one of these can name only files in the same.
        self.archives: list[Unpacked] = []
        self._notices = notices
        # For each listed file: the path that first led to it, and whether it was redirected.
        self._listed: dict[str, tuple[str, bool]] = {}

    def archive_of(self, file: Path) -> Unpacked | None:
        return next((archive for archive in self.archives if archive.holds(file)), None)

    def named(self, name: str, file: Path) -> Path | None:
        """What `file` calls `name`, where it was stated or where it would be after a move."""
        return self._first(stated_places(name, file), file) or self._first(
            moved_places(name, file), file
        )

    def listed(self, name: str, file: Path, row: int) -> Path | None:
        """As `named`, for the row of a list or table. Two paths must not come to one file."""
        stated = self._first(stated_places(name, file), file)
        path = stated or self._first(moved_places(name, file), file)
        if not path:
            return None
        key = os.path.abspath(path)  # noqa: PTH100
        first, redirected = self._listed.setdefault(key, (name, not stated))
        if (redirected or not stated) and _parts(first) != _parts(name):
            raise DataError(
                f"{file}, row {row}: {name!r} and {first!r} both come to {path}, because one of "
                "them does not exist. Correct the paths."
            )
        if not stated:
            self._notices.add(Notice(f"{name} -> {path}", _REDIRECTED))
        return path

    def line_image(self, name: str, file: Path, row: int) -> Path | None:
        if (image := self.listed(name, file, row)) and image.is_file():
            return image
        # A table with bare names often lies beside the folder of its images.
        if len(_parts(name)) != 1:
            return None
        below = self.folders.image_folders(file.parent)
        found = [image for folder in below if (image := self._first([folder / name], file))]
        if len(found) == 1:
            self._notices.add(Notice(f"{name} -> {found[0]}", _REDIRECTED))
        return found[0] if len(found) == 1 else None

    def page_image(
        self, page: Layout, file: Path, hints: Sequence[Path] = ()
    ) -> tuple[Path, int] | None:
        """The image, and the frame in it. `hints` are what a METS file gives for the page."""
        name = page.image_name
        if name and (image := self.named(name, file)) and image.is_file():
            if image not in stated_places(name, file):
                self._notices.add(Notice(f"{file} -> {image}", _ELSEWHERE, logging.INFO))
            return image, page.number if page.number and _frames(image) > 1 else 0
        stem = split_name(file.name)[0]
        if page.pages_in_file > 1:
            return self._one_of_many(page, file, stem)
        # Transkribus and eScriptorium put the XML in a folder below the images.
        above = file.parent / ".."
        image = self._with_stem(stem, file.parent) or self._with_stem(stem, above)
        if hints and not image:
            return max(hints, key=lambda hint: hint.stat().st_size), 0
        expected = image and (not name or image.name == PureWindowsPath(name).name)
        image = image or self._nearby(name, file, stem)
        if image and not expected:
            self._notices.add(Notice(f"{file} -> {image}", _ELSEWHERE))
        return (image, 0) if image else None

    def _one_of_many(self, page: Layout, file: Path, stem: str) -> tuple[Path, int] | None:
        """A file's pages are the frames of one TIFF, or as many numbered images."""
        image = self._with_stem(stem, file.parent)
        if image and _frames(image) >= page.pages_in_file:
            return image, page.number
        if page.image_name:
            image = self._nearby(page.image_name, file, stem="")
            return (image, page.number if _frames(image) > 1 else 0) if image else None
        for folder in (file.parent, *self.folders.image_folders(file.parent)):
            numbered = self.folders.numbered_images(folder, re.sub(r"[_.]abbyy$", "", stem))
            if len(numbered) == page.pages_in_file > page.number:
                return numbered[page.number], 0
        return None

    def _nearby(self, name: str, file: Path, stem: str) -> Path | None:
        """By the stated name, whatever its ending, or by `stem`. The match must be the only one."""
        above = file.parent / ".."
        tiers = [
            [file.parent],
            [above],
            self.folders.image_folders(file.parent),
            self.folders.image_folders(above),
        ]
        if (archive := self.archive_of(file)) and len(_parts(name)) <= 1:
            tiers.append([archive.archive.parent])  # Exports often leave the images out.
        for wanted in filter(None, [split_name(PureWindowsPath(name).name)[0], stem]):
            for folders in tiers:
                matches = [self.folders.with_stem(wanted, folder) for folder in folders]
                # An image with a transcription of its own is another book's page.
                found = [match.images[0] for match in matches if match.images and not match.others]
                if found:
                    return found[0] if len(found) == 1 else None
        return None

    def _with_stem(self, stem: str, folder: Path) -> Path | None:
        return next(iter(self.folders.with_stem(stem, folder).images), None)

    def _first(self, places: Iterator[Path] | list[Path], file: Path) -> Path | None:
        archive = self.archive_of(file)
        for place in places:
            with contextlib.suppress(OSError, ValueError):  # too long, or no path at all
                if (not archive or archive.holds(place)) and place.exists():
                    return place
        return None


def _parts(name: str) -> tuple[str, ...]:
    return PureWindowsPath(name).parts


def _frames(image: Path) -> int:
    return count_pages(read_bytes(image), image)
