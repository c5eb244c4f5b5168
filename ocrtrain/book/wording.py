"""Gives a line its text, and each word of that its box on the page."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex

from ocrtrain.book.page_outputs import LineInk
from ocrtrain.layout.cropping import rows_around_baseline
from ocrtrain.layout.page import Author, Box, TextLine, Word
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.words import WordSpan, shared_spaces, word_spans
from ocrtrain.text.order import logical_positions, to_visual
from ocrtrain.text.writing import UNSPACED

# In a script without spaces, each character is a word that can be selected.
_WORD = regex.compile(rf"(?V1){UNSPACED}\p{{M}}*|[\S--{UNSPACED}]+")


class _Place(NamedTuple):
    """Where one character lies in the straightened line, and how surely it was read."""

    left: float
    right: float
    confidence: float


def with_text(
    line: TextLine, ink: LineInk, reading: Reading, text: str, author: Author
) -> TextLine:
    """`text` is the reading's, or one that a person or an e-text has given the line."""
    visual = to_visual(text)
    from_left = list(_places(visual, word_spans(reading.words(), ink.profile), ink))
    places = [from_left[position] for position in logical_positions(visual)]
    words = []
    for match in _WORD.finditer(text):
        own = places[match.start() : match.end()]
        box = _box(line, ink, min(p.left for p in own), max(p.right for p in own))
        confidence = min(p.confidence for p in own) if author == Author.ENGINE else 1
        words.append(Word(match[0], box, confidence, text[match.end() :].startswith(" ")))
    confidence = reading.confidence if author == Author.ENGINE else 1
    return replace(line, text=text, words=tuple(words), confidence=confidence, author=author)


def with_drop_capitals(lines: Sequence[TextLine]) -> list[TextLine]:
    """Each large initial becomes the start of the next line's first word."""
    joined: list[TextLine] = []
    for line in lines:
        if joined and joined[-1].is_drop_capital and not line.is_drop_capital:
            capital = joined.pop()
            # Somebody who typed the line may have typed the capital with it.
            letter = (
                ""
                if line.author != Author.ENGINE and line.text.startswith(capital.text)
                else capital.text
            )
            first = line.words[0]._replace(text=letter + line.words[0].text)
            line = replace(line, text=letter + line.text, words=(first, *line.words[1:]))
        joined.append(line)
    return joined


def _places(visual: str, spans: Sequence[WordSpan], ink: LineInk) -> Iterator[_Place]:
    """A place for each character of `visual`.

    Spaces that the reading has too are at its gaps. The characters between two such spaces are
    spread evenly.
    """
    spans = spans or [WordSpan((), 0, len(ink.profile.tops), stands_apart=False)]
    words = ["".join(character.text for character in span.characters) for span in spans]
    in_text = shared_spaces(" ".join(words), visual)
    spaces = [end - 1 for end in itertools.accumulate(len(word) + 1 for word in words)]
    cuts = [number for number in range(1, len(spans)) if spaces[number - 1] in in_text]
    ends = [-1, *(in_text[spaces[cut - 1]] for cut in cuts), len(visual)]
    for (first, last), (start, end) in zip(
        itertools.pairwise([0, *cuts, len(spans)]), itertools.pairwise(ends), strict=True
    ):
        read = [character for span in spans[first:last] for character in span.characters]
        count, left, right = end - start - 1, spans[first].left, spans[last - 1].right
        edges = np.linspace(left, right, count + 1).tolist()
        sure = [c.confidence for c in read]
        sure = sure if len(sure) == count else [min(sure, default=1)] * count
        yield from map(_Place, edges, edges[1:], sure)
        yield _Place(right, right, 1)  # The space.


def _box(line: TextLine, ink: LineInk, left: float, right: float) -> Box:
    """Around the ink between two columns of the straightened line."""
    profile, first = ink.profile, round(left)
    inked = first + np.flatnonzero(profile.bottoms[first : max(round(right), first + 1)])
    columns = (inked[0], inked[-1] + 1) if len(inked) else (left, right)
    start, end = sorted(
        np.interp(columns, np.arange(len(ink.positions)), ink.positions).round().tolist()
    )
    box = line.box
    if line.angle:
        return box._replace(top=int(start), bottom=max(int(end), int(start) + 1))
    box = box._replace(left=int(start), right=max(int(end), int(start) + 1))
    if not (len(inked) and len(line.baseline) > 1 and line.ascent > 0):
        return box
    shifts = np.interp(ink.positions[inked], *line.baseline.T) - rows_around_baseline(line)[0]
    top, bottom = (profile.tops[inked] + shifts).min(), (profile.bottoms[inked] + shifts).max()
    return box._replace(top=max(0, round(top)), bottom=round(bottom))
