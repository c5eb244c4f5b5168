from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtrain.book.folder import FolderLine, Status
from ocrtrain.book.stored_page import Place
from ocrtrain.layout.page import Box, TextLine
from ocrtrain.review import order
from ocrtrain.review.order import most_useful_first

PLAIN = "the same old words again"


def line(name, draft=PLAIN, confidence=0.9, page="", truth=None):
    status = Status.DRAFT if truth is None else Status.TYPED
    return FolderLine(name, Path(name), status, truth, draft, confidence, page, None)


def names(*lines):
    return "".join(line.name for line in most_useful_first(lines))


def test_a_doubtful_line_comes_before_a_sure_one_and_a_scrap_last():
    scrap = line("c", "| ; _ . x ~ { ] i ,: '' =", 0.2)
    assert names(scrap, line("a"), line("b", confidence=0.7)) == "bac"


def test_lines_differ_from_each_other_and_from_those_that_are_done():
    other = line("c", "QUITE NEW 1789 SIGNS")
    assert names(line("a"), line("b"), other)[2] == "b"
    assert names(line("a"), other, line("d", truth=PLAIN)) == "ca"
    assert names(line("a"), other, line("d", other.draft, truth=other.draft)) == "ac"


def test_lines_are_spread_over_pages():
    assert names(line("a", page="1"), line("b", page="1"), line("c", page="2")) == "acb"


def test_only_the_start_of_a_scan_decides_the_first_lines(monkeypatch):
    monkeypatch.setattr(order, "SAMPLE", 2)
    monkeypatch.setattr(order, "CHOSEN", 2)
    start = line("d", "short"), line("c")
    assert names(*start, line("b", PLAIN.upper(), 0.7), line("a")) == f"{names(*start)}ab"


@settings(max_examples=50)
@given(st.lists(st.tuples(st.text(), st.none() | st.floats(), st.sampled_from([None, "", "x"]))))
def test_every_line_to_do_comes_once(facts):
    lines = [line(str(n), text, sure, truth=truth) for n, (text, sure, truth) in enumerate(facts)]
    waiting = [line.name for line in lines if not line.truth]
    assert sorted(line.name for line in most_useful_first(lines)) == sorted(waiting)


def test_an_image_that_takes_in_a_second_line_comes_late():
    def cut(name, height, confidence):
        box = Box(0, 0, 500, height)
        return line(name, confidence=confidence)._replace(
            place=Place(TextLine(outline=box.corners()), box)
        )

    assert names(cut("a", 80, 0.7), cut("b", 40, 0.9), cut("c", 40, 0.9)) == "bca"
