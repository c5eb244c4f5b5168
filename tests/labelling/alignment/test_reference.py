import pytest

from ocrtrain.errors import DataError, FileAccessError
from ocrtrain.labelling.alignment import Reference, load_reference, reference

TEXT = "Die Mühle ſteht\nam Bach.\n\nSie mahlt.\n"
ROW = "Die Mühle ſteht am Bach. Sie mahlt."


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", " \f\n\t").replace("e ", "e\xa0").encode(),
        TEXT.replace("ü", "u\u0308").replace("mahlt", "mah\xadlt").encode(),
    ],
)
def test_a_text_is_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "book.txt").write_bytes(data)
    assert load_reference(tmp_path / "book.txt").text == ROW


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("an _old\nmill_, and un_kind_ snake_case", "an old mill, and un_kind_ snake_case"),
        ("the mill--the wheel", "the mill—the wheel"),
        ("the mill--the wheel — a dash", "the mill--the wheel — a dash"),
        ("the\n\n[Illustration]\n\nmill [Illustration: A\nwheel]", "the mill A wheel"),
        ("the mill[12] [Pg 4] by[Pg 5] a [sic]", "the mill by a [sic]"),
        ("[Footnote 1: Of [old] oak.]", "Of [old] oak."),
        ("the wa-\nter mill - \nand", "the water mill - and"),
        ("山中有\n一座寺。\n庙 and\nmore", "山中有一座寺。庙 and more"),
    ],
)
def test_markup_is_taken_out(typed, plain):
    assert Reference([typed]).text == plain


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    files = {
        "p10.txt": "ter",
        "P2.TXT": "wa-\n",
        "p1.gt.txt": "cold",
        "._p1.txt": "x",
        "p1.png": "y",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert load_reference(tmp_path).text == "cold water"


def test_a_document_gives_what_its_plain_text_would(tmp_path):
    (tmp_path / "book.xml").write_text(
        '<TEI><text><p>cold<note>Or icy.</note> wa<lb break="no"/>ter</p></text></TEI>'
    )
    text = load_reference(tmp_path / "book.xml")
    assert (text.text, text.seams, text.breaks) == ("cold water Or icy.", [4, 7], {7: "-"})


def test_a_folder_of_documents_gives_each_page_once(tmp_path, caplog):
    alto = '<alto><TextBlock><TextLine><String CONTENT="{}"/></TextLine></TextBlock></alto>'
    files = {
        "alto/p10.xml": alto.format("ter"),
        "alto/p2.xml": alto.format("cold wa¬"),
        "page/p2.xml": "<PcGts><TextRegion><TextEquiv><Unicode>cold wa¬</Unicode></TextEquiv>"
        "</TextRegion></PcGts>",
        "mets.xml": "<mets>about</mets>",
        "README.txt": "about",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    assert load_reference(tmp_path).text == "cold water"
    (tmp_path / "README.txt").rename(tmp_path / "book.txt")
    assert load_reference(tmp_path).text == "about"
    assert "Only the .txt files" in caplog.text


def test_words_keep_their_spelling_and_lose_their_punctuation():
    words = Reference.of_pages(
        {"b": "L’eau, ſoi-meſme (voͤr) 12 ſoi-meſme wa-", "a": "ter 山中"}
    ).words()
    assert words == {"L’eau": 1, "ſoi-meſme": 2, "voͤr": 1, "water": 1}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no words"),
        (b" 12 \n", "no words"),
        (b"%PDF-1.7 text", "a PDF"),
        (b"{\\rtf1 text}", "RTF"),
        (b"\n<?xml version='1.0'?><mets>text</mets>", "XML of an unknown kind"),
        ("Мельница стоит у ручья и мелет муку".encode("cp1251"), "Save the file as UTF-8"),
    ],
)
def test_a_file_that_is_no_text_is_refused(tmp_path, data, cause):
    (tmp_path / "book.txt").write_bytes(data)
    with pytest.raises(DataError, match=f"book.txt: .*{cause}"):
        load_reference(tmp_path / "book.txt")


@pytest.mark.parametrize("text", ["Die Mühle steht\nam Bach.", "Die „Mühle“ steht am Bach."])
def test_a_text_in_the_western_code_page_is_the_same_as_in_utf_8(tmp_path, text):
    (tmp_path / "book.txt").write_bytes(text.encode("cp1252"))
    assert load_reference(tmp_path / "book.txt").text == text.replace("\n", " ")


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(FileAccessError, match="cannot be read"):
        load_reference(tmp_path / "book.txt")
    with pytest.raises(DataError, match=r"no \.txt files"):
        load_reference(tmp_path)


def test_the_limit_is_on_all_pages_together(tmp_path, monkeypatch):
    monkeypatch.setattr(reference, "MAX_TEXT_BYTES", 10)
    pages = {"1.txt": "the mill", "2.txt": "a wheel"}
    for name, text in pages.items():
        (tmp_path / name).write_text(text)
    assert load_reference(tmp_path / "1.txt").text == "the mill"
    with pytest.raises(DataError, match="over the limit"):
        load_reference(tmp_path)
    with pytest.raises(DataError, match="over the limit"):
        Reference.of_pages(pages)
