"""How many errors are likely left in a book that has no truth.

The figures were fitted on books that `print` has not seen. docs/adapting.md has the method.
"""

from typing import NamedTuple

from ocrtrain.book.reading import ReadBook

# In percent of the characters: errors that nothing shows, such as print that is missed altogether.
_UNSEEN_ERRORS = 0.3
# What `tesseract`'s cutting usually costs, for a book whose pages could not be tried.
_USUAL_PAGE_DIFFERENCE = 1.5
# The true figure is seldom further from the estimate than by this factor.
_UNCERTAINTY = 2
# 50 corrected lines leave this share of the errors, if the start model has at least this doubt.
_LEFT_AFTER_CORRECTIONS, _DOUBT_WORTH_CORRECTING = 0.8, 1.0


class ErrorRange(NamedTuple):
    """Of the characters on whole pages as `tesseract` reads them, in percent."""

    least: float
    most: float


def doubt_of(book: ReadBook) -> float:
    """The errors that the decoder itself expects, in percent of the characters."""
    sure = [c.confidence for read in book.lines for c in read.draft.characters]
    return 100 * (1 - sum(sure) / len(sure)) if sure else 100


def errors_left(start_doubt: float, page_difference: float | None) -> ErrorRange:
    """The adapted model's own doubt is no guide, since it has learnt to repeat its readings."""
    cutting = _USUAL_PAGE_DIFFERENCE if page_difference is None else page_difference
    likeliest = start_doubt + cutting + _UNSEEN_ERRORS
    return ErrorRange(likeliest / _UNCERTAINTY, min(100, likeliest * _UNCERTAINTY))


def after_corrections(errors: ErrorRange, start_doubt: float) -> ErrorRange | None:
    """None if the errors are not of a kind that 50 corrected lines would mend."""
    if start_doubt < _DOUBT_WORTH_CORRECTING:
        return None
    return ErrorRange(*(_LEFT_AFTER_CORRECTIONS * bound for bound in errors))
