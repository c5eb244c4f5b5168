"""The one intake: finds the lines in folders, lists, records, .lstmf files and pages."""

import bisect
import functools
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ocrtrain.data.line import Line, LineRef, Rejection
from ocrtrain.data.pages import box_lines, layout_lines
from ocrtrain.data.pairs import (
    DRAFT_SUFFIX,
    TEXT_SUFFIX,
    Siblings,
    group_files,
    is_junk,
    split_name,
)
from ocrtrain.data.paths import locate
from ocrtrain.data.spool import Spool
from ocrtrain.errors import DataError, FileAccessError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.layout import NotALayoutError, parse_layout
from ocrtrain.formats.records import Records
from ocrtrain.formats.tesseract.lstmf import LstmfLine, parse_lstmf
from ocrtrain.runtime.files import PathLike, decode_text, read_bytes, read_text, reading

Source = PathLike | Iterable[PathLike | Line]

_MAX_LIST_DEPTH = 16

log = logging.getLogger(__name__)


class Intake:
    """The lines of some sources, by number. Their text is as found and their images are unread."""

    def __init__(self, source: Source) -> None:
        self.rejected: list[Rejection] = []
        # The files and folders that were named, directly or in a list.
        self.inputs: list[Path] = []
        self._stores: list[list[LineRef] | Records] = []
        self._starts: list[int] = []
        self._count = 0
        self._ignored: list[Path] = []
        self._folders: dict[Path, dict[str, Siblings]] = {}
        items = [source] if isinstance(source, str | os.PathLike) else list(source)
        self.name = ", ".join(str(i) for i in items if not isinstance(i, Line)) or "the given lines"
        for item in items:
            if isinstance(item, Line):
                self._add([LineRef.of(item)])
            else:
                self._open(Path(item), ())
        if self._ignored:
            names = ", ".join(path.name for path in self._ignored[:3])
            log.info(
                "%s: %d other files hold no lines, such as %s.",
                self.name,
                len(self._ignored),
                names,
            )
        self._folders.clear()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> LineRef:
        position = bisect.bisect_right(self._starts, number) - 1
        store, number = self._stores[position], number - self._starts[position]
        if isinstance(store, list):
            return store[number]
        return LineRef(functools.partial(store.png, number), *store.record(number))

    def _add(self, found: Iterable[LineRef | Rejection]) -> None:
        for item in found:
            if isinstance(item, Rejection):
                self.rejected.append(item)
                continue
            if not self._stores or not isinstance(store := self._stores[-1], list):
                self._add_store(store := [])
            store.append(item)
            self._count += 1

    def _add_store(self, store: list[LineRef] | Records) -> None:
        self._stores.append(store)
        self._starts.append(self._count)
        self._count += len(store)

    @functools.cached_property
    def _spool(self) -> Spool:
        return Spool()

    def _open(self, path: Path, lists: tuple[Path, ...]) -> None:
        self.inputs.append(path)
        if path.is_dir():
            self._open_folder(path, set())
            return
        kind, (stem, suffix) = identify(path), split_name(path.name)
        if kind == FileKind.RECORDS:
            self._add_store(Records(path))
        elif kind == FileKind.LSTMF:
            self._add(_lstmf_lines(path))
        elif kind == FileKind.XML and suffix != TEXT_SUFFIX:
            self._open_layout(path)
        elif kind == FileKind.IMAGE or suffix in (TEXT_SUFFIX, ".box"):
            images, others = self._siblings(path.parent).get(stem, ([], {}))
            if kind == FileKind.IMAGE:
                self._open_siblings(Siblings([path], others))
            else:
                self._open_siblings(Siblings(images[:1], {suffix: path}))
        elif kind in (FileKind.TEXT, FileKind.EMPTY):
            self._open_list(path, lists)
        else:
            raise DataError(
                f"{path}: expected lines, found a file of kind '{kind}'. Give a folder of images "
                "with .gt.txt files, a .records, .lstmf, PAGE or ALTO file, or a list of those."
            )

    def _open_list(self, path: Path, lists: tuple[Path, ...]) -> None:
        if path.resolve() in lists or len(lists) > _MAX_LIST_DEPTH:
            raise DataError(
                f"{path}: the list includes itself, or lists nest too deeply. Remove that row."
            )
        rows = [row.strip().strip('"') for row in re.split(r"\r\n|\r|\n", read_text(path))]
        if not any(rows):
            raise DataError(f"{path}: the list is empty. Write the path of one file in each row.")
        for number, row in enumerate(rows, 1):
            if listed := row and locate(row, path):
                self._open(listed, (*lists, path.resolve()))
            elif row and not row.startswith("#"):
                raise DataError(
                    f"{path}, row {number}: {row[:200]!r} does not exist, neither beside the list "
                    "nor in the current folder. Correct or remove the row."
                )

    def _siblings(self, folder: Path) -> dict[str, Siblings]:
        if folder not in self._folders:
            self._folders[folder] = group_files(p for p in _entries(folder) if not p.is_dir())
        return self._folders[folder]

    def _open_folder(self, top: Path, seen: set[Path]) -> None:
        groups = [
            siblings for folder in _walk(top, seen) for siblings in self._siblings(folder).values()
        ]
        pages = set()
        for siblings in groups:
            if layout := siblings.others.get(".xml"):
                try:
                    pages.add(self._open_layout(layout).resolve())
                except NotALayoutError:
                    self._ignored.append(layout)
        for images, others in groups:
            if pages:
                images = [image for image in images if image.resolve() not in pages]
            if ".records" in others:
                self._open(others[".records"], ())
            # tesstrain leaves a .box and an .lstmf beside each pair. They are the same line.
            if ".lstmf" in others and not (images and TEXT_SUFFIX in others):
                self._open(others[".lstmf"], ())
            else:
                self._open_siblings(Siblings(images, others))
            known = (TEXT_SUFFIX, DRAFT_SUFFIX, ".box", ".lstmf", ".records", ".xml")
            self._ignored += [file for suffix, file in others.items() if suffix not in known]

    def _open_siblings(self, siblings: Siblings) -> None:
        images, others = siblings
        text, boxes = others.get(TEXT_SUFFIX), others.get(".box")
        self._add(
            Rejection(str(i), "second image of a line", f"{images[0].name} is used")
            for i in images[1:]
        )
        if images and text:
            self._add([_pair(images[0], text)])
        elif images and boxes:
            self._add(box_lines(boxes, images[0], self._spool))
        elif draft := others.get(DRAFT_SUFFIX):
            fix = f"correct it, then rename it to end in {TEXT_SUFFIX}"
            self._add([Rejection(str(draft), "uncorrected draft", fix)])
        elif images:
            expected = split_name(images[0].name)[0] + TEXT_SUFFIX
            self._add([Rejection(str(images[0]), "image without text", f"expected {expected}")])
        elif text or boxes:
            self._add([Rejection(str(text or boxes), "text without image")])

    def _open_layout(self, path: Path) -> Path:
        layout = parse_layout(read_bytes(path), path)
        image = locate(layout.image_name, path) if layout.image_name else None
        if not (image and image.is_file()):
            # Transkribus and eScriptorium put the XML in a folder below the images.
            stem = split_name(path.name)[0]
            near = (
                self._siblings(folder).get(stem) for folder in (path.parent, path.parent / "..")
            )
            image = next((found.images[0] for found in near if found and found.images), None)
        if not image:
            raise DataError(
                f"{path}: its image {layout.image_name!r} was not found. Put it beside this file."
            )
        self._add(layout_lines(layout, path, image, self._spool))
        return image


