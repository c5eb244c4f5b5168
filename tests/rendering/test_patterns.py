import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrtrain
from ocrtrain.rendering.patterns import Patterns
from tests.support import (
    SANS,
    TINY_SPEC,
    official,
    pairs,
    refusal,
    run,
    run_json,
    stock,
)

ATOMS = st.sampled_from(["a", "é", r"\.", r"\d", r"\w", "[A-F]", "[x0-3<]", r"[\]\\-]", "ж"])
REPEATS = st.sampled_from(["", "{2}", "{1,3}", "{1,2}?"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("(?:{}){}".format, inner, REPEATS),
        st.builds("({}|{})".format, inner, inner),
        st.builds("{}(?:{})?".format, inner, inner),
    ),
    max_leaves=6,
)


def drawn(patterns, count):
    codes, chance = Patterns(patterns), np.random.default_rng(0)
    return [codes.compose(chance) for _ in range(count)]


@given(PATTERNS)
def test_every_text_matches_its_pattern(pattern):
    assert all(re.fullmatch(pattern, text) for text in drawn([f"^{pattern}$"], 10))


@pytest.mark.parametrize("pattern", ["[A-Z0-9]", "[A-Z]|[0-8]x?|9", r"([A-Z]|\d\d?)"])
def test_each_allowed_character_is_about_as_common_as_any_other(pattern):
    counts = Counter(text[0] for text in drawn([pattern], 7200))
    assert len(counts) == 36
    assert 140 < min(counts.values()) <= max(counts.values()) < 280


def test_several_patterns_share_the_lines(tmp_path):
    flags = "--pattern", "a{3}", "--pattern", r"\d \d", "--font", SANS, "--lines", 40
    run("render", *flags, "--output", tmp_path / "o")
    kinds = Counter(re.sub(r"\d", "0", text) for text in pairs(tmp_path / "o")[1])
    assert kinds.keys() == {"aaa", "0 0"}


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[0-9]+", "unbounded"),
        ("a{2,}", "unbounded"),
        ("a.b", "the dot allows characters without end"),
        ("[^a]", "[^...] allows"),
        (r"\D", r"\D, \S or \W"),
        (r"(a)\1", "back reference"),
        ("(?=a)a", "looking ahead"),
        ("(?i)a", "flags"),
        ("[[:digit:]]", "sets in a set"),
        ("[a-", "no regular expression"),
        (r"\p{L}", "no regular expression"),
        ("(a{30}){30}", "900 characters, and the limit is 500"),
        ("( |)", "no ink"),
        (r"a\x00", "U+0000"),
    ],
)
def test_a_pattern_that_cannot_be_drawn_is_named_with_the_cause(pattern, cause, tmp_path):
    said = refusal("render", "--pattern", pattern, "--output", tmp_path / "o", status=2)
    assert f"--pattern {pattern}:" in said
    assert cause in said
    assert not (tmp_path / "o").exists()


def test_a_character_that_the_font_lacks_is_named(tmp_path):
    said = refusal("render", "--pattern", "[a中]", "--font", SANS, "--output", tmp_path / "o")
    assert "DejaVu Sans" in said
    assert "U+4E2D" in said


def train_on_codes(base, *flags):
    codes = "--pattern", r"[AB]-\d", "--font", SANS
    run("train", *codes, "--max_iterations", 8, "--model_output", base, *flags)
    return base.with_suffix(".traineddata")


def test_tesseract_takes_user_patterns_with_a_model_of_codes(tmp_path):
    model = train_on_codes(tmp_path / "m", "--net_spec", TINY_SPEC)
    run("render", "--pattern", "A-1", "--font", SANS, "--lines", 1, "--output", tmp_path / "o")
    (tmp_path / "patterns").write_text("\\A-\\d\n")
    done = stock(
        *("tesseract", tmp_path / "o/0000001.png", "stdout", "--psm", 13, "-l", "m"),
        *("--tessdata-dir", tmp_path, "--user-patterns", tmp_path / "patterns"),
    )
    assert "pattern" not in done.stderr.lower()
    assert set("AB-0123456789") <= set(ocrtrain.load_model(model).alphabet.symbols)


def test_a_model_of_codes_loses_its_parents_dictionaries(tmp_path):
    model = train_on_codes(tmp_path / "m", "--continue_from", official("eng"))
    assert "dawg" in str(run_json("info", official("eng")))
    assert "dawg" not in str(run_json("info", model))


def test_a_run_does_not_resume_with_another_pattern(tmp_path):
    train_on_codes(tmp_path / "m", "--net_spec", TINY_SPEC)
    flags = "--pattern", r"\d-[AB]", "--font", SANS, "--net_spec", TINY_SPEC
    assert "the text and fonts" in refusal("train", *flags, "--model_output", tmp_path / "m")
