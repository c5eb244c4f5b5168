"""A language that is known from one font and little text."""

import subprocess
import sys
import unicodedata
from collections import Counter

import numpy as np
import pytest

import ocrtrain
from ocrtrain.rendering.composer import Composer
from ocrtrain.rendering.exemplars import unseen_characters
from ocrtrain.rendering.language import Language
from tests.support import ROOT, SANS, TINY_SPEC, font, run

ADLAM = set(map(chr, [*range(0x1E900, 0x1E944), *range(0x1E950, 0x1E95A)]))
RUSSIAN = "в начале было слово и слово было у бога оно было в начале через него мы жили"


@pytest.fixture(scope="module")
def adlam_text():
    script = ROOT / "scripts/tutorials/adlam_words.py"
    return subprocess.check_output([sys.executable, script, "1", "200"]).decode()


def trained_on(text, folder, *flags):
    (folder / "text").write_text(text, "utf-8")
    flags = "--text", folder / "text", "--net_spec", TINY_SPEC, "--max_iterations", 8, *flags
    said = run("train", *flags, "--model_output", folder / "m").stderr
    return set(ocrtrain.load_model(folder / "m.traineddata").alphabet.symbols), said


def test_the_model_gets_the_whole_alphabet_and_a_dictionary(adlam_text, tmp_path):
    assert len(ADLAM - set(adlam_text)) > 20
    symbols, _ = trained_on(adlam_text, tmp_path, "--font", font("Noto Sans Adlam Regular"))
    assert symbols >= ADLAM
    listed = run("info", tmp_path / "m.traineddata", "--list", "words").stdout.split()
    # Tesseract looks words up from left to right.
    assert {word[::-1] for word in listed} >= set(filter(str.isalpha, adlam_text.split()))


def test_what_the_text_lacks_is_composed_often_enough_to_be_learnt(adlam_text):
    language = Language(prose=adlam_text.split())
    language = Language(prose=language.prose, unseen=unseen_characters(language))
    composer = Composer(language, language.all_characters() | {" "})
    chance = np.random.default_rng(0)
    words = " ".join(composer.compose(chance) for _ in range(2000)).split()
    counts = Counter("".join(words))
    assert min(counts[character] for character in ADLAM) >= 20
    assert not any(unicodedata.category(word[0]) == "Mn" for word in words)


def test_the_language_is_told_by_its_letters():
    russian = unseen_characters(Language(prose=RUSSIAN.split()))
    assert russian >= set("щъЯ7,")
    assert russian.isdisjoint("їђq")
    assert "є" in unseen_characters(Language(prose=f"{RUSSIAN} її".replace("ы", "і").split()))


def test_georgian_gets_no_capitals():
    added = unseen_characters(Language(prose=["აბგდევზ", "თიკლმნო"]))
    assert "ჯ" in added
    assert not any(map(str.isupper, added))


@pytest.mark.parametrize("text", ["12 345 67-89", "DEAD BEEF 00 C0 FFEE"])
def test_codes_get_no_alphabet(text):
    assert not unseen_characters(Language(prose=text.split()))


def test_the_alphabet_can_be_left_as_the_text_has_it(tmp_path):
    symbols, _ = trained_on(RUSSIAN, tmp_path, "--font", SANS, "--no_whole_alphabet")
    assert "щ" not in symbols


def test_characters_that_no_font_has_are_named(tmp_path):
    symbols, said = trained_on(f"{RUSSIAN} 中", tmp_path, "--font", SANS)
    assert "щ" in symbols
    assert "U+4E2D" in said.partition("No font has these")[2]
