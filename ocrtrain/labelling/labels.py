"""What a line is taught as."""

import enum
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ocrtrain.book.lines import BookLine
from ocrtrain.recognition.decoding import Character


class LabelKind(enum.Enum):
    # A person's text, or one that was aligned from the e-text.
    TRUTH = enum.auto()
    # The model's own reading, made with the book's language model.
    PSEUDO_LABEL = enum.auto()
    # The line is a speck or an ornament.
    NO_TEXT = enum.auto()


class LineLabel(NamedTuple):
    line: BookLine
    kind: LabelKind
    # In logical order.
    text: str = ""
    # The words of a reading of the line, from the left. They tell where the gaps are.
    words_read: Sequence[Sequence[Character]] = ()
    # Words of `text`, in visual order, that may be wrong. Only the rest of the line is learnt.
    doubtful_words: frozenset[str] = frozenset()


def count_of(kind: LabelKind, labels: Iterable[LineLabel]) -> int:
    return sum(label.kind == kind for label in labels)
