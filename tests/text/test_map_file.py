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
        'ſ, s\n⸗,\n„ , """"\n',
        'to,from,remark\ns, ſ,long s\n,⸗,\n"""",„,"a, b"\n',
        'ſ -> s\n⸗\n„ → "\n',
    ],
)
def test_a_map_may_be_typed_or_saved_from_a_spreadsheet(text, tmp_path):
    assert replacements(text, tmp_path) == {"ſ": "s", "⸗": "", "„": '"'}


def test_commas_and_semicolons_can_be_replaced_themselves(tmp_path):
    assert replacements("q; que\n", tmp_path) == {"q;": "que"}
    assert replacements(",, „\n,\n", tmp_path) == {",,": "„", ",": ""}
    with pytest.raises(DataError, match="row 1: the semicolons may be"):
        replacements("q; que\nb; bus\n", tmp_path)
    assert replacements("FROM TO\nq; que\nb; bus\n", tmp_path) == {"q;": "que", "b;": "bus"}
    assert replacements('"FROM";"TO"\nq; que\nb; bus\n', tmp_path) == {"q": "que", "b": "bus"}
    assert replacements("q;\n", tmp_path) == {"q;": ""}


@pytest.mark.parametrize(
    "title",
    [
        "Fraktur folding",
        "Replacements",
        "My map",
        "Table 1",
        "Fesore report",
        "von;nach",
        "Zeichen:",
        '"Old types",,',
    ],
)
def test_a_row_that_may_be_a_title_is_refused(title, tmp_path):
    with pytest.raises(DataError, match=r"row 1: .* may be a title"):
        replacements(f"{title}\nſ s\n", tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "Map for old prints\n\nſ s\n",
        "A map of old letters\n====\nſ s\n",
        "Fraktur folding\nFROM TO\nſ s\n",
        "Fraktur,\n,\nold,new\nſ,s\n",
        "## Folding\n```\nſ s\n```\n",
    ],
)
def test_a_sure_title_changes_nothing(text, tmp_path):
    assert replacements(text, tmp_path) == {"ſ": "s"}


@pytest.mark.parametrize(
    "text",
    ["vnd und", "rn m", "ae ä", "&amp; &", "ﬁ fi", "etc -> usw", "FROM TO\netc usw", "ct U+F4F9"],
)
def test_a_rule_with_several_letters_is_no_title(text, tmp_path):
    old = text.splitlines()[-1].split()[0]
    assert list(replacements(f"{text}\nſ s\n", tmp_path)) == [old, "ſ"]


@pytest.mark.parametrize(
    "text", ["ſ s\nſ f\n", "a b\nſ s long\n", "from,to\nſ,s,long\n", "a,b,\nſ,s,long\n"]
)
def test_a_doubtful_row_is_refused(text, tmp_path):
    with pytest.raises(DataError, match="row 2"):
        replacements(text, tmp_path)
