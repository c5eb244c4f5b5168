"""Finds the files of a source, has each parsed by its reader, and finds the images they mean."""

import contextlib
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ocrtrain.data.line import Line, LineRef, Rejection
from ocrtrain.data.locator import Locator
from ocrtrain.data.notices import Notice, Notices
from ocrtrain.data.pairs import ASIDE_SUFFIX, DRAFT_SUFFIX, TEXT_SUFFIX, Siblings, split_name
from ocrtrain.data.readers import PRECEDENCE, READERS, kind_in_folder, kind_of_named
from ocrtrain.data.readers.interface import BoxPage, Candidate, Label, Listed, PageFiles
from ocrtrain.data.unpacked import Unpacked, shown
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.formats.identify import FileKind
from ocrtrain.formats.layout import Layout, parse_xml
from ocrtrain.formats.records import Records
from ocrtrain.runtime.files import PathLike, read_bytes

Source = PathLike | Iterable[PathLike | Line]

_MAX_LIST_DEPTH = 16
# Files that belong to the image of their own stem. All others say which images they mean.
_OWN_TEXT_SUFFIXES = frozenset({TEXT_SUFFIX, ".lstmf", ".box", ASIDE_SUFFIX})
_STEM_SUFFIXES = _OWN_TEXT_SUFFIXES | {".records", DRAFT_SUFFIX}

_NO_LINES = "These files hold no lines"
_OUTRANKED = "Passed over, as another file gives the text of the same image"
_TWO_TEXTS = f"These images have a {TEXT_SUFFIX} too. The text in the table is used"
_ZIP_UNREAD = "A zip file beside other lines is read only if you name it"


class Transcribed(NamedTuple):
    """An image, and what a file says is written in it."""

    file: Path
    image: Path
    content: Label | Layout | BoxPage
    # In a multi-page TIFF.
    frame: int = 0


Discovered = Transcribed | LineRef | Records | Rejection


class _Document(NamedTuple):
    """A file to be read, and what is known of it beforehand."""

    path: Path
    kind: str
    # The image of its stem, or those that a METS file gives for its page.
    images: tuple[Path, ...] = ()
    # Among the texts that a METS file gives for its page. 0 is the best.
    preference: int = 0
    # A file that was only met in a folder does not stop the others when an image is missing.
    was_named: bool = False
    # The lists that led here.
    lists: tuple[Path, ...] = ()


class _Rank(NamedTuple):
    """Of the files that give one image's text, those with the lowest are used."""

    is_empty: bool
    preference: int
    precedence: int


