"""Finds typed lines that would unteach a character.

If the only two typed lines with a printed bracket both leave it out, training sees no other
evidence, and the model stops reading brackets in the whole book.
"""

import logging
from collections import Counter, defaultdict

from ocrtrain.book.reading import ReadBook
from ocrtrain.labelling.conventions import Conventions
from ocrtrain.labelling.differences import Comparison, Difference, compare
from ocrtrain.text.normalise import name_character

# The model must be this sure of a character in a line, and read it so surely in so many others.
_SURE, _LEAST_OTHER_LINES = 0.9, 3
# The log of how much likelier it must find the character than the typed wording.
_LEAST_EVIDENCE = 3.0
# Somebody who leaves a character out more often than this means to.
_MOST_SLIPS = 4

log = logging.getLogger(__name__)


def find_slips(book: ReadBook) -> dict[str, set[str]]:
    """By line name: the typed words, in visual order, that must not be learnt. They are logged."""
    typed = [compare(read, read.line.truth or "") for read in book.lines if read.line.is_typed]
    written = Counter("".join(each.label for each in typed))
    read_elsewhere = Counter(
        text
        for read in book.lines
        if not read.line.is_typed
        for text in {c.text for c in read.alone.characters if c.confidence >= _SURE}
    )
    conventions = Conventions(typed, book.reader)
    places: defaultdict[str, list[tuple[Comparison, Difference]]] = defaultdict(list)
    for each in typed:
        for difference in each.differences:
            if not conventions.explain(difference):
                for character in set(difference.seen) - set(difference.written) - {" "}:
                    places[character].append((each, difference))
    slips: defaultdict[str, set[str]] = defaultdict(set)
    for character, found in places.items():
        # Where the other typed lines have the character, they outweigh the slips by themselves.
        is_threatened = written[character] < len(found) <= _MOST_SLIPS
        if is_threatened and read_elsewhere[character] >= _LEAST_OTHER_LINES:
            for each, difference in found:
                evidence = each.evidence(difference, book.reader, conventions.stand_ins)
                if evidence is not None and evidence >= _LEAST_EVIDENCE:
                    slips[each.name] |= each.words_at(difference)
                    log.warning(
                        "%s: the image shows %s, which the typed text lacks. That word is not "
                        "learnt, or the model would forget the character. Correct the line.",
                        each.name,
                        name_character(character),
                    )
    return dict(slips)
