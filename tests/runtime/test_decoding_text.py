import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtrain.errors import DataError
from ocrtrain.runtime.files import decode_text, text_encoding

GERMAN = "Die Mühle am großen Bach läuft schön.\nDer Müller sagt, daß sie mahlt.\n"
FRENCH = "L’été, près de la forêt, où l’élève\nreçoit « un œuf » à côté du château.\n"
SPANISH = "El niño pequeño subió a la montaña.\n¿Quién lo vería mañana allí?\n"
POLISH = "Łódź płynęła wzdłuż brzegu, a żeglarz śpiewał.\nKsiężyc świecił nad łąką.\n"
RUSSIAN = "Мельница стоит у ручья.\nМельник мелет муку с утра до вечера.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@settings(max_examples=40, derandomize=True, deadline=None)
@given(text=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_any_unicode_text_comes_back(encoding, text):
    assert decode_text(text.encode(encoding), "a") == text


@pytest.mark.parametrize("text", ["dud. ..... M^re Rieux à M^re guerin", "a \ufffd b\nc"])
def test_utf_8_that_looks_like_a_mess_is_still_utf_8(text):
    assert decode_text(text.encode(), "a") == text


@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize("text", [GERMAN, FRENCH, SPANISH, "oak\nelm\ncafé"])
def test_the_western_code_page_is_read(text, copies):
    assert decode_text(text.encode("cp1252") * copies, "a") == text * copies


@pytest.mark.parametrize(
    "data",
    [
        "Die Mühle am Bach\r\n".encode("latin-1"),
        POLISH.encode("cp1250") * 3,
        RUSSIAN.encode("cp1251"),
        GERMAN.encode() + b"\xe4\n",
    ],
    ids=["one line", "Polish", "Russian", "damaged UTF-8"],
)
def test_an_encoding_that_cannot_be_known_is_not_guessed(data):
    with pytest.raises(DataError, match=r"^a: byte 0x.. at offset \d+ .* Save the file as UTF-8"):
        decode_text(data, "a")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("length", [4, 12, 512])
def test_the_start_of_a_file_tells_its_encoding_wherever_it_is_cut(encoding, length):
    data = ("abc中" + "文𠀀" * 300).encode(encoding)
    assert data.decode(text_encoding(data[:length])) == data.decode(encoding)
