"""Finds the files of a source, has each parsed by its reader, and finds the images they mean."""

import contextlib
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ocrtrain.data import engine_output
from ocrtrain.data.documents import (
    Discovered,
    Document,
    TextRank,
    Transcribed,
    line_count,
    rank_of,
    with_image,
    with_page_image,
    with_table_image,
)
from ocrtrain.data.line import Line, LineRef, Rejection
from ocrtrain.data.locator import Locator
from ocrtrain.data.notices import Notice, Notices
from ocrtrain.data.pairs import (
    ASIDE_SUFFIX,
    DRAFT_SUFFIX,
    PLAIN_TEXT_SUFFIX,
    TEXT_SUFFIX,
    Siblings,
    split_name,
)
from ocrtrain.data.readers import PRECEDENCE, READERS, kind_in_folder, kind_of_named
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.readers.interface import (
    XML_SUFFIXES,
    BoxPage,
    Candidate,
    Label,
    Listed,
    PageFiles,
)
from ocrtrain.data.unpacked import Unpacked, shown
from ocrtrain.data.workspaces import listed_in_mets
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.formats.identify import FileKind
from ocrtrain.formats.xml_tree import parse_xml
from ocrtrain.runtime.files import PathLike, read_bytes

__all__ = ["Discovered", "Discovery", "Source", "Transcribed"]

Source = PathLike | Iterable[PathLike | Line]

_MAX_LIST_DEPTH = 16
# A file with one of these endings belongs to the image of the same stem. Files of other kinds name
# their images.
_OWN_TEXT_SUFFIXES = frozenset({TEXT_SUFFIX, ".lstmf", ".box", ASIDE_SUFFIX})
_STEM_SUFFIXES = _OWN_TEXT_SUFFIXES | {".records", DRAFT_SUFFIX}

_NO_LINES = "These files hold no lines"
_OUTRANKED = "Passed over, as another file gives the text of the same image"
_PLAIN_TEXTS = f"These images have no {TEXT_SUFFIX}, so the .txt file of their name is their text"
_REMARK = "These rows name no file, and are taken for titles or comments"
_ZIP_UNREAD = "A zip file beside other lines is read only if you name it"


