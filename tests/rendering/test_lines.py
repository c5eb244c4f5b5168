from collections import Counter

import numpy as np
import pytest

import ocrtrain
from ocrtrain.rendering.composer import Composer
from ocrtrain.rendering.fonts import find_fonts
from ocrtrain.rendering.language import bundled_languages, load_language
from ocrtrain.rendering.shaping import Setting, shape
from tests.support import (
    SANS,
    SERIF,
    font,
    official,
    pairs,
    pixels_of,
    render_texts,
    run,
    tesseract_cer,
)


@pytest.mark.parametrize(
    ("language", "name"),
    [
        ("eng", "Noto Serif Regular"),
        ("hin", "Noto Sans Devanagari Regular"),
        ("ara", "Noto Naskh Arabic Regular"),
    ],
)
def test_official_models_read_our_shaping_and_order(language, name, tmp_path):
    words = load_language(language).words
    texts = [" ".join(words[start : start + 6]) for start in range(0, 120, 6)]
    folder = render_texts(texts, tmp_path / "lines", fonts=[font(name)])
    assert pairs(folder)[1] == texts
    # With --psm 7, Tesseract 5.5 finds no line in many short Arabic ones.
    assert tesseract_cer(official(language), folder, psm=13 if language == "ara" else 7) <= 8


def test_vertical_text_is_read_by_a_vertical_model(tmp_path):
    texts = ["我们今天在学校学习中文", "世界上有很多美丽的地方"]
    folder = render_texts(
        texts, tmp_path / "lines", "--vertical", fonts=[font("Noto Serif CJK SC Regular")]
    )
    assert ocrtrain.evaluate(official("chi_sim_vert"), folder).cer < 20


def test_a_stray_vowel_sign_gets_no_dotted_circle():
    glyphs, _ = shape("\u093e", find_fonts([font("Noto Sans Devanagari Regular")]), Setting())
    assert len(glyphs) == 1


def test_a_seed_gives_the_same_lines_at_any_thread_count(tmp_path):
    def rendered(seed, threads):
        path = tmp_path / f"{seed}-{threads}.records"
        ocrtrain.render(path, lang="eng", font=[SANS, SERIF], lines=60, seed=seed, threads=threads)
        return path.read_bytes()

    assert rendered(0, 1) == rendered(0, 3) != rendered(1, 1)


@pytest.mark.parametrize(
    "flags",
    [
        ("--bold", 0.03),
        ("--slant", 0.3),
        ("--letter_spacing", 0.1),
        ("--word_spacing", 1),
        ("--features=-liga",),
        ("--size", 50),
    ],
)
def test_each_style_flag_changes_the_line(flags, tmp_path):
    plain, styled = (
        pixels_of(
            render_texts(["fine office"], tmp_path / name, *given, fonts=[SERIF]) / "0000001.png"
        )
        for name, given in (("plain", ()), ("styled", flags))
    )
    assert not np.array_equal(plain, styled)


def test_paragraphs_are_wrapped_without_loss(tmp_path):
    paragraph = " ".join(f"word{number}" for number in range(100))
    texts = pairs(render_texts([paragraph], tmp_path / "lines", "--line_length", 40))[1]
    assert " ".join(texts) == paragraph
    assert max(map(len, texts)) <= 40


def test_degraded_lines_stay_legible_and_a_preview_shows_them(tmp_path):
    words = load_language("eng").prose
    (tmp_path / "text").write_text(" ".join(words[:400]), "utf-8")
    run(
        "render",
        "--text",
        tmp_path / "text",
        "--font",
        SERIF,
        "--output",
        tmp_path / "o",
        "--preview",
        tmp_path / "p.png",
    )
    assert ocrtrain.evaluate(official("eng"), tmp_path / "o").cer < 8
    assert len(pixels_of(tmp_path / "p.png")) > 24 * 20


@pytest.mark.parametrize("name", bundled_languages())
def test_composed_lines_vary_and_cover_every_character(name):
    language = load_language(name)
    characters = language.all_characters() | {" "}
    composer, chance = Composer(language, characters), np.random.default_rng(0)
    texts = [composer.compose(chance) for _ in range(3000)]
    counts = Counter("".join(texts))
    assert len(set(texts)) > 2500
    assert counts.keys() <= characters
    assert min(counts[character] for character in characters) >= 5


def test_a_language_comes_from_a_word_list_a_model_or_a_tesseract_folder(tmp_path):
    (tmp_path / "x.wordlist").write_text("alpha\nbeta\n")
    (tmp_path / "x.punc").write_text("( )\n")
    assert load_language(str(tmp_path / "x.wordlist")).words == ["alpha", "beta"]
    assert load_language(str(tmp_path)).punctuation == ["( )"]
    assert "Haus" in load_language(str(official("deu"))).words


@pytest.mark.parametrize("source", ["--lang", "--text"])
def test_helper_processes_render_the_same_lines(source, tmp_path):
    (text := tmp_path / "text").write_text("ab\ncd 中\nef\n" * 200, "utf-8")
    flags = source, text, "--font", SANS, "--lines", 500, "--line_length", 10
    for threads in (1, 2):
        run("render", *flags, "--threads", threads, "--output", tmp_path / f"{threads}.records")
    assert (tmp_path / "1.records").read_bytes() == (tmp_path / "2.records").read_bytes()
