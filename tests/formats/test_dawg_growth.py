from hypothesis import given
from hypothesis import strategies as st

import ocrtrain
from ocrtrain.formats.tesseract.dawg import build_dawg, parse_dawg
from ocrtrain.formats.tesseract.dictionaries import WORDS, dictionary_for
from ocrtrain.formats.tesseract.unicharset import unicharset_to_bytes
from tests.support import official, stock

_WORDS = st.sets(st.lists(st.integers(0, 3), min_size=1, max_size=4).map(tuple), min_size=1)


@given(old=_WORDS, new=_WORDS)
def test_added_words_join_the_old_ones_and_no_others_do(old, new):
    grown = parse_dawg(build_dawg(old, 4).with_words(new).to_bytes(), "grown")
    assert sorted(grown.words("grown")) == sorted(old | new)


def test_stock_lists_an_official_dictionary_with_the_added_words(tmp_path):
    model = ocrtrain.load_model(official("fra"))
    symbols, added = model.alphabet.symbols, {"Quorvath", "maisonnx", "maiso"}
    (tmp_path / "unicharset").write_bytes(unicharset_to_bytes(symbols))

    def listed(data):
        (tmp_path / "dawg").write_bytes(data)
        stock("dawg2wordlist", tmp_path / "unicharset", tmp_path / "dawg", tmp_path / "list")
        return set((tmp_path / "list").read_text("utf-8").split())

    grown = dictionary_for(added, symbols, model.components, "words")[WORDS]
    assert listed(grown) == listed(model.components[WORDS]) | added
