"""Lines that have passed intake, at a few dozen bytes of memory each."""

import hashlib
import logging
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Pixels
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.several_rows import is_high_for_text, rejection_for_rows
from ocrtrain.data.sources import Intake, Source
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import ImageFacts, facts_of, too_wide
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.direction import (
    evident_level,
    is_mixed,
    level_among,
    prevailing_level,
    split_mark,
)
from ocrtrain.text.normalise import CharacterMap, normalise
from ocrtrain.text.order import base_level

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

log = logging.getLogger(__name__)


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
    # The direction in which most lines run: 1 for right to left, 0 for left to right. A line with
    # letters of both directions is taken to run that way too.
    level: int | None = None
    # The rows of the lines that were left out as blank.
    blank: NDArray[Any] = field(default_factory=lambda: np.empty(0, _ROW))

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[LineRef]:
        return map(self.line, range(len(self)))

    def line(self, index: int) -> LineRef:
        line = _cleaned(self.intake[self.table.item(index)[0]], self.character_map, Counter())
        if line.level is None and (level := level_among(line.text, self.level)) is not None:
            return line._replace(level=level)
        return line

    def facts(self, index: int) -> ImageFacts:
        return ImageFacts(*self.table.item(index)[1 : 1 + len(ImageFacts._fields)])

    def pixels(self, index: int) -> Pixels:
        number = self.table.item(index)[0]
        return self.cache.pixels((self.intake, number), lambda: self.intake[number].pixels())

    def without(self, unwanted: NDArray[np.bool_]) -> "Corpus":
        """The corpus without the `unwanted` lines. The cost grows with their number."""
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
        """A digest of the images and texts in their order, wherever they are stored.

        Lines that were left out as blank count too, so that a checkpoint still resumes after the
        test for blankness has changed.
        """
        rows = np.insert(
            self.table, np.searchsorted(self.table["number"], self.blank["number"]), self.blank
        )
        columns = (rows["digest"].astype("<u8"), rows["text_hash"].astype("<u4"))
        digest = hashlib.sha256(b"".join(column.tobytes() for column in columns))
        return f"{len(rows)} lines, {digest.hexdigest()[:12]}"


def load_corpus(
    source: Source | Intake,
    workers: Workers,
    character_map: CharacterMap | None = None,
    cache: ImageCache | None = None,
    *,
    accept_engine_output: bool = False,
    on_page: Callable[[int, int], None] | None = None,
) -> Corpus:
    """Clean every text, and decode every image whose facts are not known yet."""
    intake = (
        source
        if isinstance(source, Intake)
        else Intake(source, workers, accept_engine_output=accept_engine_output, on_page=on_page)
    )
    cache = cache or ImageCache()
    rejected, characters, changes = list(intake.rejected), Counter[str](), Counter[str]()
    table, count, blank = np.empty(len(intake), _ROW), 0, []
    pages, directions = _PageHashes(intake), _Directions()
    for chunk in _inspected(intake, workers, cache):
        rows, texts = [], []
        for number, found, facts in chunk:
            line = _cleaned(found, character_map, changes)
            text = line.text
            if isinstance(facts, Rejection):
                rejected.append(facts)
                continue
            if fault := line_fault(found.text, text, facts):
                rejected.append(Rejection(found.source, *fault))
                continue
            row = (number, *facts, len(text), zlib.crc32(text.encode()), pages.of(number, line))
            # A blank image that is too narrow for its text is left to the audit, which gives the
            # better reason.
            if facts.blank and facts.width > len(text):
                rejected.append(Rejection(found.source, "blank image", "it shows only paper"))
                blank.append(row)
                continue
            rows.append(row)
            texts.append(text)
            directions.count(line)
        table[count : count + len(rows)] = rows
        count += len(rows)
        counts = np.bincount(np.frombuffer("".join(texts).encode("utf-32-le"), "<u4"))
        characters.update({chr(point): int(counts[point]) for point in np.flatnonzero(counts)})
    return Corpus(
        intake=intake,
        table=table[:count],
        rejected=rejected,
        characters=characters,
        changes=changes,
        character_map=character_map,
        cache=cache,
        level=directions.prevailing(intake.name),
        blank=np.array(blank, _ROW),
    )


