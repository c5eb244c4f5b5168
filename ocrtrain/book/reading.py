"""Reads a book's lines with a model and with the language model of the book itself."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from ocrtrain.book.folder import DOUBTFUL, NewDraft
from ocrtrain.book.lines import BookLine
from ocrtrain.language.book_language import BookLanguage, CountedLine, OtherText
from ocrtrain.recognition.book_reader import AllOutputs, BookReader, counted
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.legibility import doubt_in
from ocrtrain.runtime.memory import return_freed_memory
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.text.normalise import normalise

_DECODED_LATER = 200


class ReadLine(NamedTuple):
    line: BookLine
    outputs: AllOutputs
    # What the network alone makes of it, and the same with the language model.
    alone: Reading
    draft: Reading

    def as_draft(self) -> NewDraft:
        characters = self.draft.characters
        sure = [c.confidence for c in characters for _ in normalise(c.text) or " "]
        doubts = [at for at, confidence in enumerate(sure) if confidence < DOUBTFUL]
        return NewDraft(self.draft.text, round(self.draft.confidence, 3), doubts)


class ReadBook(NamedTuple):
    # In reading order, which is also how `language` numbers them.
    lines: list[ReadLine]
    reader: BookReader
    language: BookLanguage
    # The doubt that has set the language model's weight.
    weighing_doubt: float

    def drafts(self) -> dict[str, NewDraft]:
        return {read.line.name: read.as_draft() for read in self.lines if read.line.in_folder}


def read_lines(
    lines: Sequence[BookLine],
    reader: BookReader,
    other: OtherText,
    progress: StageReporter,
    stage: str,
    weighing_doubt: float | None = None,
) -> ReadBook:
    """By default, the language model's weight follows from the doubt of these readings."""
    return_freed_memory()
    found = reader.outputs([line.view for line in lines])
    kept, to_decode = itertools.tee(progress.counting(found, stage, len(lines), "lines"))
    # Decoding holds the GIL for the most part, so it is done while other lines are in the network.
    alone = list(reader.workers.ahead(reader.read_alone, to_decode, depth=_DECODED_LATER))
    texts = [
        CountedLine.certain(line.truth) if line.truth else counted(reading)
        for line, reading in zip(lines, alone, strict=True)
    ]
    language = BookLanguage(texts, other)
    doubt = doubt_in(alone) if weighing_doubt is None else weighing_doubt
    decode, outputs = reader.with_language(language, doubt), list(kept)
    drafts = reader.workers.map(lambda line: decode(line, outputs[line]), range(len(lines)))
    return ReadBook(list(map(ReadLine, lines, outputs, alone, drafts)), reader, language, doubt)
