"""The config of a trained model, on every path to one, with stock `tesseract` as the judge."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrtrain
from ocrtrain.formats.checkpoint import read_checkpoint, write_checkpoint
from ocrtrain.formats.tesseract.config import overruling_settings, parse_config, trained_config
from ocrtrain.formats.tesseract.traineddata import read_traineddata
from ocrtrain.scans.pages import Scan
from ocrtrain.tesseract.runner import Tesseract, _companions
from tests.scans.making import TEXTS, printed
from tests.support import (
    official,
    pairs,
    read_as_stock_would,
    render_texts,
    run,
    stock,
    tesseract_reads,
    train_briefly,
)

HARMFUL = b"tessedit_char_blacklist 1\ntessedit_load_sublangs eng\ntextord_min_linesize 2\n"


def with_config(model, config, path):
    ocrtrain.save_model(replace(model, components={**model.components, "config": config}), path)
    return path


def config_of(path):
    return parse_config(read_traineddata(path).components.get("config", b""))


@pytest.mark.parametrize(
    ("symbols", "given", "expected"),
    [
        ("abc", b"", b""),
        ("कखa", b"x 1", b"x 1\npageseg_devanagari_split_strategy 1\n"),
        ("بت1", b"", b"textord_noise_rejrows 0\n"),
        ("بت1", b"textord_noise_rejrows 1", b"textord_noise_rejrows 1"),
        ("بت1", b"#textord_noise_rejrows", b"#textord_noise_rejrows\ntextord_noise_rejrows 0\n"),
        ("abcdefghi中", b"", b"preserve_interword_spaces 1\n"),
        ("abc", b"a 1\r\ntessedit_char_whitelist\tab\r\nb 2\r\n", b"a 1\r\nb 2\r\n"),
        ("abc", b"tessedit_pageseg_mode 5\nuser_words_suffix special-words", b""),
        ("abc", b"tessedit_ocr_engine_mode\t1\n", b"tessedit_ocr_engine_mode\t1\n"),
        ("abc", b"tessedit_ocr_engine_mode 0\n", b""),
        ("abc", b"# tessedit_load_sublangs srp\n", b"# tessedit_load_sublangs srp\n"),
    ],
)
def test_what_is_dropped_kept_and_added(symbols, given, expected):
    assert trained_config({"config": given}, symbols) == expected


def test_the_legacy_engine_is_switched_off_if_its_parts_are_carried():
    parts = {"inttemp": b"x", "config": b"tessedit_ocr_engine_mode 2\n"}
    assert trained_config(parts, "abc") == b"tessedit_ocr_engine_mode 1\n"


@given(st.lists(st.sampled_from([*HARMFUL.split(), b" ", b"\n", b"\r", b"#", b"\xff", b"\x1c"])))
def test_any_config_is_settled_by_one_application(pieces):
    once = trained_config({"config": b"".join(pieces)}, "a中")
    assert not overruling_settings(once)
    assert trained_config({"config": once}, "a中") == once


def test_a_model_fine_tuned_from_hindi_prints_the_digit_one(tmp_path):
    lines = render_texts(["1947 2011", "1815 310", "12 1066"], tmp_path / "lines")
    said = train_briefly(lines, tmp_path / "m", "--continue_from", official("hin")).stderr
    assert "loses `tessedit_char_blacklist 1`" in said
    images, texts = pairs(lines)
    model = tmp_path / "m.traineddata"
    assert tesseract_reads(model, images) == read_as_stock_would(model, images) == texts
    assert "tosp_old_to_method" in config_of(model)


def test_every_way_of_exporting_gives_the_trained_config(learnt, lines, tmp_path):
    start = with_config(learnt.model, HARMFUL, tmp_path / "start.traineddata")
    run("extract", start, tmp_path / "a.lstm")
    train_briefly(lines, tmp_path / "old", "--continue_from", start)
    stored = read_checkpoint(old := tmp_path / "old_checkpoint")
    model = replace(stored.model, components={"config": HARMFUL})
    write_checkpoint(old, replace(stored, model=model))
    run("export", old, "--output", tmp_path / "a.traineddata")
    run("install", old, "--name", "b", "--tessdata_dir", tmp_path)
    for name, source in (("c", learnt.checkpoint), ("d", tmp_path / "a.lstm")):
        flags = "--traineddata", start, "--model_output", tmp_path / f"{name}.traineddata"
        run("train", "--stop_training", "--continue_from", source, *flags)
    train_briefly(lines, tmp_path / "e", "--traineddata", start)
    train_briefly(lines, tmp_path / "old", "--continue_from", start, "--max_iterations", 24)
    for name in ("a", "b", "c", "d", "e", "old"):
        assert config_of(tmp_path / f"{name}.traineddata") == {"textord_min_linesize": "2"}


def test_converting_a_finished_model_keeps_its_config(learnt, tmp_path):
    start = with_config(learnt.model, HARMFUL, tmp_path / "start.traineddata")
    run("export", start, "--int", "--output", tmp_path / "int.traineddata")
    assert config_of(tmp_path / "int.traineddata") == parse_config(HARMFUL)


def texts_read(model, **options):
    with Tesseract(model, **options) as tesseract:
        return [line.text for line in tesseract.read(Scan(np.asarray(printed()), 300)).lines]


def test_drafts_are_not_censored_but_pages_are_scored_as_users_get_them(tmp_path):
    english = ocrtrain.load_model(official("eng"))
    model = with_config(english, b"tessedit_char_blacklist e\n", tmp_path / "m.traineddata")
    assert texts_read(model) == TEXTS
    assert "e" not in "".join(texts_read(model, own_config=True))


def test_pages_are_scored_with_the_models_that_other_models_load(learnt, tmp_path):
    with_config(learnt.model, b"tessedit_load_sublangs first+eng", tmp_path / "next.traineddata")
    config = b"tessedit_load_sublangs next+absent+../escape\n"
    first = with_config(learnt.model, config, tmp_path / "first.traineddata")
    (tmp_path / "eng.traineddata").write_bytes(official("eng").read_bytes())
    printed().save(page := tmp_path / "page.png", dpi=(300, 300))
    flags = "--tessdata-dir", tmp_path, "-l", "first"
    printed_by_stock = stock("tesseract", page, "stdout", *flags).stdout.split()
    assert " ".join(texts_read(first, own_config=True)).split() == printed_by_stock
    # Tesseract 5.3.0 ignores the setting, so that alone would prove nothing there.
    files = _companions(config, first)
    assert files.keys() == {"next.traineddata", "eng.traineddata"}


def test_reading_lines_says_that_such_a_config_is_not_applied(learnt, lines, tmp_path):
    model = with_config(learnt.model, HARMFUL, tmp_path / "m.traineddata")
    for words in (("eval", "--eval_listfile", lines), ("recognize", lines / "0000001.png")):
        assert "tessedit_char_blacklist" in run(*words, "--model", model).stderr
        assert "config" not in run(*words, "--model", learnt.traineddata).stderr
