import json
import shutil

import numpy as np
import pytest

import ocrtrain
from ocrtrain.formats.tesseract.traineddata import read_traineddata
from tests.support import (
    SANS,
    TINY_SPEC,
    official,
    random_model,
    refusal,
    run,
    run_json,
    stock,
    tesseract_cer,
    train_briefly,
)


def tuned(lines, base, *flags):
    said = train_briefly(lines, base, "--continue_from", *flags).stderr
    return ocrtrain.load_model(base.with_suffix(".traineddata")), said


def words(model):
    return set(run_json("info", model, "--list", "words"))


def test_an_int_model_keeps_its_config_and_dictionaries(lines, tmp_path):
    (tmp_path / "a.config").write_text("preserve_interword_spaces 1\n")
    start = tmp_path / "start.traineddata"
    run("combine", tmp_path / "a.config", "--base", official("eng"), "--output", start)
    (lines / "0000001.gt.txt").write_text("ſ" + (lines / "0000001.gt.txt").read_text()[1:], "utf-8")
    model, said = tuned(lines, tmp_path / "m", start)
    assert "Before training, the eval CER is" in said
    assert model.components["config"] == b"preserve_interword_spaces 1\n"
    assert words(tmp_path / "m.traineddata") == words(start)
    assert tesseract_cer(tmp_path / "m.traineddata", lines) < 10


def test_the_learning_rate_is_obeyed(learnt, lines, tmp_path):
    moved = [
        np.linalg.norm(
            tuned(lines, tmp_path / name, learnt.traineddata, "--learning_rate", rate)[0].weights[
                "3.0"
            ]
            - learnt.model.weights["3.0"]
        )
        for name, rate in (("slow", 1e-6), ("fast", 1e-4))
    ]
    assert moved[1] / moved[0] == pytest.approx(10, rel=0.2)


def test_a_result_that_is_no_better_says_so(learnt, lines, tmp_path):
    _, said = tuned(lines, tmp_path / "m", learnt.traineddata, "--learning_rate", 1e-10)
    assert "no better than the start model" in said


def test_an_input_is_never_overwritten(learnt, lines, tmp_path):
    start = shutil.copy(learnt.traineddata, tmp_path / "m.traineddata")
    assert "m_trained.traineddata" in tuned(lines, tmp_path / "m", start)[1]
    assert start.read_bytes() == learnt.traineddata.read_bytes()


def test_an_alphabet_of_the_same_size_is_mapped_by_character(learnt, lines, tmp_path):
    other = tmp_path / "other.traineddata"
    ocrtrain.save_model(random_model(characters="abdehko012!"), other)
    model, _ = tuned(lines, tmp_path / "m", learnt.traineddata, "--traineddata", other)
    assert model.alphabet.symbols[3] == "!"
    assert ocrtrain.evaluate(model, lines).cer < 2
    export = (
        "--stop_training",
        "--continue_from",
        learnt.checkpoint,
        "--model_output",
        tmp_path / "x",
    )
    assert "is not the one" in refusal("train", *export, "--traineddata", other)


def test_a_bare_network_takes_its_alphabet_from_the_old_model(learnt, lines, tmp_path):
    run("extract", learnt.traineddata, network := tmp_path / "a.lstm")
    said = train_briefly(lines, tmp_path / "m", "--continue_from", network, status=1).stderr
    assert "--old_traineddata" in said
    model, _ = tuned(lines, tmp_path / "m", network, "--old_traineddata", learnt.traineddata)
    assert ocrtrain.evaluate(model, lines).cer < 2


def test_new_top_layers_on_frozen_lower_ones(learnt, lines, tmp_path):
    run("extract", learnt.traineddata, tmp_path / "a.lstm")
    run("charset", lines, "--output", tmp_path / "u")
    model, said = tuned(
        *(lines, tmp_path / "m", tmp_path / "a.lstm", "-U", tmp_path / "u", "--append_index", 3),
        *("--net_spec", "[Lfx20 O1c105]", "--freeze_index", 1),
    )
    assert "asks for 105 outputs, but the alphabet needs 13" in said
    assert run_json("info", tmp_path / "m.traineddata")["layers"][3:] == [
        "Lfys32",
        "Lfx20",
        "O1c13",
    ]
    assert np.array_equal(model.weights["1.1"], learnt.model.weights["1.1"])
    assert 0 < np.abs(model.weights["3.0"] - learnt.model.weights["3.0"]).max() < 0.01


def test_a_stock_checkpoint_is_imported_and_kept(learnt, lines, tmp_path):
    run("pack", lines, "--output", tmp_path / "a.lstmf")
    (tmp_path / "list").write_text(f"{tmp_path / 'a.lstmf'}\n")
    flags = (
        *("--traineddata", learnt.traineddata, "--train_listfile", tmp_path / "list"),
        *("--model_output", tmp_path / "m", "--net_spec", TINY_SPEC, "--max_iterations", 8),
    )
    stock("lstmtraining", *flags)
    theirs = (tmp_path / "m_checkpoint").read_bytes()
    assert "is from lstmtraining" in run("train", *flags).stderr
    assert (tmp_path / "m_checkpoint.stock").read_bytes() == theirs
    assert "Resuming" in run("train", *flags, "--max_iterations", 16).stderr


def test_a_word_list_becomes_a_dictionary_that_stock_reads(learnt, lines, tmp_path):
    (tmp_path / "words").write_text("bad\nhead\nzebra\n")
    _, said = tuned(lines, tmp_path / "m", learnt.traineddata, "--wordlist", tmp_path / "words")
    assert "1 of 3 entries are left out" in said
    run("combine", "-u", tmp_path / "m.traineddata", tmp_path / "p")
    stock(
        "dawg2wordlist",
        tmp_path / "p.lstm-unicharset",
        tmp_path / "p.lstm-word-dawg",
        tmp_path / "back",
    )
    assert sorted((tmp_path / "back").read_text().split()) == ["bad", "head"]
    assert "lstm-punc-dawg" in read_traineddata(tmp_path / "m.traineddata").components


def test_a_word_list_adds_to_the_dictionary_unless_it_is_to_replace_it(learnt, lines, tmp_path):
    (tmp_path / "old").write_text("bad\nhead\n")
    (tmp_path / "new").write_text("word,count\nbook,12\nhead,3\n")
    tuned(lines, tmp_path / "a", learnt.traineddata, "--wordlist", tmp_path / "old")
    flags = tmp_path / "a.traineddata", "--wordlist", tmp_path / "new"
    assert "2 words are added to the model's dictionary" in tuned(lines, tmp_path / "b", *flags)[1]
    assert words(tmp_path / "b.traineddata") == {"bad", "head", "book"}
    tuned(lines, tmp_path / "c", *flags, "--replace_words")
    assert words(tmp_path / "c.traineddata") == {"head", "book"}


def test_the_start_model_may_be_an_installed_language(lines, tmp_path):
    start = ocrtrain.load_model(official("eng"))
    assert tuned(lines, tmp_path / "m", "eng")[0].alphabet == start.alphabet


def test_rehearsal_mixes_in_lines_of_the_start_models_alphabet(learnt, lines, tmp_path):
    # A whole window of the stream, within which lines are sorted by width.
    flags = "--rehearse", "--font", SANS, "--debug_interval", -1, "--max_iterations", 64
    model, said = tuned(lines, tmp_path / "m", learnt.traineddata, *flags)
    assert said.count("File DejaVu Sans") == 16
    assert model.alphabet == learnt.model.alphabet
    assert json.loads((tmp_path / "m.metrics.jsonl").read_text().splitlines()[-1])["cer"] < 2
