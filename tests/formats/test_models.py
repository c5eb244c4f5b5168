import struct
import zipfile

import numpy as np
import pytest

import ocrtrain
from ocrtrain.formats.checkpoint import Checkpoint, write_checkpoint
from ocrtrain.formats.records import Records, write_records
from ocrtrain.formats.tesseract.lstm import lstm_to_bytes, parse_lstm
from ocrtrain.formats.tesseract.recoder import recoder_to_bytes
from ocrtrain.formats.tesseract.traineddata import Traineddata, read_traineddata
from tests.support import (
    official,
    pairs,
    random_model,
    refusal,
    run,
    run_json,
    stock,
    tesseract_cer,
    tesseract_reads,
)


def assert_same(found, expected):
    assert (found.network, found.alphabet) == (expected.network, expected.alphabet)
    for name, matrix in expected.weights.items():
        assert np.array_equal(found.weights[name], matrix)


@pytest.mark.parametrize("language", ["eng", "frk", "hin", "ara", "chi_sim", "kor"])
def test_an_official_model_loads_saves_and_repacks(language, tmp_path):
    model = ocrtrain.load_model(path := official(language))
    ocrtrain.save_model(model, tmp_path / "saved.traineddata")
    assert_same(ocrtrain.load_model(tmp_path / "saved.traineddata"), model)
    run("combine", "-u", path, tmp_path / "parts.")
    run("combine", tmp_path / "parts.")
    assert (tmp_path / "parts.traineddata").read_bytes() == path.read_bytes()


def test_a_big_endian_model_is_read_by_us_and_by_stock(learnt, eval_lines, tmp_path):
    parts = read_traineddata(learnt.traineddata).components
    parts["lstm"] = lstm_to_bytes(parse_lstm(parts["lstm"], "lstm"), ">")
    parts["lstm-recoder"] = recoder_to_bytes(learnt.model.alphabet.codes, ">")
    (path := tmp_path / "big.traineddata").write_bytes(Traineddata(parts, ">").to_bytes())
    assert path.read_bytes()[:4] == struct.pack(">I", 24)
    assert_same(ocrtrain.load_model(path), learnt.model)
    assert tesseract_cer(path, eval_lines) == tesseract_cer(learnt.traineddata, eval_lines)


def test_our_big_endian_files_are_read(eval_lines, tmp_path):
    write_checkpoint(tmp_path / "big.checkpoint", Checkpoint(random_model()), order=">")
    assert_same(ocrtrain.load_model(tmp_path / "big.checkpoint"), random_model())
    ocrtrain.pack(eval_lines, tmp_path / "little.records")
    little = Records(tmp_path / "little.records")
    with write_records(tmp_path / "big.records", ">") as add:
        add(little.record(3), little.png(3))
    big = Records(tmp_path / "big.records")
    assert (big.record(0), big.png(0)) == (little.record(3), little.png(3))


def test_a_zip_is_read_and_its_names_are_never_paths(learnt, tmp_path):
    (tmp_path / "inner").mkdir()
    with zipfile.ZipFile(path := tmp_path / "inner" / "z.traineddata", "w") as archive:
        for suffix, data in read_traineddata(learnt.traineddata).components.items():
            archive.writestr(f"../escaped.{suffix}", data)
    assert_same(ocrtrain.load_model(path), learnt.model)
    run("combine", "-u", path, tmp_path / "inner" / "z")
    assert not list(tmp_path.rglob("escaped*"))


def test_the_alpha_form_brings_its_own_alphabet(learnt, eval_lines, tmp_path):
    parts = read_traineddata(learnt.traineddata).components
    spec = parts["lstm"].rindex(b"[1,24,0,1") - 4
    old = parts["lstm"][:spec] + parts["lstm-unicharset"] + parts["lstm"][spec:]
    (tmp_path / "old.lstm").write_bytes(old := old + parts["lstm-recoder"])
    (tmp_path / "old.traineddata").write_bytes(Traineddata({"lstm": old}).to_bytes())
    assert_same(ocrtrain.load_model(tmp_path / "old.lstm"), learnt.model)
    assert_same(ocrtrain.load_model(tmp_path / "old.traineddata"), learnt.model)
    assert tesseract_cer(tmp_path / "old.traineddata", eval_lines) < 3


def test_quantising_equals_stocks(learnt, eval_lines, tmp_path):
    theirs, ours = tmp_path / "theirs.traineddata", tmp_path / "ours.traineddata"
    theirs.write_bytes(learnt.traineddata.read_bytes())
    stock("combine_tessdata", "-c", theirs)
    run(
        *("train", "--stop_training", "--convert_to_int=true"),
        *("--continue_from", learnt.checkpoint, "--model_output", ours),
    )
    assert run_json("info", ours)["int"]
    expected = ocrtrain.load_model(theirs).weights
    for name, matrix in ocrtrain.load_model(ours).weights.items():
        assert np.allclose(matrix, expected[name], rtol=1e-6, atol=0)
    images = pairs(eval_lines)[0]
    assert tesseract_reads(ours, images) == [r.text for r in ocrtrain.recognize(ours, images)]


def test_an_unknown_component_passes_through(learnt, tmp_path):
    parts = read_traineddata(learnt.traineddata).components | {"slot-26": b"future"}
    (tmp_path / "a.traineddata").write_bytes(Traineddata(parts).to_bytes())
    ocrtrain.save_model(ocrtrain.load_model(tmp_path / "a.traineddata"), tmp_path / "b.traineddata")
    assert read_traineddata(tmp_path / "b.traineddata").components == parts


def test_a_starter_is_no_model(learnt, lines, tmp_path):
    run("charset", lines, "--output", tmp_path / "u")
    run("starter", "--input_unicharset", tmp_path / "u", "--lang", "s", "--output_dir", tmp_path)
    starter = tmp_path / "s" / "s.traineddata"
    assert "holds no network" in refusal("eval", "--model", starter, "--eval_listfile", lines)
