from pathlib import Path

from ocrtrain.book.scan_files import note_scan_files, scan_files
from tests.book.line_folders import add_page


def test_the_record_follows_pages_that_are_added_reordered_and_moved(tmp_path):
    def after(**pages):
        given = [(Path(file), page) for file, names in pages.items() for page in names]
        for _, page in given:
            index = add_page(tmp_path, ["a"], page).index
        note_scan_files(index, given)
        assert all(path.is_absolute() for path in scan_files(index))
        return [path.name for path in scan_files(index)]

    assert after(second=["p2", "p3"]) == ["second"]
    assert after(first=["p1"]) == ["second", "first"]
    assert after(first=["p1"], second=["p2"]) == ["first", "second"]
    assert after(second=["p3"]) == ["first", "second"]
    assert after(moved=["p2", "p3"]) == ["first", "moved"]


def test_a_record_that_lacks_a_page_or_is_damaged_counts_as_none(tmp_path):
    index = add_page(tmp_path, ["a"]).index
    note_scan_files(index, [(tmp_path / "p1.png", "p1")])
    add_page(tmp_path, ["b"], "p2")
    assert scan_files(index) == []
    (index.root / "scans.json").write_text("[")
    assert scan_files(index) == []
