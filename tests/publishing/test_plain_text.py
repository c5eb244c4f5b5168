import subprocess
import sys

import pytest

from ocrtrain.errors import FileAccessError
from ocrtrain.layout.page import Region
from tests.publishing.books import line_at, page_of, publish


def test_lines_are_as_printed_and_every_page_ends_in_a_form_feed(tmp_path):
    pages = [page_of("Die Mühle ſte⸗\nhet ſtill.", "Sie mahlt."), None, page_of(), page_of("Ende")]
    written = publish("txt", tmp_path / "book.txt", pages).read_bytes().decode()
    assert written == "Die Mühle ſte⸗\nhet ſtill.\n\nSie mahlt.\n\f\f\fEnde\n\f"


@pytest.mark.parametrize("reflow", [False, True])
def test_control_characters_make_no_rows_or_pages(tmp_path, reflow):
    page = page_of(Region(lines=(line_at("<b>a\fb\nc\u2028d\x1b[0m\0\udcff", 0, 0),)))
    written = publish("txt", tmp_path / "book.txt", [page], reflow=reflow).read_bytes().decode()
    assert written == "<b>a b c d[0m\ufffd\n\f"


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(FileAccessError, match=r"book\.txt: cannot be written"):
        publish("txt", tmp_path / "missing" / "book.txt", [None])


def test_the_list_of_formats_loads_no_heavy_library():
    code = "import sys, ocrtrain.publishing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ocrtrain.publishing" in loaded
    assert not {"numpy", "pikepdf", "lxml", "PIL"} & set(loaded)


@pytest.mark.parametrize("reflow", [False, True])
def test_a_drop_capital_begins_its_word(tmp_path, reflow):
    capital = Region(lines=(line_at("M", 60, 100, is_drop_capital=True),))
    path = publish("txt", tmp_path / "book.txt", [page_of(capital, "iller")], reflow=reflow)
    assert path.read_bytes() == b"Miller\n\f"