class Discovery:
    """One walk through a source. Iterate over it inside `reporting`."""

    def __init__(self, source: Source, *, accept_engine_output: bool = False) -> None:
        self._accepts_engine_output = accept_engine_output
        self._items = [source] if isinstance(source, str | os.PathLike) else list(source)
        paths = (str(item) for item in self._items if not isinstance(item, Line))
        self.name = ", ".join(paths) or "the given lines"
        self.notices = Notices()
        self._locator = Locator(self.notices)
        # An unpacked zip file is deleted once nothing refers to its entry here.
        self.archives = self._locator.archives
        # The folders that were named, and every file that gave lines, in the order of reading.
        self.inputs: dict[Path, None] = {}
        # Images that were rejected because they have no true text yet, by the source that the
        # rejection names. Their texts are empty here.
        self.untranscribed: dict[str, Transcribed] = {}

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Logs the notices at the end.

        In them and in errors, a zip file's name replaces its temporary folder.
        """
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
                yield from map(self._screened, self._named(Path(item), lists=()))

    def _screened(self, found: Discovered) -> Discovered:
        """Rejects what an OCR engine wrote, unless the user has accepted that as truth."""
        if not isinstance(found, Transcribed):
            return found
        self.inputs[found.image] = None
        if self._accepts_engine_output:
            return found._replace(content=engine_output.accepted(found.content))
        if not (rejection := engine_output.rejection_of(found.content, found.file)):
            return found
        without_text = engine_output.without_text(found.content)
        self.untranscribed[rejection.source] = found._replace(content=without_text)
        return rejection

    def _named(self, path: Path, lists: tuple[Path, ...]) -> Iterator[Discovered]:
        self.inputs[path] = None
        file = Candidate(path)
        if path.is_dir():
            yield from self._folder(path)
        elif file.file_kind == FileKind.IMAGE:
            yield from self._stem(Siblings([path], self._locator.folders.siblings(path).others))
        elif file.is_pdf:
            others = self._locator.folders.siblings(path).others
            if TEXT_SUFFIX not in others:
                raise DataError(
                    f"{path}: a PDF has pages, but no true text. To score a model on it, put its "
                    f"text beside it as {path.stem}{TEXT_SUFFIX}. To train on it, use "
                    "`ocrtrain adapt` or `ocrtrain draft`."
                )
            yield from self._stem(Siblings([path], others))
        elif file.suffix in (TEXT_SUFFIX, ".box") or self._is_plain_text_of_image(file):
            images, others = self._locator.folders.siblings(path)
            rest = {s: others[s] for s in others.keys() - (_OWN_TEXT_SUFFIXES - {ASIDE_SUFFIX})}
            yield from self._stem(Siblings(images[:1], rest | {file.suffix: path}))
        elif (kind := kind_of_named(file)) == "METS":
            yield from self._workspace(path)
        elif kind:
            yield from self._read(Document(path, kind, was_named=True, lists=lists))
        else:
            _require_sound_xml(file)
            found = f"<{file.xml_root}>" if file.xml_root else f"a file of kind '{file.file_kind}'"
            raise DataError(
                f"{path}: expected lines, found {found}. Give a folder of images with .gt.txt "
                f"files, or a file of one of these kinds: {', '.join(READERS)}."
            )

    def _is_plain_text_of_image(self, file: Candidate) -> bool:
        """Whether a .txt file that the user named is an image's text, and not a list or a table."""
        if file.suffix != PLAIN_TEXT_SUFFIX or not self._locator.folders.siblings(file.path).images:
            return False
        if kind_in_folder(file):
            return False
        rows = file.start.decode(errors="replace").lstrip("\ufeff").strip().splitlines()
        return not any(self._locator.files([row], file.path) for row in rows[:1])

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

    def _documents_among(self, stems: list[Siblings]) -> Iterator[Document]:
        for siblings in stems:
            for suffix, path in siblings.others.items():
                if suffix in _STEM_SUFFIXES:
                    continue
                if kind := kind_in_folder(file := Candidate(path)):
                    yield Document(path, kind)
                    continue
                if suffix in XML_SUFFIXES:
                    _require_sound_xml(file)
                if _belongs_to_pair(suffix, siblings):
                    continue
                self.notices.add(Notice(str(path), _NO_LINES, logging.INFO))

    def _folder_lines(
        self, stems: list[Siblings], documents: list[Document]
    ) -> Iterator[Discovered]:
        """First the lines of page files and tables, then those of pairs, in order of name."""
        listed: dict[str, Document | None] = {}
        for path in (document.path for document in documents if document.kind == "METS"):
            listed |= self._listed_in_mets(path)
        documents = [
            known._replace(path=document.path)
            for document in documents
            if document.kind != "METS" and (known := listed.get(_real(document.path), document))
        ]
        own_text = TextRank(precedence=PRECEDENCE["pair"])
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

    def _listed_in_mets(self, mets: Path) -> dict[str, Document | None]:
        self.inputs[mets] = None
        return listed_in_mets(mets, self._locator, self.notices)

    def _best(
        self, documents: list[Document], rivals: Mapping[str, TextRank]
    ) -> Iterator[Discovered]:
        """Reads `documents`, and keeps only the best text of each image.

        Exports often hold one page in several formats, and its lines must count once. `rivals` has
        the ranks of texts from other files, by the real path of their image.
        """
        best = dict(rivals)
        candidates = [(found, document) for document in documents for found in self._try(document)]
        for found, document in candidates:
            if isinstance(found, Transcribed):
                rank, image = rank_of(found, document), _real(found.image)
                best[image] = min(rank, best.get(image, rank))
        for found, document in candidates:
            if (
                isinstance(found, Transcribed)
                and rank_of(found, document) > best[_real(found.image)]
            ):
                self.notices.add(Notice(str(found.file), _OUTRANKED, logging.INFO))
            else:
                yield found

    def _try(self, document: Document) -> list[Discovered]:
        """Reads a file. If it is a broken table or engine's output, only that file is rejected."""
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
            yield from self._read(Document(records, "records"))
        if siblings.images and not images:
            for suffix in sorted(others.keys() & {*_OWN_TEXT_SUFFIXES, PLAIN_TEXT_SUFFIX}):
                self.notices.add(Notice(str(others[suffix]), _OUTRANKED, logging.INFO))
        # tesstrain leaves a .box and an .lstmf beside each pair. They are the same line.
        elif (
            ".lstmf" in others
            and not (images and TEXT_SUFFIX in others)
            and ASIDE_SUFFIX not in others
        ):
            yield from self._read(Document(others[".lstmf"], "lstmf"))
        else:
            yield from self._stem(Siblings(images, others))

    def _stem(self, siblings: Siblings) -> Iterator[Discovered]:
        images, others = siblings
        text, boxes = others.get(TEXT_SUFFIX), others.get(".box")
        if text and not images and ".pdf" in others:
            images = [others[".pdf"]]
        for second in images[1:]:
            yield Rejection(str(second), "second image of a line", f"{images[0].name} is used")
        if aside := others.get(ASIDE_SUFFIX):
            yield Rejection(str(aside), "set aside", "to use the line, restore it in the review")
        elif images and text:
            yield from self._pair(images[0], others)
        elif images and boxes:
            yield from self._read(Document(boxes, "box", images=(images[0],)))
        elif images and (plain := others.get(PLAIN_TEXT_SUFFIX)):
            self.notices.add(Notice(str(images[0]), _PLAIN_TEXTS, logging.INFO))
            keeps_readings = self._locator.folders.keeps_readings(plain.parent)
            sign = engine_output.sign_around_plain_text(others, keeps_readings)
            yield from self._read(Document(plain, "pair", images=(images[0],), engine_sign=sign))
        elif draft := others.get(DRAFT_SUFFIX):
            fix = f"correct it, then rename it to end in {TEXT_SUFFIX}"
            if images:
                self.untranscribed[str(draft)] = _without_text(images[0])
            yield Rejection(str(draft), "uncorrected draft", fix)
        elif images:
            expected = split_name(images[0].name)[0] + TEXT_SUFFIX
            self.untranscribed[str(images[0])] = _without_text(images[0])
            yield Rejection(str(images[0]), "image without text", f"expected {expected}")
        elif text or boxes:
            yield Rejection(str(text or boxes), "text without image")

    def _pair(self, image: Path, others: Mapping[str, Path]) -> list[Discovered]:
        """The image and its .gt.txt. If that has several rows, the lines of its .box or .lstmf."""
        pair = list(self._read(Document(others[TEXT_SUFFIX], "pair", images=(image,))))
        for suffix, kind in ((".box", "box"), (".lstmf", "lstmf")):
            if suffix in others and line_count(pair) > 1:
                lines = self._try(Document(others[suffix], kind, images=(image,)))
                if line_count(lines) > 1:
                    return lines
        return pair

    def _read(self, document: Document) -> Iterator[Discovered]:
        file = document.path
        self.inputs[file] = None
        entries = list(READERS[document.kind].read(file))
        if listed := [entry for entry in entries if isinstance(entry, Listed)]:
            yield from self._listed(listed, document)
        names = [e.image_name for e in entries if isinstance(e, Label) and e.image_name]
        table_images = self._locator.table_images(names, file) if names else {}
        for entry in entries:
            if isinstance(entry, PageDescription):
                yield with_page_image(entry, document, self._locator)
            elif isinstance(entry, Label) and entry.image_name:
                yield with_table_image(entry, table_images.get(entry.image_name), document)
            elif isinstance(entry, Label | BoxPage):
                frame = entry.frame if isinstance(entry, BoxPage) else 0
                yield with_image(entry, document, document.images[0], frame)
            elif isinstance(entry, Unpacked):
                self.archives.append(entry)
                yield from self._folder(entry.folder)
            elif isinstance(entry, Notice):
                self.notices.add(entry)
            elif not isinstance(entry, Listed | PageFiles):
                yield entry

    def _listed(self, entries: list[Listed], document: Document) -> Iterator[Discovered]:
        file, lists = document.path, document.lists
        if (real := file.resolve()) in lists or len(lists) > _MAX_LIST_DEPTH:
            raise DataError(
                f"{file}: the list includes itself, or lists nest too deeply. Remove that row."
            )
        root = self._locator.root_of([e.name for e in entries if not e.may_be_remark], file)
        for name, row, may_be_remark in entries:
            if path := self._locator.listed(name, file, root):
                yield from self._named(path, (*lists, real))
            elif not may_be_remark:
                raise DataError(
                    f"{file}, row {row}: {name[:200]!r} does not exist. The list's paths are taken "
                    f"to start in {root.folder.absolute()}. Correct or remove the row."
                )
            elif not name.startswith("#"):
                self.notices.add(Notice(f"{file}, row {row}: {name[:60]}", _REMARK, logging.INFO))


def _real(path: Path) -> str:
    return os.path.realpath(path)


def _without_text(image: Path) -> Transcribed:
    return Transcribed(image, image, Label(""))


def _belongs_to_pair(suffix: str, siblings: Siblings) -> bool:
    """Whether a file is one half of a pair, although its ending does not say so."""
    if suffix == PLAIN_TEXT_SUFFIX:
        return bool(siblings.images) and _OWN_TEXT_SUFFIXES.isdisjoint(siblings.others)
    return suffix == ".pdf" and TEXT_SUFFIX in siblings.others and not siblings.images


def _require_sound_xml(file: Candidate) -> None:
    """A PAGE file that is cut before its first element must not pass for a file of no interest."""
    if file.file_kind == FileKind.XML and not file.xml_root:
        parse_xml(read_bytes(file.path), file.path)
