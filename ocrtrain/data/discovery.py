"""Finds the files of a source, has each parsed by its reader, and finds the images they mean."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ocrtrain.data.line import Line, LineRef, Rejection
from ocrtrain.data.pairs import DRAFT_SUFFIX, TEXT_SUFFIX, Siblings, split_name
from ocrtrain.data.paths import Folders, locate
from ocrtrain.data.readers import READERS, kind_in_folder, kind_of_named
from ocrtrain.data.readers.interface import BoxPage, Candidate, Label, Listed
from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind
from ocrtrain.formats.layout import Layout, parse_xml
from ocrtrain.formats.records import Records
from ocrtrain.runtime.files import PathLike, read_bytes

Source = PathLike | Iterable[PathLike | Line]

_MAX_LIST_DEPTH = 16
# Files that belong to the image of their own stem. All others say which images they mean.
_STEM_SUFFIXES = (".records", ".lstmf", TEXT_SUFFIX, ".box", DRAFT_SUFFIX)

log = logging.getLogger(__name__)


class Transcribed(NamedTuple):
    """An image, and what a file says is written in it."""

    file: Path
    image: Path
    content: Label | Layout | BoxPage


Discovered = Transcribed | LineRef | Records | Rejection


class Discovery:
    """One walk through a source."""

    def __init__(self, source: Source) -> None:
        self._items = [source] if isinstance(source, str | os.PathLike) else list(source)
        paths = (str(item) for item in self._items if not isinstance(item, Line))
        self.name = ", ".join(paths) or "the given lines"
        # The files and folders that were named, directly or in a list.
        self.inputs: list[Path] = []
        self._ignored: list[Path] = []
        self._folders = Folders()

    def __iter__(self) -> Iterator[Discovered]:
        for item in self._items:
            if isinstance(item, Line):
                yield LineRef.of(item)
            else:
                yield from self._named(Path(item), lists=())
        if self._ignored:
            names = ", ".join(path.name for path in self._ignored[:3])
            count = len(self._ignored)
            log.info("%s: %d other files hold no lines, such as %s.", self.name, count, names)

    def _named(self, path: Path, lists: tuple[Path, ...]) -> Iterator[Discovered]:
        """`lists` are the files that led here."""
        self.inputs.append(path)
        file = Candidate(path)
        if path.is_dir():
            yield from self._folder(path)
        elif file.file_kind == FileKind.IMAGE:
            yield from self._stem(Siblings([path], self._folders.siblings(path).others))
        elif file.suffix in (TEXT_SUFFIX, ".box"):
            images = self._folders.siblings(path).images
            yield from self._stem(Siblings(images[:1], {file.suffix: path}))
        elif kind := kind_of_named(file):
            yield from self._read(path, kind, lists=lists)
        else:
            _require_sound_xml(file)
            found = f"<{file.xml_root}>" if file.xml_root else f"a file of kind '{file.file_kind}'"
            raise DataError(
                f"{path}: expected lines, found {found}. Give a folder of images with .gt.txt "
                "files, a .records, .lstmf, PAGE or ALTO file, or a list of those."
            )

    def _folder(self, top: Path) -> Iterator[Discovered]:
        stems = list(self._folders.walk(top))
        described = set()
        for file, kind in self._describing_files(stems):
            for found in self._read(file, kind):
                if isinstance(found, Transcribed):
                    described.add(found.image.resolve())
                yield found
        for images, others in stems:
            if described:
                images = [image for image in images if image.resolve() not in described]
            if ".records" in others:
                yield from self._named(others[".records"], lists=())
            # tesstrain leaves a .box and an .lstmf beside each pair. They are the same line.
            if ".lstmf" in others and not (images and TEXT_SUFFIX in others):
                yield from self._named(others[".lstmf"], lists=())
            else:
                yield from self._stem(Siblings(images, others))

    def _describing_files(self, stems: list[Siblings]) -> Iterator[tuple[Path, str]]:
        for siblings in stems:
            for suffix, path in siblings.others.items():
                if suffix in _STEM_SUFFIXES:
                    continue
                if kind := kind_in_folder(file := Candidate(path)):
                    yield path, kind
                    continue
                if suffix == ".xml":
                    _require_sound_xml(file)
                self._ignored.append(path)

    def _stem(self, siblings: Siblings) -> Iterator[Discovered]:
        images, others = siblings
        text, boxes = others.get(TEXT_SUFFIX), others.get(".box")
        for second in images[1:]:
            yield Rejection(str(second), "second image of a line", f"{images[0].name} is used")
        if images and text:
            yield from self._read(text, "pair", image=images[0])
        elif images and boxes:
            yield from self._read(boxes, "box", image=images[0])
        elif draft := others.get(DRAFT_SUFFIX):
            fix = f"correct it, then rename it to end in {TEXT_SUFFIX}"
            yield Rejection(str(draft), "uncorrected draft", fix)
        elif images:
            expected = split_name(images[0].name)[0] + TEXT_SUFFIX
            yield Rejection(str(images[0]), "image without text", f"expected {expected}")
        elif text or boxes:
            yield Rejection(str(text or boxes), "text without image")

    def _read(
        self, file: Path, kind: str, *, image: Path | None = None, lists: tuple[Path, ...] = ()
    ) -> Iterator[Discovered]:
        """`image` is the one that `file` is known to be about."""
        for entry in READERS[kind].read(file):
            if isinstance(entry, Listed):
                yield from self._listed(entry, file, lists)
            elif isinstance(entry, Label | Layout | BoxPage):
                yield Transcribed(file, image or self._image_of(entry, file), entry)
            else:
                yield entry

    def _listed(self, entry: Listed, file: Path, lists: tuple[Path, ...]) -> Iterator[Discovered]:
        if file.resolve() in lists or len(lists) > _MAX_LIST_DEPTH:
            raise DataError(
                f"{file}: the list includes itself, or lists nest too deeply. Remove that row."
            )
        if path := locate(entry.name, file):
            yield from self._named(path, (*lists, file.resolve()))
        elif not entry.name.startswith("#"):
            raise DataError(
                f"{file}, row {entry.row}: {entry.name[:200]!r} does not exist, neither beside "
                "the list nor in the current folder. Correct or remove the row."
            )

    def _image_of(self, entry: Label | Layout | BoxPage, file: Path) -> Path:
        name = entry.image_name if isinstance(entry, Layout) else ""
        if name and (image := locate(name, file)) and image.is_file():
            return image
        # Transkribus and eScriptorium put the XML in a folder below the images.
        for folder in (file.parent, file.parent / ".."):
            if images := self._folders.siblings(folder / file.name).images:
                return images[0]
        raise DataError(f"{file}: its image {name!r} was not found. Put it beside this file.")


def _require_sound_xml(file: Candidate) -> None:
    """A PAGE file that is cut before its first element must not pass for a file of no interest."""
    if file.file_kind == FileKind.XML:
        parse_xml(read_bytes(file.path), file.path)
