"""Gives each line of a book the best label that it can have."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ocrtrain.book.reading import ReadBook, ReadLine
from ocrtrain.labelling.alignment import AlignedLine, Doubt
from ocrtrain.labelling.labels import LabelKind, LineLabel
from ocrtrain.labelling.missed_marks import MissedMarks
from ocrtrain.labelling.pseudo_labels import pseudo_label
from ocrtrain.labelling.samples import can_be_learnt
from ocrtrain.text.normalise import CharacterMap

# With these doubts, a label is too uncertain to store, but all of it that the image does not
# contradict is learnt. Such hard lines teach the most.
_SLIGHT_DOUBTS = (Doubt.UNCLEAR_HYPHEN, Doubt.EXTRA_INK, Doubt.MISSING_INK, Doubt.OTHER_WORDING)


def true_labels(
    book: ReadBook,
    aligned: Mapping[str, AlignedLine],
    slips: Mapping[str, Sequence[str]],
    character_map: CharacterMap | None,
) -> list[LineLabel]:
    labels = (
        _true_label(read, aligned.get(read.line.name), slips.get(read.line.name, ()), character_map)
        for read in book.lines
    )
    return [label for label in labels if label and can_be_learnt(label)]


def pseudo_labels(
    book: ReadBook, true: Sequence[LineLabel], character_map: CharacterMap | None
) -> list[LineLabel]:
    """For the lines that have none of the `true` labels, and that no person has typed."""
    taken = {label.line.name for label in true}
    open_lines = (
        read for read in book.lines if not (read.line.name in taken or read.line.is_typed)
    )
    # Of several models, each sees marks in the script of the others.
    alphabet, *others = book.reader.alphabets
    marks = None if others else MissedMarks(alphabet, (read.draft for read in book.lines))
    labels = (pseudo_label(read, marks, character_map) for read in open_lines)
    return [
        label
        for label in labels
        if label and (label.kind == LabelKind.NO_TEXT or can_be_learnt(label))
    ]


def _true_label(
    read: ReadLine,
    aligned: AlignedLine | None,
    slips: Sequence[str],
    character_map: CharacterMap | None,
) -> LineLabel | None:
    def mapped(text: str) -> str:
        return character_map.apply(text, Counter()) if character_map else text

    if aligned is None:  # A person typed it, or an earlier run aligned it to another text.
        text, doubtful = read.line.truth, frozenset(slips)
    elif aligned.label and (aligned.sure or aligned.doubt in _SLIGHT_DOUBTS):
        text = mapped(aligned.label)
        doubtful = frozenset(
            part for word in aligned.contested_words for part in mapped(word).split()
        )
    else:
        return None
    return (
        LineLabel(read.line, LabelKind.TRUTH, text, read.draft.words(), doubtful) if text else None
    )
