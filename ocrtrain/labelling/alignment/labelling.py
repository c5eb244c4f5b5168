"""From matches to labels, each with its doubt if it has one."""

import bisect
import statistics
from collections.abc import Sequence

from ocrtrain.labelling.alignment.edges import Cut
from ocrtrain.labelling.alignment.folding import letters
from ocrtrain.labelling.alignment.hyphens import shows_hyphen
from ocrtrain.labelling.alignment.matching import Match
from ocrtrain.labelling.alignment.misreading import Misreading
from ocrtrain.labelling.alignment.reference import Reference
from ocrtrain.labelling.alignment.result import AlignedLine, Doubt
from ocrtrain.text.normalise import normalise

# The best cut is sure if it is e to this power times as likely as the next. With no line beyond it
# to bear it out, a wrong cut may be off by words.
_SHARED_MARGIN, _FREE_MARGIN = 0.8, 3.0
_USUAL_SLIP = 3.5
# For lines with no, one and two neighbours: from how many letters on, how many errors are borne.
_MOST_ERRORS = ({20: 0.15}, {3: 0.2, 12: 0.28}, {1: 0, 4: 0.5, 12: 0.8})
# A book in which more broken words than this show no hyphen does not always print one.
_BARE_SHARE = 0.2
# Up to this error rate, a draft that shows no hyphen is believed.
_GOOD_DRAFTS = 0.05


class Labeller:
    """Judges each match by what all of them say of the book."""

    def __init__(
        self, matches: Sequence[Match], reference: Reference, misreading: Misreading, hyphen: str
    ) -> None:
        self._reference, self._hyphen = reference, hyphen
        self._noise = statistics.fmean([match.error_rate for match in matches] or [0])
        self._misreading = misreading
        seen = [_shows_hyphen(match) for match in matches if match.broken and match.end.shared]
        self._always_hyphens = seen.count(False) <= _BARE_SHARE * len(seen)

    def label(self, match: Match) -> AlignedLine:
        text, doubt = match.text, self._doubt(match)
        if match.broken:
            known = self._reference.breaks.get(match.end.position)
            if known or _shows_hyphen(match) or (self._always_hyphens and match.end.shared):
                text += known or self._hyphen
            elif self._always_hyphens or self._noise > _GOOD_DRAFTS:
                # Early printers often set none. Poor drafts cannot tell that from one not read.
                text, doubt = text + self._hyphen, doubt or Doubt.UNCLEAR_HYPHEN
        return AlignedLine(normalise(text), doubt)

    def _doubt(self, match: Match) -> Doubt | None:
        length = len(letters(match.folded))
        limits = _MOST_ERRORS[match.neighbours].items()
        if not any(length >= least and match.error_rate <= most for least, most in limits):
            return Doubt.WEAK_MATCH
        if not self._has_clear_edges(match):
            return Doubt.UNCLEAR_EDGE
        return Doubt.NOTE_CALL if self._has_ink_at_seam(match) else None

    def _has_ink_at_seam(self, match: Match) -> bool:
        """Where markup was taken out, only an exact reading shows that nothing is printed."""
        seams, text = self._reference.seams, self._reference.folded
        start, end = match.start.position, match.end.position
        inside = seams[bisect.bisect_right(seams, start) : bisect.bisect_left(seams, end)]
        around = (text[max(start, seam - 2) : min(end, seam + 2)] for seam in inside)
        # The spaces show a mark at the end of a line.
        return any(stretch not in f"{match.draft.folded} " for stretch in around)

    def _has_clear_edges(self, match: Match) -> bool:
        label, draft = letters(match.folded), letters(match.draft.folded)
        cost = self._misreading.reading_cost
        # A hyphen may have been read as a letter.
        endings = (draft[-2:], draft[-3:-1]) if match.broken else (draft[-2:],)
        return _is_clear(match.start, cost(label[:2], draft[:2])) and _is_clear(
            match.end, min(cost(label[-2:], ending) for ending in endings)
        )


def _is_clear(cut: Cut, misread: float) -> bool:
    """`misread` is the cost of the two letters next to the cut."""
    if cut.shared:
        return cut.margin >= _SHARED_MARGIN
    return cut.margin >= _FREE_MARGIN and misread <= _USUAL_SLIP


def _shows_hyphen(match: Match) -> bool:
    return shows_hyphen(match.folded, match.draft.folded)