def _entries(folder: Path) -> list[Path]:
    try:
        return [entry for entry in folder.iterdir() if not is_junk(entry.name)]
    except OSError as error:
        raise FileAccessError(
            f"{folder}: cannot be listed: {error.strerror}. Check the folder's permissions."
        ) from error


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() not in seen:  # Links can form a circle.
        seen.add(folder.resolve())
        yield folder
        for child in sorted(entry for entry in _entries(folder) if entry.is_dir()):
            yield from _walk(child, seen)


def _pair(image: Path, text: Path) -> LineRef | Rejection:
    try:
        return LineRef(
            functools.partial(read_bytes, image), read_text(text), str(image), image.parent.name
        )
    except (DataError, FileAccessError) as error:
        return Rejection.because(error, text, "unreadable text")


def _lstmf_lines(path: Path) -> Iterator[LineRef | Rejection]:
    lines: Sequence[LstmfLine] = parse_lstmf(read_bytes(path), path)
    for number, line in enumerate(lines, 1):
        source = f"{path}#{number}" if len(lines) > 1 else str(path)
        picture = functools.partial(_read_range, path, line.image_offset, line.image_length)
        try:
            group = path.stem if len(lines) > 1 else path.parent.name
            yield LineRef(picture, decode_text(line.text, source), source, group).from_visual()
        except DataError as error:
            yield Rejection.because(error, source, "unreadable text")


def _read_range(path: Path, offset: int, length: int) -> bytes:
    with reading(path) as file:
        file.seek(offset)
        return file.read(length)
