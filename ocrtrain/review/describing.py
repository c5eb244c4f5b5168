"""Turns a line of the folder into the JSON that the page shows."""

import regex
from rapidfuzz.distance import Levenshtein

from ocrtrain.book.folder import DOUBTFUL, FolderLine, Status
from ocrtrain.book.index import Index
from ocrtrain.review.messages import Hint, LineData, Pieces, PlaceData
from ocrtrain.review.order import is_to_do
from ocrtrain.review.reader import ModelReader, ReadCharacters
from ocrtrain.scoring.rates import differences

_GRAPHEME = regex.compile(r"\X")


def describe(line: FolderLine, reader: ModelReader | None, hints: list[Hint]) -> LineData:
    reading = reader.readings.get(line.name) if reader else None
    text = line.text or ("".join(c for c, _ in reading or ()) if is_to_do(line) else "")
    return {
        "name": line.name,
        "status": line.status,
        "was": line.was,
        "checked": line.checked,
        "saved": line.text,
        "text": text or line.draft,
        "page": line.page,
        "doubts": _doubts(text, reading, line) if is_to_do(line) else [],
        "hints": hints,
        "other": _other_reading(line, reader),
    }


def describe_place(line: FolderLine, index: Index) -> PlaceData | None:
    if not (line.place and (page := index.page(line.page))):
        return None
    (left, top, right, bottom), (width, height) = line.place.crop, page.page.size
    box = (left / width, top / height, (right - left) / width, (bottom - top) / height)
    return {"source": page.source, "box": box}


def compared(text: str, other: str) -> Pieces:
    """The pieces are whole graphemes, so a combining mark stays with its letter."""
    return list(differences(_GRAPHEME.findall(text), _GRAPHEME.findall(other)))


def _doubts(text: str, reading: ReadCharacters | None, line: FolderLine) -> list[int]:
    """The positions, in code points, that the model reads differently or is unsure of."""
    if line.doubts is not None and text == line.draft:  # They come from the book's language model.
        return [at for at, character in enumerate(text) if at in line.doubts and character != " "]
    if reading is None:
        return []
    sure = {
        block.a + offset
        for block in Levenshtein.opcodes(text, [c for c, _ in reading]).as_matching_blocks()
        for offset in range(block.size)
        if reading[block.b + offset][1] >= DOUBTFUL
    }
    return [at for at, character in enumerate(text) if at not in sure and character != " "]


def _other_reading(line: FolderLine, reader: ModelReader | None) -> Pieces | None:
    if reader and (judgement := reader.judgement(line)) and judgement.evidence and not line.checked:
        return compared(line.text, judgement.reading)
    if line.status == Status.ALIGNED and line.draft not in ("", line.text):
        return compared(line.text, line.draft)
    return None
