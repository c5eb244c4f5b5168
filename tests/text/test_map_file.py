import pytest

from ocrtrain.errors import DataError
from ocrtrain.text.map_file import read_replacements


def replacements(text, tmp_path):
    (tmp_path / "map").write_bytes(text.encode())
    return read_replacements(tmp_path / "map")


@pytest.mark.parametrize(
    "text",
    [
        '# Fold.\nſ s\n\nU+2E17\n„ "',
        '\ufeffFrom\tTo\r\nſ\ts\r\n⸗\t\r\n„\t""""\r\n',
        'sep=;\nſ;s;\n⸗;;\n;;\n„;"""";\n',
        '"ſ","s"\n"⸗",\n"„",""""\n',
        'ſ -> s\n⸗\n„ → "\n',
    ],
)
def test_a_map_may_be_typed_or_saved_from_a_spreadsheet(text, tmp_path):
    assert replacements(text, tmp_path) == {"ſ": "s", "⸗": "", "„": '"'}


def test_commas_and_semicolons_can_be_replaced_themselves(tmp_path):
    assert replacements("q; que\n", tmp_path) == {"q;": "que"}
    assert replacements(",, „\n,\n", tmp_path) == {",,": "„", ",": ""}
    assert replacements("q;\n", tmp_path) == {"q;": ""}


def test_a_title_that_reads_as_a_rule_is_named(tmp_path, caplog):
    replacements("Fraktur folding\nſ s\n", tmp_path)
    assert "'Fraktur' is replaced too" in caplog.text


@pytest.mark.parametrize("text", ["ſ s\nſ f\n", "a b\nſ s long\n"])
def test_a_doubtful_row_is_refused(text, tmp_path):
    with pytest.raises(DataError, match="row 2"):
        replacements(text, tmp_path)
