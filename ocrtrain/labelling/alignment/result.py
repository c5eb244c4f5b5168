"""What aligning found, and how to say it."""

import enum
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

_MOST_CONVENTIONS = 12
_MOST_CONTRADICTED = 0.3


class Doubt(enum.StrEnum):
    """Why a line is not sure. Each completes "12 lines ..."."""

    NOT_FOUND = "not found in the text (such as headings, page numbers and specks)"
    WEAK_MATCH = "too short or too badly read to place"
    UNCLEAR_EDGE = "with an unclear start or end"
    UNCLEAR_HYPHEN = "with a broken word whose hyphen was not seen"
    NOTE_CALL = "where the text's markup, such as the call of a footnote, may be printed"
    REJECTED = "whose label a person has deleted"
    EXTRA_INK = "with more in the image than in the text"
    MISSING_INK = "with more in the text than in the image"
    OTHER_WORDING = "worded or spelt otherwise in the text"


class Convention(NamedTuple):
    written: str
    printed: str
    times: int


class AlignedLine(NamedTuple):
    # The best guess, even if it is not sure.
    label: str | None
    doubt: Doubt | None
    # The log of how much likelier the model finds its reading, where the two differ most.
    evidence: float = 0
    # The words of the label, in visual order, that the image contradicts.
    contested_words: frozenset[str] = frozenset()

    @property
    def sure(self) -> bool:
        return self.doubt is None


@dataclass(frozen=True)
class Alignment:
    # By name, in reading order.
    lines: Mapping[str, AlignedLine]
    # The pages that have text, none of which was found.
    pages_not_found: int
    # What labels end in where a word is broken, or None if none is.
    hyphen: str | None
    markup: Mapping[str, int]
    conventions: tuple[Convention, ...] = ()
    # Lines that are not among `lines`, since a person's text stands there.
    typed_lines: int = 0

    @property
    def is_faithful(self) -> bool:
        """Whether the text is worded as the print is, in all but a few of the lines that it has."""
        contradicted = sum(bool(line.contested_words) for line in self.lines.values())
        return contradicted <= _MOST_CONTRADICTED * (contradicted + len(self.labelled))

    @property
    def labelled(self) -> dict[str, str]:
        return {name: line.label for name, line in self.lines.items() if line.sure and line.label}

    def notices(self) -> list[str]:
        sure, total = len(self.labelled), len(self.lines)
        notices = [
            f"The text gave {sure:,} of {total:,} lines a label ({sure / max(1, total):.0%})."
        ]
        if self.typed_lines:
            notices.append(
                f"{self.typed_lines:,} more lines have a text that counts as a person's."
            )
        doubts = Counter(line.doubt for line in self.lines.values() if line.doubt)
        if doubts:
            reasons = "; ".join(f"{count:,} {doubt}" for doubt, count in doubts.most_common())
            notices.append(f"Lines left without: {reasons}.")
        if not self.is_faithful:
            notices.append(
                "The scans contradict the text in many lines: it is another edition, or has OCR "
                "errors. Only the words that agree with the scans are learnt."
            )
        if self.pages_not_found:
            pages = "1 page" if self.pages_not_found == 1 else f"{self.pages_not_found:,} pages"
            notices.append(f"The text seems to lack {pages} of the scans.")
        if self.hyphen:
            notices.append(f'Where a line ends inside a word, its label ends in "{self.hyphen}".')
        if self.markup:
            kinds = ", ".join(f"{kind} ({count:,})" for kind, count in self.markup.items())
            notices.append(f"Taken as markup, and not as printed characters: {kinds}.")
        if self.conventions:
            habits = ", ".join(
                f"{written} for {printed} ({times:,} times)"
                for written, printed, times in self.conventions[:_MOST_CONVENTIONS]
            )
            notices.append(
                f"The text seems to differ from the print: it has {habits}. The model will learn "
                "to write as the text does. For the print's forms, give a text that has them."
            )
        return notices
