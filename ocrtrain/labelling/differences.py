"""Where a label differs from what a model reads, and how strongly the image speaks against it."""

import functools
import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from ocrtrain.book.reading import ReadLine
from ocrtrain.recognition.book_reader import BookReader
from ocrtrain.text.order import to_visual

# Beyond this, evidence says no more than that the label is impossible.
MOST_EVIDENCE = 30.0

_GRAPHEME = regex.compile(r"\X")


class Difference(NamedTuple):
    # What the label has, and what the model reads in its place. Either may be empty.
    written: str
    seen: str
    # Where those start in the label and in the reading, both from the left.
    in_label: int
    in_reading: int


class Comparison(NamedTuple):
    """A line's label beside its reading. Both are in visual order."""

    line: ReadLine
    label: str
    reading: str
    differences: list[Difference]

    @property
    def name(self) -> str:
        return self.line.line.name

    def words_at(self, difference: Difference) -> set[str]:
        """The words of the label that `difference` touches."""
        start, end = difference.in_label, difference.in_label + len(difference.written)
        words = regex.finditer(r"\S+", self.label)
        return {word[0] for word in words if word.start() <= end and word.end() >= start}

    def label_as_seen(self, difference: Difference) -> str:
        """The label with this one difference settled for the reading."""
        start = difference.in_label
        return self.label[:start] + difference.seen + self.label[start + len(difference.written) :]

    def evidence(
        self, difference: Difference, reader: BookReader, stand_ins: Mapping[int, str]
    ) -> float | None:
        """The log of how much likelier the network finds its own wording than the label's.

        None if it cannot write the label's, not even with `stand_ins` for some characters.
        """
        likelihood = functools.partial(reader.log_likelihood, self.line.outputs)
        before = self.reading[: difference.in_reading]
        after = self.reading[difference.in_reading + len(difference.seen) :]
        wordings = {difference.written, difference.written.translate(stand_ins)}
        rivals = [likelihood(before + wording + after) for wording in wordings]
        own, rival = (
            likelihood(self.reading),
            max((r for r in rivals if r is not None), default=None),
        )
        return None if own is None or rival is None else min(own - rival, MOST_EVIDENCE)


def compare(line: ReadLine, label: str) -> Comparison:
    visual, reading = to_visual(label), "".join(c.text for c in line.alone.from_the_left())
    reading = unicodedata.normalize("NFC", reading)
    return Comparison(line, visual, reading, list(_differences(visual, reading)))


def _differences(label: str, reading: str) -> Iterator[Difference]:
    """A letter stays with its marks. Neighbouring edits are one difference, as in m for rn."""
    ours, theirs = _GRAPHEME.findall(label), _GRAPHEME.findall(reading)
    starts = [list(itertools.accumulate(map(len, side), initial=0)) for side in (ours, theirs)]
    steps = Levenshtein.opcodes(ours, theirs)
    for is_equal, group in itertools.groupby(steps, lambda step: step.tag == "equal"):
        run = list(group)
        first, last = run[0], run[-1]
        sizes = [(last.src_end - first.src_start, last.dest_end - first.dest_start)]
        if len(run) == 1 and first.tag == "replace":  # Letter for letter.
            sizes = [(1, 1)] * sizes[0][0]
        at, to = first.src_start, first.dest_start
        for written, seen in () if is_equal else sizes:
            texts = "".join(ours[at : at + written]), "".join(theirs[to : to + seen])
            yield Difference(*texts, starts[0][at], starts[1][to])
            at, to = at + written, to + seen


def count_pairs(comparisons: Iterable[Comparison]) -> Counter[tuple[str, str]]:
    """How often each (written, seen) occurs."""
    return Counter((d.written, d.seen) for each in comparisons for d in each.differences)


def count_graphemes(texts: Sequence[str]) -> Counter[str]:
    return Counter(_GRAPHEME.findall(" ".join(texts)))
