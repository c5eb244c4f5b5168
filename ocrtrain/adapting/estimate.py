"""How many errors are likely left in a book that has no truth."""

from typing import NamedTuple

from ocrtrain.book.reading import ReadBook


class ErrorRange(NamedTuple):
    """Of the characters on whole pages, in percent."""

    least: float
    most: float

    def after_corrections(self) -> "ErrorRange | None":
        return ErrorRange(0.7 * self.least, 0.7 * self.most) if self.least > 1 else None


def doubt_of(book: ReadBook) -> float:
    """The errors that the decoder itself expects, in percent of the characters."""
    sure = [c.confidence for read in book.lines for c in read.draft.characters]
    return 100 * (1 - sum(sure) / len(sure)) if sure else 100


def errors_left(start_doubt: float, last_doubt: float) -> ErrorRange:
    return ErrorRange(start_doubt, last_doubt)
