import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrtrain.data.readers import label_table
from ocrtrain.errors import DataError
from tests.data.sheets import drawn, load, save, write

FIRST, SECOND = 'Yes, "two"; hats,', "007"


@pytest.fixture
def folder(tmp_path):
    for name in "ab":
        save(drawn([name]), tmp_path / f"{name}.png")
    return tmp_path


def saved(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


ROWS = [["a.png", FIRST], ["b.png", SECOND]]
TABLES = {
    "paddle.txt": f"a.png\t{FIRST}\nb.png\t{SECOND}\n",
    "paddle-moved.txt": f'train_data/rec/a.png\t{FIRST}\r\n\r\n["train_data/rec/b.png"]\t{SECOND}',
    "easyocr.csv": f"filename,words\na.png,{FIRST}\nb.png,{SECOND}\n",
    "excel.csv": "\ufeff" + saved([["Filename", "Words"], *ROWS]),
    "german.csv": "sep=;\n" + saved([["Datei", "Inhalt"], *ROWS], delimiter=";"),
    "titled.csv": saved([["My lines", "", ""], [""] * 3, ["file", "text", ""], *ROWS, [""] * 3]),
    "all-quoted.tsv": saved(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "excel.txt": saved(ROWS, delimiter="\t"),
    "columns.csv": saved([["", "text", "label", "image"], *([1, t, 0, i] for i, t in ROWS)]),
    "swapped.txt": f"{FIRST}\ta.png\n{SECOND}\tb.png\n",
    "array.jsonl": json.dumps([{"image": i, "label": text} for i, text in ROWS], indent=1),
    "metadata.jsonl": "".join(
        json.dumps({"id": 1, "text": text, "file_name": image}) + "\n" for image, text in ROWS
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_the_same_lines_however_it_was_saved(name, folder):
    write(folder / name, TABLES[name])
    for source in (folder / name, folder):
        loaded = load(source)
        assert (loaded.texts, loaded.reasons) == ([FIRST, SECOND], [])
        assert [line.source for line in loaded.corpus] == [str(folder / i) for i, _ in ROWS]


@pytest.mark.parametrize(
    "texts", [['"Yes"', "no"], ['"It opens', 'and closes"'], ['5" wide', '"a"']]
)
def test_printed_quotation_marks_stay(texts, folder):
    assert load(write(folder / "t.txt", "a.png\t{}\nb.png\t{}\n".format(*texts))).texts == texts


@given(
    st.lists(st.text('ab ,;"|', min_size=1).map(lambda t: f"x{t}x"), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_survives_a_spreadsheet(tmp_path, texts, separator, quoting):
    rows = [["filename", "words"], *(["a.png", text] for text in texts)]
    table = write(tmp_path / "t.csv", saved(rows, delimiter=separator, quoting=quoting))
    assert [e.text for e in label_table.read(table) if hasattr(e, "text")] == texts


def test_rows_that_are_no_lines_are_rejected_by_name(folder):
    rows = 'a.png\t[{"transcription": "a", "points": []}]\nb.png\t#NAME?\nTotal\t2\na.png\t\n'
    rejected = load(write(folder / "t.txt", rows)).corpus.rejected
    assert [(r.source[-5:], r.reason) for r in rejected] == [
        ("row 1", "label that is no text"),
        ("row 2", "label that is no text"),
        ("row 3", "row without an image"),
        ("a.png", "empty text"),
    ]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("file,width,height\na.png,3,4\n", "which column has the text"),
        ("a.png\tone\t0.9\nb.png\ttwo\t0.8\n", "which column has the text"),
        ("file,text,score\na.png,one, two,3\n", "row 2: it has more cells"),
        ("a.png,one\ngone.png,two\n", "row 2: its image 'gone.png' was not found"),
        ("x/a.png,one\ny/a.png,two\n", "row 1: its image 'x/a.png' was not found"),
        ('{"file_name": "a.png", "text": "a"}\n{"file_name"\n', "row 2: expected one JSON object"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(table, cause, folder):
    with pytest.raises(DataError, match=cause):
        load(write(folder / "t.csv", table))


def test_a_stray_table_neither_overrides_nor_stops_a_folder_of_pairs(folder):
    write(folder / "a.gt.txt", "truth")
    write(folder / "old.csv", "a.png,old\nb.png,only here\n")
    write(folder / "sizes.csv", "file,width,height\na.png,3,4\n")
    loaded = load(folder)
    assert (loaded.texts, loaded.reasons) == (["only here", "truth"], ["unreadable file"])


def test_a_row_that_contradicts_its_images_own_text_is_left_out(folder):
    write(folder / "a.gt.txt", "truth\n")
    write(folder / "b.gt.txt", "same\n")
    loaded = load(write(folder / "list.csv", "a.png,checked\nb.png,same\n"))
    assert (loaded.texts, loaded.reasons) == (["same"], ["two different texts"])


def test_a_missing_image_is_not_replaced_by_one_in_another_folder(folder):
    (folder / "thumbnails").mkdir()
    (folder / "b.png").rename(folder / "thumbnails" / "b.png")
    with pytest.raises(DataError, match=r"row 2: its image 'b\.png' was not found"):
        load(write(folder / "t.csv", "a.png,one\nb.png,two\n"))


def test_a_list_with_a_column_of_remarks_is_no_table(folder):
    write(folder / "a.gt.txt", "truth")
    loaded = load(write(folder / "list.csv", "filename,Remarks\na.png,checked\nb.png,checked\n"))
    assert (loaded.texts, loaded.reasons) == (["truth"], ["image without text"])


@pytest.mark.parametrize("rows", ["a.png\tone", '{"file_name": "a.png", "text": "one"}'])
def test_a_markdown_fence_around_a_table_is_no_row(rows, folder):
    loaded = load(write(folder / "t.txt", f"```text\n{rows}\n```\n"))
    assert (loaded.texts, loaded.reasons) == (["one"], [])
