"""Labels a book's lines from its e-text, and keeps the text with the line folder."""

import logging
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.book.folder import AlignedLabel, LineFolder, Status
from ocrtrain.book.reading import ReadBook, read_lines
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.formats.models import load_model
from ocrtrain.labelling.alignment import Alignment, Doubt, Reference, align
from ocrtrain.labelling.alignment.folding import fold
from ocrtrain.labelling.weighing import weigh
from ocrtrain.language.book_language import OtherText
from ocrtrain.recognition.book_reader import BookReader
from ocrtrain.recognition.decoding import Reading
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pages import PageRef
from ocrtrain.tesseract.installed import BUILT_IN_FILE

_SAMPLE_LINES, _CLEARLY_FEWER = 40, 0.8

log = logging.getLogger(__name__)


def text_layer_of(pages: Sequence[PageRef]) -> Reference:
    texts = {}
    for page in pages:
        try:
            texts[page.name] = page.text_layer()
        except OcrtrainError as error:
            log.warning("%s", error)
    if not any(text.strip() for text in texts.values()):
        raise DataError(
            f"{pages[0].path}: these pages have no text layer. Leave --text_layer out, or give "
            "the text with --text."
        )
    return Reference.of_pages(texts)


class SecondOpinion(NamedTuple):
    """Lets the built-in model judge the labels, if it reads the book better than the start model.

    A model that misreads with confidence, as official ones do in old type, cannot tell its own
    habits from an edition's.
    """

    workers: Workers
    progress: StageReporter

    def better_witness(self, book: ReadBook, alignment: Alignment) -> ReadBook:
        labels = {name: line.label for name, line in alignment.lines.items() if line.label}
        labelled = [read for read in book.lines if read.line.name in labels]
        sample = labelled[:: 1 + len(labelled) // _SAMPLE_LINES]
        reader = BookReader([load_model(BUILT_IN_FILE)], self.workers)
        others = map(reader.read_alone, reader.outputs([read.line.view for read in sample]))

        def errors(readings: Iterable[Reading]) -> int:
            pairs = zip(sample, readings, strict=True)
            return sum(
                Levenshtein.distance(fold(labels[read.line.name]), fold(r.text))
                for read, r in pairs
            )

        if errors(others) >= _CLEARLY_FEWER * errors(read.alone for read in sample):
            return book
        lines = [read.line for read in labelled]
        return read_lines(lines, reader, OtherText(), self.progress, "Checking the labels")


def align_book(
    book: ReadBook,
    reference: Reference,
    only_pages: Container[str] | None,
    second: SecondOpinion | None = None,
) -> Alignment:
    """Of the lines that no person has typed. Lines on other pages may be from another text."""
    lines = {
        read.line.name: read
        for read in book.lines
        if read.line.in_folder
        and (only_pages is None or read.line.page in only_pages or not read.line.page)
    }
    typed = {name: read.line.truth or "" for name, read in lines.items() if read.line.is_typed}
    pages = defaultdict(list)
    for name, read in lines.items():
        pages[read.line.page].append((name, typed.get(name) or read.draft.text))
    alignment = align(list(pages.values()), reference, typed=typed)
    found = {name: line for name, line in alignment.lines.items() if name not in typed}
    alignment = replace(alignment, lines=found, typed_lines=len(typed))
    alignment = weigh(alignment, second.better_witness(book, alignment) if second else book)
    rejected = {
        name: line._replace(label=None, doubt=Doubt.REJECTED)
        for name, line in alignment.lines.items()
        if line.label and line.label == lines[name].line.rejected
    }
    return replace(alignment, lines={**alignment.lines, **rejected})


def with_stored_labels_kept(alignment: Alignment, folder: LineFolder) -> Alignment:
    """For a model that has learnt the stored labels, and so is no witness for or against them."""
    stored = {line.name: line.truth for line in folder.lines() if line.status == Status.ALIGNED}
    kept = {
        name: line._replace(doubt=None, contested_words=frozenset())
        for name, line in alignment.lines.items()
        if line.label and line.label == stored.get(name)
    }
    return replace(alignment, lines={**alignment.lines, **kept})


def store_labels(folder: LineFolder, alignment: Alignment) -> None:
    """Writes the sure labels, and takes back earlier ones that are no longer sure."""
    folder.write_aligned(
        {
            name: AlignedLabel(line.label, line.evidence) if line.sure and line.label else None
            for name, line in alignment.lines.items()
        }
    )
