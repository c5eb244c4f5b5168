import numpy as np
import pytest

from ocrtrain.errors import DataError
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.tesseract_decoder import TesseractDecoder
from ocrtrain.text.normalise import CharacterMap, normalise
from ocrtrain.text.recoding import alphabet_for, extended

HAN = [chr(0x4E00 + n) for n in range(5000)]
HANGUL = [chr(0xAC00 + n) for n in range(11172)]


@pytest.mark.parametrize("characters", [HAN, HANGUL], ids=["han", "hangul"])
def test_a_large_alphabet_has_few_outputs_and_decodes_only_legal_codes(characters):
    alphabet = alphabet_for(characters)
    assert alphabet.classes < 150
    assert len({alphabet.codes[n] for n in alphabet.readable}) == len(characters) + 1
    text, decoder = characters[7] * 2 + " " + characters[4321], TesseractDecoder(alphabet)
    path = [step for code in alphabet.encode(text) for step in (code, alphabet.null)]
    clear = np.eye(alphabet.classes, dtype=np.float32)[path]
    assert (
        "".join(
            alphabet.symbols[item.symbol]
            for item in decoder.decode(LineOutputs.of(clear, alphabet.null, 1))
        )
        == text
    )
    # With the second code of the first character lost, that character must not be half read.
    clear[2] = clear[1]
    assert {
        item.symbol for item in decoder.decode(LineOutputs.of(clear, alphabet.null, 1))
    } <= alphabet.readable.keys()


def test_extending_keeps_every_old_id_and_code():
    old = alphabet_for("xyz")
    new = extended(old, "axé")
    assert new.symbols == (*old.symbols, "a", "é")
    assert (new.codes[: len(old.codes)], new.null) == (old.codes, old.null)
    assert new.classes == old.classes + 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("e\u0301", "é"),
        ("\ufeff a\tb\xa0c\u200e \u200f", "a b c"),
        ("Auf\u200clage", "Auflage"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("क्\u200dष", "क्\u200dष"),
        ("\ue42c", "\ue42c"),
    ],
)
def test_normalising(text, expected):
    assert normalise(text) == normalise(expected) == expected


def test_a_character_map_with_two_rows_for_one_character_is_refused(tmp_path):
    (tmp_path / "map").write_text("ſ s\nſ f\n", "utf-8")
    with pytest.raises(DataError, match="map, row 2"):
        CharacterMap.read(tmp_path / "map")
