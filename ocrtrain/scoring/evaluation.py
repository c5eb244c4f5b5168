"""Scores a model on a corpus."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.data.corpus import Corpus
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.scoring.rates import bag_error, bag_word_error, differences, estimate_rate
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import CharacterMap, tesseract_normed
from ocrtrain.text.order import base_level, to_logical, to_visual


class LineScore(NamedTuple):
    source: str
    group: str
    truth: str
    reading: str
    edits: int
    word_edits: int
    # From 0 to 1.
    bag_error: float
    bag_word_error: float
    # The model's mean confidence in the characters that it read, from 0 to 1.
    confidence: float = 0.0


class Confusion(NamedTuple):
    truth: str
    reading: str
    times: int


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Rates are in percent. CER and WER are summed edit distance over summed length."""

    scores: list[LineScore]
    rejected: list[Rejection]

    def __repr__(self) -> str:
        return f"<Evaluation: CER {self.cer:.2f} % on {self.lines} lines>"

    @property
    def lines(self) -> int:
        return len(self.scores)

    @property
    def skipped(self) -> int:
        return len(self.rejected)

    @property
    def cer(self) -> float:
        return 100 * sum(s.edits for s in self.scores) / sum(len(s.truth) for s in self.scores)

    @property
    def cer_interval(self) -> tuple[float, float]:
        """With 95 % confidence, for more lines of the same kind."""
        _, low, high = estimate_rate(
            [s.edits for s in self.scores], [len(s.truth) for s in self.scores]
        )
        return max(0.0, low), high

    @property
    def wer(self) -> float:
        words = sum(len(score.truth.split()) for score in self.scores)
        return 100 * sum(score.word_edits for score in self.scores) / words

    @property
    def line_accuracy(self) -> float:
        """The share of lines without an error."""
        return 100 * sum(score.edits == 0 for score in self.scores) / self.lines

    @property
    def bcer(self) -> float:
        return 100 * sum(score.bag_error for score in self.scores) / self.lines

    @property
    def bwer(self) -> float:
        return 100 * sum(score.bag_word_error for score in self.scores) / self.lines

    def confusions(self, most: int = 10) -> list[Confusion]:
        counts = Counter(
            (truth, reading)
            for score in self.scores
            for truth, reading in differences(score.truth, score.reading)
            if truth != reading
        )
        return [Confusion(*pair, times) for pair, times in counts.most_common(most)]

    def by_group(self) -> dict[str, "Evaluation"]:
        groups = defaultdict(list)
        for score in self.scores:
            groups[score.group].append(score)
        return {name: Evaluation(scores, []) for name, scores in groups.items()}


def score_lines(
    recogniser: Recogniser, alphabet: Alphabet, corpus: Corpus, indices: Iterable[int]
) -> list[LineScore]:
    indices = list(indices)
    readings = recogniser.read(functools.partial(corpus.pixels, index) for index in indices)
    return [
        _score(corpus.line(i), reading, alphabet, corpus.character_map)
        for i, reading in zip(indices, readings, strict=True)
    ]


def as_truth_is_written(reading: str, line: LineRef, character_map: CharacterMap | None) -> str:
    """A reading in the line's own direction, with the replacements that its truth has had."""
    if line.level is not None and line.level != base_level(reading):
        reading = to_logical(to_visual(reading), line.level)
    return character_map.apply_to_reading(reading) if character_map else reading


def _codes(visual: str, alphabet: Alphabet) -> list[int | str]:
    """The codes of a text. A character that the model lacks is kept as a string among them."""
    spelt = alphabet.speller.spell_leniently(visual)
    return [
        part for item in spelt for part in (item if isinstance(item, str) else alphabet.codes[item])
    ]


def _score(
    line: LineRef, reading: Reading, alphabet: Alphabet, character_map: CharacterMap | None
) -> LineScore:
    """A character that the model lacks counts as an error; its line is still scored."""
    truth, text = line.text, as_truth_is_written(reading.text, line, character_map)
    read_codes = (
        alphabet.codes_of(reading._symbols)
        if text == reading.text
        else _codes(to_visual(text, line.level), alphabet)
    )
    return LineScore(
        source=line.source,
        group=line.group,
        truth=truth,
        reading=text,
        edits=Levenshtein.distance(truth, text),
        word_edits=Levenshtein.distance(truth.split(), text.split()),
        bag_error=bag_error(_codes(line.visual(), alphabet), read_codes),
        bag_word_error=bag_word_error(
            tesseract_normed(truth).split(), tesseract_normed(text).split()
        ),
        confidence=reading.confidence,
    )
