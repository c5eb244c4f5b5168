"""extract, combine, charset and starter, against the stock tools."""

import shutil

import pytest

import ocrtrain
from ocrtrain.formats.models import load_starter
from ocrtrain.formats.tesseract.dawg import build_dawg
from ocrtrain.formats.tesseract.traineddata import read_traineddata
from ocrtrain.formats.tesseract.unicharset import parse_unicharset
from tests.support import official, random_model, real_data, refusal, run, run_json, stock


def symbols(path):
    return parse_unicharset(path.read_bytes(), path)


def test_a_missing_empty_or_unfitting_component_leaves_the_model_untouched(learnt, tmp_path):
    model = shutil.copy(learnt.traineddata, tmp_path / "m.traineddata")
    (tmp_path / "empty.lstm").touch()
    ocrtrain.save_model(random_model(), tmp_path / "other.traineddata")
    run("extract", tmp_path / "other.traineddata", tmp_path / "other.lstm")
    for part, cause in (("gone", "cannot be read"), ("empty", "is empty"), ("other", "5 outputs")):
        assert cause in refusal("combine", "-o", model, tmp_path / f"{part}.lstm")
        assert model.read_bytes() == learnt.traineddata.read_bytes()


@pytest.mark.parametrize(("word", "entries"), [((3, 4), 20), ((3, 300), 400)])
def test_a_dictionary_for_another_alphabet_is_refused(word, entries, tmp_path):
    (dawg := tmp_path / "a.lstm-word-dawg").write_bytes(build_dawg([word], entries).to_bytes())
    said = refusal("combine", dawg, "--base", official("eng"), "--output", tmp_path / "m")
    assert f"unicharset of {entries} entries" in said


def test_the_forms_of_combine_tessdata_give_its_results(learnt, tmp_path):
    (tmp_path / "a.config").write_text("a 1\n")
    for name, tool in (
        ("ours", lambda *a: run("combine", *a)),
        ("stock", lambda *a: stock("combine_tessdata", *a)),
    ):
        model = shutil.copy(learnt.traineddata, tmp_path / f"{name}.traineddata")
        tool("-o", model, tmp_path / "a.config")
        tool("-e", model, tmp_path / f"{name}.lstm")
    for suffix in ("lstm", "traineddata"):
        assert (tmp_path / f"ours.{suffix}").read_bytes() == (
            tmp_path / f"stock.{suffix}"
        ).read_bytes()
    assert "0:config:size=4, offset=196" in run("combine", "-d", model).stdout
    run("combine", "-c", model)
    assert "Lbx48 O1c13], int_mode=1" in run("combine", "-l", model).stdout


@pytest.mark.parametrize("mode", [1, 2, 3])
def test_a_unicharset_has_stocks_entries(mode, tmp_path):
    (text := tmp_path / "text").write_text("Größe q\u0303, 12\nहिन्दी क्षेत्र\n한글 中文\n", "utf-8")
    run("charset", text, "--norm_mode", mode, "--output", tmp_path / "ours")
    stock(
        "unicharset_extractor", "--norm_mode", mode, "--output_unicharset", tmp_path / "stock", text
    )
    assert symbols(tmp_path / "ours") == symbols(tmp_path / "stock")


def test_merging_keeps_the_earlier_ids(tmp_path):
    for name in ("ba", "cb"):
        (tmp_path / "text").write_text(name)
        run("charset", tmp_path / "text", "--output", tmp_path / name)
    run("stock", "merge_unicharsets", tmp_path / "ba", tmp_path / "cb", tmp_path / "both")
    assert symbols(tmp_path / "both")[3:] == ("b", "a", "c")


@pytest.mark.parametrize("words", ["한글\n국어\nab\n", "中文\n字宇\nab\n"], ids=["Hangul", "Han"])
def test_a_starter_has_stocks_recoder_and_dictionaries(words, tmp_path):
    lists = {"words": words, "numbers": " . \n", "puncs": "( )\n ,\n"}
    (tmp_path / "text").write_text(f"{words}1.(,)", "utf-8")
    run("charset", tmp_path / "text", "--output", tmp_path / "u")
    flags = [
        "--input_unicharset",
        tmp_path / "u",
        "--script_dir",
        real_data("langdata"),
        "--output_dir",
        tmp_path,
    ]
    for name, rows in lists.items():
        (tmp_path / name).write_text(rows, "utf-8")
        flags += [f"--{name}", tmp_path / name]
    run("starter", *flags, "--lang", "a")
    stock("combine_lang_model", *flags, "--lang", "b")
    ours, theirs = (tmp_path / name / f"{name}.traineddata" for name in "ab")
    assert load_starter(ours).alphabet == load_starter(theirs).alphabet
    assert read_traineddata(ours).components.keys() == read_traineddata(theirs).components.keys()
    for name, rows in lists.items():
        for starter in (ours, theirs):
            assert sorted(run_json("info", starter, "--list", name)) == sorted(rows.splitlines())


def test_a_missing_word_list_is_refused_except_under_stocks_name(lines, tmp_path):
    run("charset", lines, "--output", tmp_path / "u")
    flags = "--input_unicharset", tmp_path / "u", "--lang", "s", "--output_dir", tmp_path
    assert "typo.txt" in refusal("starter", *flags, "--words", tmp_path / "typo.txt")
    assert not (tmp_path / "s").exists()
    run("stock", "combine_lang_model", *flags, "--words", tmp_path / "typo.txt")
    assert (tmp_path / "s" / "s.traineddata").exists()
