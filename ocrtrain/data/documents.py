"""A file that is to be read, and the texts in it, each joined with its image."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ocrtrain.data import engine_output
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.locator import Locator
from ocrtrain.data.pairs import TEXT_SUFFIX
from ocrtrain.data.readers import PRECEDENCE, READERS
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.errors import DataError
from ocrtrain.formats.records import Records
from ocrtrain.text.normalise import normalise


class Transcribed(NamedTuple):
    """An image, and what a file says is written in it."""

    file: Path
    image: Path
    content: Label | PageDescription | BoxPage
    # The page's place in a multi-page TIFF, from 0.
    frame: int = 0


Discovered = Transcribed | LineRef | Records | Rejection


class Document(NamedTuple):
    """A file to be read, and what is known of it beforehand."""

    path: Path
    kind: str
    # The image of its stem, or those that a METS file gives for its page.
    images: tuple[Path, ...] = ()
    # Its place among the texts that a METS file gives for its page. 0 is the best.
    preference: int = 0
    # If the user named this file, a missing image is an error. If it was only met in a folder, its
    # page is rejected and the others go on.
    was_named: bool = False
    # The lists that led here.
    lists: tuple[Path, ...] = ()
    # What shows, from outside the file, that it holds an engine's readings.
    engine_sign: str = ""


class TextRank(NamedTuple):
    """Of the files that give one image's text, those with the lowest rank are used."""

    is_empty: bool = False
    is_engine_output: bool = False
    has_only_regions: bool = False
    preference: int = 0
    precedence: int = 0


def rank_of(found: Transcribed, document: Document) -> TextRank:
    content, is_empty, has_only_regions = found.content, False, False
    if isinstance(content, PageDescription):
        with_text = [line for line in content.page.lines if line.text]
        is_empty, has_only_regions = not with_text, all(line.is_region for line in with_text)
    is_engine_output = bool(engine_output.rejection_of(content, found.file))
    precedence = PRECEDENCE[document.kind]
    return TextRank(is_empty, is_engine_output, has_only_regions, document.preference, precedence)


def line_count(found: Iterable[Discovered]) -> int:
    """How many lines these texts, box files and .lstmf files have between them."""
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


def with_page_image(
    described: PageDescription, document: Document, locator: Locator
) -> Transcribed | Rejection:
    place = described.place_in(document.path)
    try:
        found = locator.page_image(described, document.path, document.images)
    except DataError as error:
        return _image_not_found(document, place, str(error))
    if found:
        return with_image(described, document, *found)
    if described.pages_in_file > 1 and (
        described.shares_image_name or not described.page.image_name
    ):
        problem = (
            f"the images of its {described.pages_in_file} pages were not found. Put them beside it "
            f"as one TIFF of its name, or as {document.path.stem}_1.png and so on."
        )
        return _image_not_found(document, place, problem)
    return _image_not_found(document, place, _not_found(described.page.image_name))


def with_table_image(
    label: Label, image: Path | None, document: Document
) -> Transcribed | Rejection:
    place = f"{document.path}, row {label.row}"
    if not image:
        return _image_not_found(document, place, _not_found(label.image_name))
    # A list of images with a column of remarks looks just like a table of texts. So a row is not
    # trusted if the image's own .gt.txt says otherwise.
    if document.was_named and (own := image.with_suffix(TEXT_SUFFIX)).exists():
        texts = (e.text for e in READERS["pair"].read(own) if isinstance(e, Label))
        if any(normalise(text) != normalise(label.text) for text in texts):
            fix = f"{own} says otherwise; correct one of them, or remove that file"
            return Rejection(place, "two different texts", fix)
    return with_image(label, document, image)


def with_image(
    content: Label | PageDescription | BoxPage, document: Document, image: Path, frame: int = 0
) -> Transcribed:
    if document.engine_sign:
        content = engine_output.marked(content, document.engine_sign)
    return Transcribed(document.path, image, content, frame)


def _image_not_found(document: Document, place: str, problem: str) -> Rejection:
    if document.was_named:
        raise DataError(f"{place}: {problem}")
    return Rejection(place, "image not found", problem)


def _not_found(name: str) -> str:
    if not name:
        return "it names no image, and none has its name. Put the image beside it, so named."
    return f"its image {name[:200]!r} was not found. Put it beside this file."
