"""Error rates of whole pages. Lost and invented text counts, but the order of lines does not."""

import heapq
import statistics
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ocrtrain.data.line import Rejection
from ocrtrain.text.normalise import normalise

# Transcribers choose among these by convention, for one and the same printed sign.
_SAME_SIGNS = str.maketrans(dict.fromkeys("\u00ad¬‐‑⸗", "-") | dict.fromkeys("’ʼ", "'"))
# From 0 to 100. Unrelated lines of one language reach about 40.
_LEAST_LIKENESS = 50
# Stands for text of the reading that a true line has claimed. No normalised text has it.
_CLAIMED = "\0"
# A match of this many characters in a row is no chance: both texts are at the same place there.
_SURE_RUN = 10
# Seeking a line takes time with the cube of its length, so a paragraph is sought in pieces.
_LONGEST_SOUGHT = 200
_WRAPPER = textwrap.TextWrapper(_LONGEST_SOUGHT, break_long_words=False, break_on_hyphens=False)


class PageScore(NamedTuple):
    """Counts of characters. The three kinds of error add up to the edit distance."""

    characters: int
    misread: int
    # Whole words and lines that only the truth has, and that only the reading has.
    missed: int
    invented: int
    words: int
    word_edits: int

    @property
    def edits(self) -> int:
        return self.misread + self.missed + self.invented


@dataclass(frozen=True)
class PageEvaluation:
    """Rates are in percent of the truth. `misread`, `missed` and `invented` add up to `cer`."""

    # By the page's source.
    scores: dict[str, PageScore] = field(repr=False)
    rejected: list[Rejection] = field(default_factory=list, repr=False)

    @property
    def pages(self) -> int:
        return len(self.scores)

    @property
    def skipped(self) -> int:
        return len(self.rejected)

    @property
    def characters(self) -> int:
        return self._total.characters

    @property
    def cer(self) -> float:
        return self._percent(self._total.edits)

    @property
    def misread(self) -> float:
        return self._percent(self._total.misread)

    @property
    def missed(self) -> float:
        return self._percent(self._total.missed)

    @property
    def invented(self) -> float:
        return self._percent(self._total.invented)

    @property
    def wer(self) -> float:
        return 100 * self._total.word_edits / max(1, self._total.words)

    @property
    def _total(self) -> PageScore:
        columns = range(len(PageScore._fields))
        return PageScore(*(sum(score[at] for score in self.scores.values()) for at in columns))

    def _percent(self, count: int) -> float:
        return 100 * count / max(1, self.characters)


def score_page(truth_lines: Sequence[str], reading_lines: Sequence[str]) -> PageScore:
    """A line break counts as a space, so lines that were split or joined cost nothing."""
    lines = [piece for line in _comparable(truth_lines) for piece in _WRAPPER.wrap(line)]
    reading = " ".join(_comparable(reading_lines))
    truth = min(
        (" ".join(order) for order in (lines, _in_order_of(reading, lines))),
        key=lambda text: Levenshtein.distance(text, reading),
    )
    missed = invented = 0
    for true, read in _disagreements(truth, reading):
        missed += _surplus(true, read)
        invented += _surplus(read, true)
    return PageScore(
        characters=len(truth),
        misread=Levenshtein.distance(truth, reading) - missed - invented,
        missed=missed,
        invented=invented,
        words=len(truth.split()),
        word_edits=Levenshtein.distance(truth.split(), reading.split()),
    )


def _comparable(lines: Sequence[str]) -> list[str]:
    return [text for line in lines if (text := normalise(line).translate(_SAME_SIGNS))]


class _Match(NamedTuple):
    """A true line's place in the reading. The match that explains most of it sorts first."""

    rank: float
    line: int
    start: int
    # What the reading had there when the match was made.
    found: str


def _in_order_of(reading: str, lines: list[str]) -> list[str]:
    """Each line claims the part of the reading that is most like it, and the surest go first.

    So a page number or catchword is sought only in what the long lines leave, and a refrain is
    found once for each time that it is printed. A line that is not found follows its neighbour.
    """

    def seek(number: int) -> None:
        line = lines[number][:_LONGEST_SOUGHT]
        best = fuzz.partial_ratio_alignment(line, reading, score_cutoff=_LEAST_LIKENESS)
        if best and (found := reading[best.dest_start : best.dest_end]):
            rank = len(line) * (_LEAST_LIKENESS - best.score)
            heapq.heappush(matches, _Match(rank, number, best.dest_start, found))

    matches: list[_Match] = []
    places: dict[int, float] = {}
    for number in range(len(lines)):
        seek(number)
    while matches:
        _, number, start, found = heapq.heappop(matches)
        if not reading.startswith(found, start):
            seek(number)
            continue
        places[number] = start + statistics.median(
            at for at, character in enumerate(found) if character != _CLAIMED
        )
        reading = reading[:start] + _CLAIMED * len(found) + reading[start + len(found) :]
    for number in range(len(lines)):
        places.setdefault(number, places.get(number - 1, -1))
    return [lines[number] for number in sorted(range(len(lines)), key=places.__getitem__)]


def _disagreements(truth: str, reading: str) -> Iterator[tuple[str, str]]:
    """What each text has between two places where they agree on a whole word, or on a long run."""
    if not (truth and reading):
        yield truth, reading
        return
    truth, reading = f" {truth} ", f" {reading} "
    true_from = read_from = 0
    for true_at, read_at, size in Levenshtein.opcodes(truth, reading).as_matching_blocks():
        run = truth[true_at : true_at + size]
        if run.count(" ") > 1:
            first, last = run.index(" "), run.rindex(" ")
        elif size >= _SURE_RUN:
            first = last = size // 2
        else:
            continue
        yield truth[true_from : true_at + first], reading[read_from : read_at + first]
        true_from, read_from = true_at + last, read_at + last
    yield truth[true_from:], reading[read_from:]


def _surplus(text: str, other: str) -> int:
    """By how many characters `text` is longer than `other`, if it has a whole word more. Else 0."""
    words, others = text.split(), other.split()
    if len(words) <= len(others):
        return 0
    ink = sum(map(len, words)) - sum(map(len, others))
    return max(0, len(text) - len(other)) if ink >= min(map(len, words)) else 0
