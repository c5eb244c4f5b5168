import pytest

from ocrtrain.labelling.missed_marks import MissedMarks
from ocrtrain.labelling.pseudo_labels import pseudo_label
from tests.recognition.simulated import read_as


@pytest.mark.parametrize(
    ("rivals", "doubtful"),
    [
        ({}, set()),
        ({5: ("ö", 0.1)}, {"konnen"}),
        ({5: ("ö", 0.01)}, set()),
        ({5: ("e", 0.1)}, set()),
        ({5: ("ő", 0.1)}, set()),
        ({12: ("ö", 0.1)}, set()),
    ],
    ids=[
        "none",
        "a likely mark",
        "an unlikely one",
        "another letter",
        "a foreign mark",
        "one that was read",
    ],
)
def test_a_word_that_may_have_lost_a_mark_is_not_learnt_without_it(rivals, doubtful):
    book = read_as(["wir konnen für", *["schön"] * 10], {0: rivals}, characters="ő")
    marks = MissedMarks(book.reader.alphabets[0], (read.draft for read in book.lines))
    label = pseudo_label(book.lines[0], marks, None)
    assert (label.text, label.doubtful_words) == ("wir konnen für", doubtful)
