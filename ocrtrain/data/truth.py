"""The true text of whole pages, to score a reading of them against."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ocrtrain.data.discovery import Discovery, Source, Transcribed
from ocrtrain.data.line import Rejection
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.data.unpacked import Unpacked
from ocrtrain.errors import DataError
from ocrtrain.formats.layout import Layout
from ocrtrain.text.normalise import normalise
from ocrtrain.text.order import to_logical


class TruePage(NamedTuple):
    # Where the text comes from.
    file: Path
    image: Path
    # In a multi-page TIFF, from 0.
    frame: int
    # Normalised, none empty, in reading order.
    lines: list[str]
    # How many more lines the page has, whose text is missing or uncorrected.
    untranscribed: int
    # As its file gives it. A `Label` is the text of all the pages that `image` has.
    content: Label | Layout | BoxPage


@dataclass(frozen=True)
class TruePages:
    name: str
    pages: list[TruePage]
    rejected: list[Rejection]
    inputs: list[Path]
    # The images of a zip file last as long as these do.
    _archives: list[Unpacked] = field(repr=False)


def true_pages(source: Source, *, accept_engine_output: bool = False) -> TruePages:
    """Of layout files, box files, and images with a NAME.gt.txt. No image is decoded."""
    discovery = Discovery(source, accept_engine_output=accept_engine_output)
    pages, rejected = [], []
    with discovery.reporting():
        for found in discovery:
            if isinstance(found, Rejection):
                rejected.append(Rejection(*map(discovery.shown, found)))
            elif isinstance(found, Transcribed):
                page = _true_page(found)
                pages.append(page._replace(file=Path(discovery.shown(str(page.file)))))
            else:
                raise DataError(
                    f"{discovery.name}: it has .records or .lstmf files, which hold lines and no "
                    "pages. Give PAGE or ALTO files, or a NAME.gt.txt for each page image."
                )
    return TruePages(discovery.name, pages, rejected, list(discovery.inputs), discovery.archives)


def _true_page(found: Transcribed) -> TruePage:
    content = found.content
    if isinstance(content, Label):
        texts = [row for row in content.text.splitlines() if normalise(row)]
    elif isinstance(content, BoxPage):
        texts = [to_logical(box.text) for box in content.lines.values()]
    else:
        ordered = [content.lines[i] for i in content.reading_order] or content.lines
        given = ("" if line.is_draft else line.text for line in ordered)
        texts = [row for text in given for row in text.strip().splitlines() or [""]]
    lines = [line for line in map(normalise, texts) if line]
    return TruePage(found.file, found.image, found.frame, lines, len(texts) - len(lines), content)
