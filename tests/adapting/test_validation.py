"""The gate that undoes a round, where there is no truth."""

import pytest

from ocrtrain.adapting.validation import is_less_like_the_book
from tests.labelling.alignment.books import prose, typeset
from tests.recognition.simulated import read_as

LINES = typeset(prose(1))


def misread(lines, every):
    return [
        line if number % every else f"{line[:9]}x{line[10:]}" for number, line in enumerate(lines)
    ]


@pytest.mark.parametrize(
    ("before", "after", "is_undone"),
    [
        (LINES, misread(LINES, 1), True),
        (LINES, [line[:-15] for line in misread(LINES, 1)], True),
        (LINES, misread(LINES, 1000), False),
        (misread(LINES, 1), LINES, False),
    ],
    ids=["many new errors", "and shorter lines", "one new error", "fewer errors"],
)
def test_a_round_is_undone_only_if_it_clearly_does_harm(before, after, is_undone):
    book, again = (read_as(lines, characters="x" + "".join(LINES)) for lines in (before, after))
    readings = {read.line.name: read.alone for read in again.lines}
    assert is_less_like_the_book(book, readings) == is_undone
