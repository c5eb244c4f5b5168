"""Finds the two parts of each broken word, as pages come one by one."""

import itertools
from collections import deque
from typing import NamedTuple

from ocrtrain.layout.page import Page, TextLine
from ocrtrain.publishing.broken_words import BookSpelling, ends_in_hyphen
from ocrtrain.publishing.reflow.furniture import without_furniture
from ocrtrain.publishing.reflow.notes import split_notes
from ocrtrain.publishing.reflow.rows import PrintedRow, rows_of

# Running heads alternate, so the one of the newest page is known by that two pages before it.
_PAGES_COMPARED = 3


class WholeWords(NamedTuple):
    """For one page: the word, unbroken, that a line ends with or begins with."""

    at_end: dict[TextLine, str]
    at_start: dict[TextLine, str]


class _SeenPage(NamedTuple):
    line_of: dict[PrintedRow, TextLine]
    whole_words: WholeWords


class BrokenWordFinder:
    def __init__(self) -> None:
        self._spelling = BookSpelling()
        self._pages: deque[_SeenPage] = deque(maxlen=_PAGES_COMPARED)
        self._numbers = itertools.count()

    def add(self, page: Page, *, follows_last: bool) -> WholeWords:
        """What is returned is complete once another page has been added, if only an empty one."""
        for line in page.lines:
            self._spelling.learn(line.text)
        line_of = dict(zip(rows_of(page, next(self._numbers)), page.lines, strict=True))
        self._pages.append(new := _SeenPage(line_of, WholeWords({}, {})))
        if len(self._pages) > 1:
            self._complete_page_before_last(is_followed=follows_last)
        return new.whole_words

    def _complete_page_before_last(self, *, is_followed: bool) -> None:
        """Its catchword is known only now, by the words that the last page begins with."""
        *_, page, last = self._pages
        *_, rows, last_rows = without_furniture([list(each.line_of) for each in self._pages])
        text, notes = split_notes(rows)
        for run in (text, *(note.rows for note in notes)):
            for row, following in itertools.pairwise(run):
                self._join(page, row, page, following)
        last_text = split_notes(last_rows)[0] if is_followed else []
        # The last page may begin with a running head that has not been seen before.
        if text and last_text and not last_text[0].text[0].isupper():
            self._join(page, text[-1], last, last_text[0])

    def _join(
        self, page: _SeenPage, row: PrintedRow, next_page: _SeenPage, next_row: PrintedRow
    ) -> None:
        line, following = page.line_of[row], next_page.line_of[next_row]
        first, second = line.words[-1].text, following.words[0].text
        junction = self._spelling.junction(first, second)
        if ends_in_hyphen(first) and junction.is_in_word:
            whole = junction.text + second
            page.whole_words.at_end[line] = next_page.whole_words.at_start[following] = whole
