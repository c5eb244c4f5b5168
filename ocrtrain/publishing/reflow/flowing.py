"""Puts a whole book's rows together as paragraphs, with notes and form feeds among them."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ocrtrain.publishing.broken_words import BookSpelling
from ocrtrain.publishing.reflow.furniture import without_furniture
from ocrtrain.publishing.reflow.notes import split_notes
from ocrtrain.publishing.reflow.paragraphs import Break, breaks_between
from ocrtrain.publishing.reflow.rows import PrintedRow

# If this share of the rows seems to end inside a word with no hyphen, that is the printer's habit.
_HABIT_OF_NO_HYPHEN = 0.02


def reflowed(pages: Sequence[list[PrintedRow]], gaps: Sequence[int]) -> Iterator[str]:
    """The text, in pieces. Taking out its form feeds leaves whole paragraphs.

    `gaps` are the numbers, in order, of the pages before which some of the book is missing.
    """
    text: list[PrintedRow] = []
    notes_at: dict[PrintedRow, list[list[PrintedRow]]] = defaultdict(list)
    for page in without_furniture(pages):
        rows, notes = split_notes(page)
        text += rows
        for note, anchor in notes:
            notes_at[anchor].append(note)
    joiner = _Joiner(pages, text)
    page_number = 0
    stretches = itertools.groupby(text, lambda row: bisect.bisect_right(gaps, row.page))
    paragraphs = (paragraph for _, rows in stretches for paragraph in _paragraphs(list(rows)))
    for number, paragraph in enumerate(paragraphs):
        rows = [row for row, _ in paragraph]
        yield "\n" * (number > 0) + "\f" * (rows[0].page - page_number) + joiner.joined(paragraph)
        for note in (note for row in rows for note in notes_at.get(row, ())):
            yield from ("\n" + joiner.joined(each) for each in _paragraphs(note))
        page_number = rows[-1].page
    yield "\f" * (len(pages) - page_number)


def _paragraphs(rows: list[PrintedRow]) -> Iterator[list[tuple[PrintedRow, Break]]]:
    """Each row comes with the break after it."""
    paragraph = []
    for row, after in zip(rows, [*breaks_between(rows), Break.PARAGRAPH], strict=False):
        paragraph.append((row, after))
        if after is Break.PARAGRAPH:
            yield paragraph
            paragraph = []


class _Joiner:
    def __init__(self, pages: Sequence[list[PrintedRow]], text: list[PrintedRow]) -> None:
        self._spelling = BookSpelling()
        for row in itertools.chain(*pages):
            self._spelling.learn(row.text)
        pairs = itertools.pairwise(row.text for row in text)
        count = sum(itertools.starmap(self._spelling.lacks_hyphen, pairs))
        self._may_lack_hyphens = count >= max(3, _HABIT_OF_NO_HYPHEN * len(text))

    def joined(self, paragraph: list[tuple[PrintedRow, Break]]) -> str:
        """A word that is broken across pages is put whole on the first."""
        pieces = []
        # The form feeds that wait for the end of such a word.
        waiting = ""
        for (row, after), following in zip(paragraph, [*paragraph[1:], None], strict=True):
            text, glue, is_in_word = row.text, "\n", False
            if following and after is Break.NONE:
                text, glue, is_in_word = self._spelling.junction(
                    row.text, following[0].text, may_lack_hyphen=self._may_lack_hyphens
                )
            if waiting and " " in text:
                text, waiting = text.replace(" ", f" {waiting}", 1), ""
            waiting += "\f" * (following[0].page - row.page) if following else ""
            pieces += [text, glue]
            if not is_in_word:
                pieces.append(waiting)
                waiting = ""
        return "".join(pieces)
