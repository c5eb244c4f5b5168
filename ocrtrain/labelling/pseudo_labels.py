"""Labels from the model's own readings."""

from collections import Counter

from ocrtrain.book.reading import ReadLine
from ocrtrain.labelling.labels import LabelKind, LineLabel
from ocrtrain.labelling.missed_marks import MissedMarks
from ocrtrain.recognition.legibility import is_legible, is_speck
from ocrtrain.text.normalise import CharacterMap, normalise

# A word is left out if the decoder is less sure than this of one of its characters.
_SURE_WORD = 0.6


def pseudo_label(
    read: ReadLine, marks: MissedMarks | None, character_map: CharacterMap | None
) -> LineLabel | None:
    """None for a line that is too doubtful throughout."""

    def mapped(text: str) -> str:
        return character_map.apply(text, Counter()) if character_map else text

    if read.line.place and is_speck(read.alone):
        return LineLabel(read.line, LabelKind.NO_TEXT)
    if not (is_legible(read.alone) and (text := mapped(read.draft.text))):
        return None
    unsure = [word for word in read.draft.words() if min(c.confidence for c in word) < _SURE_WORD]
    doubtful = frozenset(
        part
        for word in (*unsure, *(marks.words(read.draft, read.outputs[0]) if marks else ()))
        for part in mapped(normalise("".join(character.text for character in word))).split()
    )
    return LineLabel(read.line, LabelKind.PSEUDO_LABEL, text, read.draft.words(), doubtful)
