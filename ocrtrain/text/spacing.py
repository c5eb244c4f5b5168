"""Where the spaces are, among words or characters that are known only by their boxes."""

import itertools
import statistics
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex

_WIDE = r"\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\u30fb\u30fc\uff01-\uff60"
_is_wide = regex.compile(f"[{_WIDE}]").match
_is_unspaced = regex.compile(rf"[{_WIDE}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]").match
_written_in_columns = regex.compile(rf"[{_WIDE}\p{{Hangul}}\p{{Mongolian}}]").findall
_CLOSING_MARKS = ".,;:!?%…،؛؟।"


class Piece(NamedTuple):
    """A word or a character, and its box."""

    text: str
    # Left, top, right and bottom, if they are known.
    box: tuple[float, float, float, float] | None


class _Span(NamedTuple):
    start: float
    end: float
    thickness: float


def may_be_vertical(text: str) -> bool:
    """Whether it is mostly in a script that is also written in columns."""
    letters = "".join(text.split())
    return 2 * len(_written_in_columns(letters)) > len(letters)


def join_words(words: Sequence[Piece]) -> str:
    """Joins words with spaces, except in unspaced scripts and where punctuation touches them."""
    words = [word._replace(text=word.text.strip()) for word in words if word.text.strip()]
    texts, spans = [word.text for word in words], _spans(words)
    if len(words) < 2:
        return "".join(texts)
    if not spans:
        return _joined(texts, [not _both_unspaced(*pair) for pair in itertools.pairwise(texts)])
    size = max(span.thickness for span in spans)
    advance = sum(span.end - span.start for span in spans) / len("".join(texts))
    gaps = [max(b.start - a.end, a.start - b.end) for a, b in itertools.pairwise(spans)]
    widest_touch = min(0.2 * size, 0.4 * advance)
    # Some programs pad every box until it meets the next. Then touching says nothing.
    padded = max(gaps) <= widest_touch
    if spaces := [gap for gap in gaps if gap > widest_touch]:
        # Marks such as ! have paper at their sides, but much less than this line's spaces.
        widest_touch = max(widest_touch, min(0.6 * statistics.median(spaces), 0.3 * size))
    if not padded and len(texts) > 3 and max(map(len, texts)) == 1:
        return join_characters(words)

    def has_space(before: str, after: str, gap: float) -> bool:
        if _both_unspaced(before, after):
            return gap > (size if _is_wide(after[0]) else 0.4 * size)
        if gap > widest_touch:
            return True
        if padded:
            return not (_is_opening(before) or _is_closing(after))
        return not (_is_punctuation(before) or _is_punctuation(after) or before[-1] in "'’-/")

    pairs = zip(itertools.pairwise(texts), gaps, strict=True)
    return _joined(texts, [has_space(before, after, gap) for (before, after), gap in pairs])


def join_characters(characters: Sequence[Piece]) -> str:
    """With a space wherever the gap is clearly wider than it usually is between two of them."""
    texts, spans = [character.text for character in characters], _spans(characters)
    if len(spans) < 2:
        return "".join(texts)
    # An accent's box may end before that of its letter.
    ends = itertools.accumulate((span.end for span in spans), max)
    gaps = [span.start - end for span, end in zip(spans[1:], ends, strict=False)]
    size = sorted(span.thickness for span in spans)[3 * len(spans) // 4]
    widest = min(max(0, statistics.median_low(gaps)), 0.25 * size) + 0.28 * size
    spaces = [
        gap > (size if _is_wide(before[-1]) or _is_wide(after[0]) else widest)
        for (before, after), gap in zip(itertools.pairwise(texts), gaps, strict=True)
    ]
    return _joined(texts, spaces)


def _spans(pieces: Sequence[Piece]) -> list[_Span]:
    """Where each lies along the line, which may run down the page. Empty if a box is missing."""
    boxes = [piece.box for piece in pieces if piece.box]
    if not boxes or len(boxes) < len(pieces):
        return []
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    if max(bottoms) - min(tops) > 1.8 * (max(rights) - min(lefts)):
        return [_Span(top, bottom, right - left) for left, top, right, bottom in boxes]
    return [_Span(left, right, bottom - top) for left, top, right, bottom in boxes]


def _joined(texts: Sequence[str], spaces: Sequence[bool]) -> str:
    return "".join(" " * space + text for text, space in zip(texts, [False, *spaces], strict=True))


def _both_unspaced(before: str, after: str) -> bool:
    return bool(_is_unspaced(before[-1]) and _is_unspaced(after[0]))


def _is_punctuation(text: str) -> bool:
    return not any(character.isalnum() for character in text)


def _is_opening(text: str) -> bool:
    return _is_punctuation(text) and unicodedata.category(text[-1]) == "Ps"


def _is_closing(text: str) -> bool:
    first = text[0]
    return _is_punctuation(text) and (
        first in _CLOSING_MARKS or unicodedata.category(first) == "Pe"
    )