class Discovery:
    """One walk through a source. Iterate over it inside `reporting`."""

    def __init__(self, source: Source) -> None:
        self._items = [source] if isinstance(source, str | os.PathLike) else list(source)
        paths = (str(item) for item in self._items if not isinstance(item, Line))
        self.name = ", ".join(paths) or "the given lines"
        self.notices = Notices()
        self._locator = Locator(self.notices)
        # The images of a zip file last as long as its entry here.
        self.archives = self._locator.archives
        # The folders that were named, and every file that gave lines, in the order of reading.
        self.inputs: dict[Path, None] = {}
        # The images that were rejected for having no text yet, by the source of the rejection.
        self.untranscribed: dict[str, Path] = {}

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Logs the notices at the end. They and errors name zip files, not temporary folders."""
        try:
            yield
        except OcrtrainError as error:
            error.args = (self.shown(str(error)),)
            raise
        self.notices.log(self.shown)

    def shown(self, text: str) -> str:
        return shown(text, self.archives)

    def __iter__(self) -> Iterator[Discovered]:
        for item in self._items:
            if isinstance(item, Line):
                yield LineRef.of(item)
            else:
                yield from self._named(Path(item), lists=())

    def _named(self, path: Path, lists: tuple[Path, ...]) -> Iterator[Discovered]:
        self.inputs[path] = None
        file = Candidate(path)
        if path.is_dir():
            yield from self._folder(path)
        elif file.file_kind == FileKind.IMAGE:
            yield from self._stem(Siblings([path], self._locator.folders.siblings(path).others))
        elif file.suffix in (TEXT_SUFFIX, ".box"):
            images, others = self._locator.folders.siblings(path)
            aside = {suffix: others[suffix] for suffix in others if suffix == ASIDE_SUFFIX}
            yield from self._stem(Siblings(images[:1], {file.suffix: path} | aside))
        elif (kind := kind_of_named(file)) == "METS":
            yield from self._workspace(path)
        elif kind:
            yield from self._read(_Document(path, kind, was_named=True, lists=lists))
        else:
            _require_sound_xml(file)
            found = f"<{file.xml_root}>" if file.xml_root else f"a file of kind '{file.file_kind}'"
            raise DataError(
                f"{path}: expected lines, found {found}. Give a folder of images with .gt.txt "
                f"files, or a file of one of these kinds: {', '.join(READERS)}."
            )

    def _folder(self, top: Path) -> Iterator[Discovered]:
        stems = list(self._locator.folders.walk(top))
        documents = list(self._documents_among(stems))
        zips = [document for document in documents if document.kind == "zip"]
        documents = [document for document in documents if document.kind != "zip"]
        has_lines = False
        for found in self._folder_lines(stems, documents):
            has_lines |= not isinstance(found, Rejection)
            yield found
        for document in zips:
            # People unpack a zip file where it lies, and its lines must not count twice.
            if has_lines or self._locator.archive_of(document.path):
                self.notices.add(Notice(str(document.path), _ZIP_UNREAD, logging.INFO))
            else:
                yield from self._read(document)

    def _documents_among(self, stems: list[Siblings]) -> Iterator[_Document]:
        for siblings in stems:
            for suffix, path in siblings.others.items():
                if suffix in _STEM_SUFFIXES:
                    continue
                if kind := kind_in_folder(file := Candidate(path)):
                    yield _Document(path, kind)
                    continue
                if suffix == ".xml":
                    _require_sound_xml(file)
                self.notices.add(Notice(str(path), _NO_LINES, logging.INFO))

    def _folder_lines(
        self, stems: list[Siblings], documents: list[_Document]
    ) -> Iterator[Discovered]:
        """First what pages and tables give, then the files of each stem, in order of name."""
        listed: dict[str, _Document | None] = {}
        for path in (document.path for document in documents if document.kind == "METS"):
            listed |= self._listed_in_mets(path)
        documents = [
            known._replace(path=document.path)
            for document in documents
            if document.kind != "METS" and (known := listed.get(_real(document.path), document))
        ]
        own_text = _Rank(is_empty=False, preference=0, precedence=PRECEDENCE["pair"])
        rivals = {
            _real(image): own_text
            for images, others in (stems if documents else ())
            for image in images[:1]
            if not _OWN_TEXT_SUFFIXES.isdisjoint(others)
        }
        covered = {_real(image) for document in documents for image in document.images}
        covered -= rivals.keys()
        for found in self._best(documents, rivals):
            if isinstance(found, Transcribed):
                covered.add(_real(found.image))
            yield found
        for siblings in stems:
            yield from self._stem_in_folder(siblings, covered)

    def _workspace(self, mets: Path) -> Iterator[Discovered]:
        documents = list(filter(None, self._listed_in_mets(mets).values()))
        if not documents:
            raise DataError(
                f"{mets}: none of its pages has a PAGE, ALTO, hOCR or ABBYY file here. Download "
                "the files that it lists into its folder, or name a folder of pages."
            )
        yield from self._best(documents, rivals={})

    def _listed_in_mets(self, mets: Path) -> dict[str, _Document | None]:
        """Its text files by their real paths. None is for one that is not to be used."""
        self.inputs[mets] = None
        listed: dict[str, _Document | None] = {}
        for entry in READERS["METS"].read(mets):
            if isinstance(entry, Notice):
                self.notices.add(entry)
            elif isinstance(entry, PageFiles):
                images = tuple(self._files(entry.images, mets))
                listed |= {_real(path): None for path in self._files(entry.passed_over, mets)}
                texts = self._files(entry.texts, mets)
                if entry.texts and not texts:
                    absent = "A METS file lists these, and they are not here"
                    self.notices.add(Notice(f"{mets}: {entry.texts[0]}", absent))
                for preference, path in enumerate(texts):
                    if (kind := kind_in_folder(Candidate(path))) not in (None, "METS", "zip"):
                        listed[_real(path)] = _Document(path, str(kind), images, preference)
        return listed

    def _files(self, names: Iterable[str], named_in: Path) -> list[Path]:
        paths = (self._locator.named(name, named_in) for name in names)
        return [path for path in paths if path and path.is_file()]

    def _best(
        self, documents: list[_Document], rivals: Mapping[str, _Rank]
    ) -> Iterator[Discovered]:
        """Exports often hold one page in several formats, and its lines must count once.

        `rivals` gives, by an image's real path, the rank of a text that it has apart from these.
        """
        best = dict(rivals)
        candidates = [(found, document) for document in documents for found in self._try(document)]
        for found, document in candidates:
            if isinstance(found, Transcribed):
                rank, image = _rank(found, document), _real(found.image)
                best[image] = min(rank, best.get(image, rank))
        for found, document in candidates:
            if isinstance(found, Transcribed) and _rank(found, document) > best[_real(found.image)]:
                self.notices.add(Notice(str(found.file), _OUTRANKED, logging.INFO))
            else:
                yield found

    def _try(self, document: _Document) -> list[Discovered]:
        """A broken table or engine's output may be a stray file, and does not stop its folder."""
        try:
            return list(self._read(document))
        except OcrtrainError as error:
            if PRECEDENCE[document.kind] < PRECEDENCE["pair"]:
                raise
            return [Rejection.because(error, document.path, "unreadable file")]

    def _stem_in_folder(self, siblings: Siblings, covered: set[str]) -> Iterator[Discovered]:
        """`covered` has the real paths of the images that a page or table has given lines for."""
        images, others = siblings
        if covered:
            images = [image for image in images if _real(image) not in covered]
        if records := others.get(".records"):
            yield from self._read(_Document(records, "records"))
        if siblings.images and not images:
            for suffix in _OWN_TEXT_SUFFIXES.intersection(others):
                self.notices.add(Notice(str(others[suffix]), _OUTRANKED, logging.INFO))
        # tesstrain leaves a .box and an .lstmf beside each pair. They are the same line.
        elif ".lstmf" in others and not (images and TEXT_SUFFIX in others) and not _aside(others):
            yield from self._read(_Document(others[".lstmf"], "lstmf"))
        else:
            yield from self._stem(Siblings(images, others))

    def _stem(self, siblings: Siblings) -> Iterator[Discovered]:
        images, others = siblings
        text, boxes = others.get(TEXT_SUFFIX), others.get(".box")
        for second in images[1:]:
            yield Rejection(str(second), "second image of a line", f"{images[0].name} is used")
        if aside := _aside(others):
            yield Rejection(str(aside), "set aside", "to use the line, restore it in the review")
        elif images and text:
            yield from self._pair(images[0], others)
        elif images and boxes:
            yield from self._read(_Document(boxes, "box", images=(images[0],)))
        elif draft := others.get(DRAFT_SUFFIX):
            fix = f"correct it, then rename it to end in {TEXT_SUFFIX}"
            if images:
                self.untranscribed[str(draft)] = images[0]
            yield Rejection(str(draft), "uncorrected draft", fix)
        elif images:
            expected = split_name(images[0].name)[0] + TEXT_SUFFIX
            self.untranscribed[str(images[0])] = images[0]
            yield Rejection(str(images[0]), "image without text", f"expected {expected}")
        elif text or boxes:
            yield Rejection(str(text or boxes), "text without image")

    def _pair(self, image: Path, others: Mapping[str, Path]) -> list[Discovered]:
        """A page's text says nothing of where its lines are. A file beside it may."""
        pair = list(self._read(_Document(others[TEXT_SUFFIX], "pair", images=(image,))))
        for suffix, kind in ((".box", "box"), (".lstmf", "lstmf")):
            if suffix in others and _line_count(pair) > 1:
                lines = self._try(_Document(others[suffix], kind, images=(image,)))
                if _line_count(lines) > 1:
                    return lines
        return pair

    def _read(self, document: _Document) -> Iterator[Discovered]:
        self.inputs[document.path] = None
        for entry in READERS[document.kind].read(document.path):
            if isinstance(entry, Label | Layout | BoxPage):
                yield self._with_image(entry, document)
            elif isinstance(entry, Listed):
                yield from self._listed(entry, document)
            elif isinstance(entry, Unpacked):
                self.archives.append(entry)
                yield from self._folder(entry.folder)
            elif isinstance(entry, Notice):
                self.notices.add(entry)
            elif not isinstance(entry, PageFiles):
                yield entry

    def _listed(self, entry: Listed, document: _Document) -> Iterator[Discovered]:
        file, lists = document.path, document.lists
        if (real := file.resolve()) in lists or len(lists) > _MAX_LIST_DEPTH:
            raise DataError(
                f"{file}: the list includes itself, or lists nest too deeply. Remove that row."
            )
        if path := self._locator.listed(entry.name, file, entry.row):
            yield from self._named(path, (*lists, real))
        elif not entry.name.startswith("#"):
            raise DataError(
                f"{file}, row {entry.row}: {entry.name[:200]!r} does not exist, neither beside "
                "the list nor in the current folder. Correct or remove the row."
            )

    def _with_image(
        self, entry: Label | Layout | BoxPage, document: _Document
    ) -> Transcribed | Rejection:
        file, frame = document.path, 0
        image: Path | None
        if isinstance(entry, Layout):
            place = f"{file}, page {entry.number + 1}" if entry.pages_in_file > 1 else str(file)
            name, found = entry.image_name, self._locator.page_image(entry, file, document.images)
            image, frame = found or (None, 0)
        elif isinstance(entry, Label) and entry.image_name:
            place, name = f"{file}, row {entry.row}", entry.image_name
            image = self._locator.line_image(name, file, entry.row)
            # A list with a column of remarks looks just like a table.
            if image and document.was_named and image.with_suffix(TEXT_SUFFIX).exists():
                self.notices.add(Notice(f"{image}: {entry.text[:60]}", _TWO_TEXTS))
        else:
            place, name, image = str(file), "", document.images[0]
            frame = entry.frame if isinstance(entry, BoxPage) else 0
        if image:
            self.inputs[image] = None
            return Transcribed(file, image, entry, frame)
        problem = (
            f"its image {name[:200]!r} was not found. Put it beside this file."
            if name
            else "it names no image, and none has its name. Put the image beside it, so named."
        )
        if document.was_named:
            raise DataError(f"{place}: {problem}")
        return Rejection(place, "image not found", problem)


def _real(path: Path) -> str:
    return os.path.realpath(path)


def _aside(others: Mapping[str, Path]) -> Path | None:
    return others.get(ASIDE_SUFFIX)


def _rank(found: Transcribed, document: _Document) -> _Rank:
    content = found.content
    is_empty = isinstance(content, Layout) and not any(line.text for line in content.lines)
    return _Rank(is_empty, document.preference, PRECEDENCE[document.kind])


def _line_count(found: Iterable[Discovered]) -> int:
    count = 0
    for item in found:
        content = item.content if isinstance(item, Transcribed) else item
        if isinstance(content, Label):
            count += sum(bool(row.strip()) for row in content.text.splitlines())
        elif isinstance(content, BoxPage):
            # tesstrain gives every row of a text the box of the whole image.
            count += len({box[1:] for box in content.lines.values()})
        elif isinstance(content, LineRef):
            count += 1
    return count


def _require_sound_xml(file: Candidate) -> None:
    """A PAGE file that is cut before its first element must not pass for a file of no interest."""
    if file.file_kind == FileKind.XML and not file.xml_root:
        parse_xml(read_bytes(file.path), file.path)
