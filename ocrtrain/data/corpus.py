"""Lines that have passed intake, at a few dozen bytes of memory each."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Pixels
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.sources import Intake, Source
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import ImageFacts, facts_of, too_wide
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.normalise import CharacterMap, normalise

MAX_TEXT_LENGTH = 2000

_CHUNK = 2048
_ROW = np.dtype(
    [
        ("number", "u4"),  # in the intake
        *zip(ImageFacts._fields, ("u4", "u4", "u8", "?", "?"), strict=True),
        ("length", "u4"),
        ("text_hash", "u4"),
        ("page_hash", "u4"),  # 0 if the page is unknown
    ]
)


@dataclass(frozen=True)
class Corpus:
    intake: Intake
    table: NDArray[Any]
    rejected: list[Rejection]
    # How often each character occurs, and how many texts needed each kind of cleaning.
    characters: Counter[str]
    changes: Counter[str]
    character_map: CharacterMap | None
    cache: ImageCache

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[LineRef]:
        return map(self.line, range(len(self)))

    def line(self, index: int) -> LineRef:
        return _cleaned(self.intake[self.table.item(index)[0]], self.character_map, Counter())

    def facts(self, index: int) -> ImageFacts:
        return ImageFacts(*self.table.item(index)[1 : 1 + len(ImageFacts._fields)])

    def pixels(self, index: int) -> Pixels:
        number = self.table.item(index)[0]
        return self.cache.pixels((self.intake, number), self.intake[number])

    def without(self, unwanted: NDArray[np.bool_]) -> "Corpus":
        """Fewer lines. The cost grows with the number that are taken out."""
        gone = Counter[str]()
        for index in np.flatnonzero(unwanted).tolist():
            gone.update(self.line(index).text)
        return replace(self, table=self.table[~unwanted], characters=self.characters - gone)

    def split(self, chosen: NDArray[np.bool_]) -> tuple["Corpus", "Corpus"]:
        """The other lines, and the chosen ones."""
        rest = self.without(chosen)
        characters = self.characters - rest.characters
        return rest, replace(self, table=self.table[chosen], characters=characters, rejected=[])

    def fingerprint(self) -> str:
        """Of the images and texts in order, wherever they are stored."""
        columns = (self.table["digest"].astype("<u8"), self.table["text_hash"].astype("<u4"))
        digest = hashlib.sha256(b"".join(column.tobytes() for column in columns))
        return f"{len(self)} lines, {digest.hexdigest()[:12]}"


def load_corpus(
    source: Source,
    workers: Workers,
    character_map: CharacterMap | None = None,
    cache: ImageCache | None = None,
) -> Corpus:
    """Clean every text and decode every image that no index vouches for."""
    intake, cache = Intake(source), cache or ImageCache()
    rejected, characters, changes = list(intake.rejected), Counter[str](), Counter[str]()
    table, count = np.empty(len(intake), _ROW), 0

    def inspect(item: tuple[int, LineRef]) -> ImageFacts | Rejection:
        number, line = item
        try:
            return facts_of(cache.pixels((intake, number), line))
        except OcrtrainError as error:
            return Rejection.because(error, line.source, "unreadable image")

    for start in range(0, len(intake), _CHUNK):
        lines = {
            number: intake[number] for number in range(start, min(start + _CHUNK, len(intake)))
        }
        unknown = [item for item in lines.items() if not item[1].facts]
        inspected = dict(zip(dict(unknown), workers.map(inspect, unknown), strict=True))
        rows, texts = [], []
        for number, found in lines.items():
            facts = found.facts or inspected[number]
            text = _cleaned(found, character_map, changes).text
            if isinstance(facts, Rejection):
                rejected.append(facts)
            elif fault := _fault(found.text, text, facts):
                rejected.append(Rejection(found.source, *fault))
            else:
                page = zlib.crc32(found.page.encode(errors="replace"))
                rows.append((number, *facts, len(text), zlib.crc32(text.encode()), page))
                texts.append(text)
        table[count : count + len(rows)] = rows
        count += len(rows)
        counts = np.bincount(np.frombuffer("".join(texts).encode("utf-32-le"), "<u4"))
        characters.update({chr(point): int(counts[point]) for point in np.flatnonzero(counts)})
    return Corpus(intake, table[:count], rejected, characters, changes, character_map, cache)


def _cleaned(line: LineRef, character_map: CharacterMap | None, changes: Counter[str]) -> LineRef:
    text = normalise(line.text.rstrip("\r\n"), changes)
    if character_map:
        text = character_map.apply(text, changes)
    return line if text == line.text else line._replace(text=text, given_visual=None)


def _fault(found: str, text: str, facts: ImageFacts) -> tuple[str, str] | None:
    if not text:
        return "empty text", ""
    if found != text and len(rows := [r for r in found.splitlines() if normalise(r)]) > 1:
        return "several lines of text", f"it has {len(rows)}; give each line its own image"
    if len(text) > MAX_TEXT_LENGTH:
        return "text too long", f"{len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}"
    if problem := too_wide(facts.width, facts.height):
        return "image too wide", problem
    return None
