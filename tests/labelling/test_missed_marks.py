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
        ({12: ("ö", 0.1)}, set()),
    ],
    ids=["none", "a likely mark", "an unlikely one", "another letter", "a mark that was read"],
)
def test_a_word_that_may_have_lost_a_mark_is_not_learnt_without_it(rivals, doubtful):
    book = read_as(["wir konnen für"], {0: rivals}, characters="ö")
    label = pseudo_label(book.lines[0], MissedMarks(book.reader.alphabets[0]), None)
    assert (label.text, label.doubtful_words) == ("wir konnen für", doubtful)
