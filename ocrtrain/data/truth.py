"""The true text of whole pages, to score a reading of them against."""

from dataclasses import dataclass, field
from pathlib import Path

from ocrtrain.data.discovery import Discovery, Source, Transcribed
from ocrtrain.data.line import Rejection
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.data.unpacked import Unpacked
from ocrtrain.errors import DataError
from ocrtrain.text.normalise import normalise
from ocrtrain.text.order import to_logical


@dataclass(frozen=True)
class GroundTruth:
    name: str
    # A `Label` among them is the text of all the pages that its image has.
    pages: list[Transcribed]
    rejected: list[Rejection]
    inputs: list[Path]
    # The images of a zip file last as long as these do.
    _archives: list[Unpacked] = field(repr=False)


def true_pages(source: Source, *, accept_engine_output: bool = False) -> GroundTruth:
    """Of layout files, box files, and images with a NAME.gt.txt. No image is decoded."""
    discovery = Discovery(source, accept_engine_output=accept_engine_output)
    pages, rejected = [], []
    with discovery.reporting():
        for found in discovery:
            if isinstance(found, Rejection):
                rejected.append(Rejection(*map(discovery.shown, found)))
            elif isinstance(found, Transcribed):
                pages.append(found._replace(file=Path(discovery.shown(str(found.file)))))
            else:
                raise DataError(
                    f"{discovery.name}: it has .records or .lstmf files, which hold lines and no "
                    "pages. Give PAGE or ALTO files, or a NAME.gt.txt for each page image."
                )
    return GroundTruth(discovery.name, pages, rejected, list(discovery.inputs), discovery.archives)


def true_lines(found: Transcribed) -> list[str]:
    """Normalised, in reading order, and without those that are empty or uncorrected."""
    return [row for row in _rows(found) if row]


def count_untranscribed(found: Transcribed) -> int:
    """How many of the page's lines have no text, or only an engine's."""
    return _rows(found).count("")


def _rows(found: Transcribed) -> list[str]:
    content = found.content
    if isinstance(content, Label):
        texts = [row for row in content.text.splitlines() if normalise(row)]
    elif isinstance(content, BoxPage):
        texts = [to_logical(box.text) for box in content.lines.values()]
    else:
        given = ("" if line.is_draft else line.text for line in content.page.lines)
        texts = [row for text in given for row in text.strip().splitlines() or [""]]
    return list(map(normalise, texts))