def _inspected(
    intake: Intake, workers: Workers, cache: ImageCache
) -> Iterator[list[tuple[int, LineRef, ImageFacts | Rejection]]]:
    """In chunks: each line's number, the line, and what its image is like."""

    def inspect(item: tuple[int, LineRef]) -> ImageFacts | Rejection:
        number, line = item
        try:
            pixels = cache.pixels((intake, number), line.pixels)
        except OcrtrainError as error:
            return Rejection.because(error, line.source, "unreadable image")
        # If the text has several rows too, that is what the user is told.
        is_one_row = "\n" not in line.text.strip()
        rejection = rejection_for_rows(pixels, line.text, line.source) if is_one_row else None
        return rejection or line.facts or facts_of(pixels)

    for start in range(0, len(intake), _CHUNK):
        numbers = range(start, min(start + _CHUNK, len(intake)))
        lines = [(number, intake[number]) for number in numbers]
        unknown = [item for item in lines if _needs_inspection(item[1])]
        inspected = dict(zip(dict(unknown), workers.map(inspect, unknown), strict=True))
        yield [
            (number, line, inspected.get(number) or cast(ImageFacts, line.facts))
            for number, line in lines
        ]


def _needs_inspection(line: LineRef) -> bool:
    """The facts in a records file are trusted, unless its image may be a block of lines."""
    return not line.facts or is_high_for_text(line.facts, line.text)


class _PageHashes:
    """Hashes the names of pages. Pages that share a name, as in two books, get different hashes."""

    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._origins: defaultdict[str, dict[object, int]] = defaultdict(dict)

    def of(self, number: int, line: LineRef) -> int:
        if not line.page:
            return 0
        origins = self._origins[line.page]
        copy = origins.setdefault(self._intake.page_origin(number, line), len(origins))
        name = f"{line.page}/{copy}" if copy else line.page
        return zlib.crc32(name.encode(errors="replace"))


class _Directions:
    """Counts the lines that run each way, to tell which way the set does."""

    def __init__(self) -> None:
        self._known = Counter[int | None]()
        # Lines that mix both directions and state none, counted by the direction of most of their
        # letters.
        self._open = Counter[int]()

    def count(self, line: LineRef) -> None:
        self._known[evident_level(line.text) if line.level is None else line.level] += 1
        if line.level is None and level_among(line.text, 1) is not None:
            self._open[base_level(line.text)] += 1

    def prevailing(self, name: str) -> int | None:
        level = prevailing_level(self._known)
        if level is not None and (turned := self._open[1 - level]):
            log.info(
                "%s: %d lines with letters of both directions are taken to run %s, as the others "
                "do. A direction mark at the start of a text overrides that.",
                name,
                turned,
                "right to left" if level else "left to right",
            )
        return level


def _cleaned(line: LineRef, character_map: CharacterMap | None, changes: Counter[str]) -> LineRef:
    marked, text = split_mark(line.text.rstrip("\r\n"))
    text = normalise(text, changes)
    if character_map:
        text = character_map.apply(text, changes)
    level = line.level if marked is None else marked
    if level is not None and not is_mixed(text):
        level = None
    if (text, level) == (line.text, line.level):
        return line
    return line._replace(text=text, given_visual=None, level=level)


def line_fault(found: str, text: str, facts: ImageFacts) -> tuple[str, str] | None:
    if not text:
        return "empty text", ""
    if found != text and len(rows := [r for r in found.splitlines() if normalise(r)]) > 1:
        return "several lines of text", f"it has {len(rows)}; give each line its own image"
    if len(text) > MAX_TEXT_LENGTH:
        return "text too long", f"{len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}"
    if problem := too_wide(facts.width, facts.height):
        return "image too wide", problem
    return None
