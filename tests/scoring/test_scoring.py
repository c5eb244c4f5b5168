import json
import random
import re
from collections import Counter

import pytest

import ocrtrain
from ocrtrain.engines.noise import uses_minstd
from ocrtrain.formats.tesseract.traineddata import DAWG_SUFFIXES, Traineddata, read_traineddata
from ocrtrain.scoring.rates import bag_error, estimate_rate
from tests.support import (
    official,
    pairs,
    pixels_of,
    random_model,
    read_as_stock_would,
    real_data,
    run,
    run_json,
    stock,
    tesseract_reads,
)


def test_swapped_letters_count_as_errors_although_bcer_forgives_them(learnt, lines):
    (reading,) = ocrtrain.recognize(learnt.model, [image := lines / "0000001.png"])
    image.with_suffix(".gt.txt").write_text(reading.text[::-1])
    result = ocrtrain.evaluate(learnt.model, image)
    assert result.cer > 20
    assert result.bcer == bag_error("ab", "ba") == 0


def test_the_bag_error_counts_what_either_text_has_more_of():
    chance = random.Random(0)
    for _ in range(300):
        truth, reading = (chance.choices([0, 1, 2, 500, "a", "ß"], k=n) for n in (12, 9))
        ours, theirs = Counter(truth), Counter(reading)
        unmatched = (ours - theirs).total() + (theirs - ours).total()
        assert bag_error(truth, reading) == min(1, unmatched / len(truth))


def test_bcer_and_bwer_equal_lstmevals(learnt, lines, tmp_path):
    for file in sorted(lines.glob("*.gt.txt"))[::2]:
        file.write_text("ab " + file.read_text()[2:].strip())
    run("pack", lines, "--output", tmp_path / "a.lstmf")
    (tmp_path / "list").write_text(f"{tmp_path / 'a.lstmf'}\n")
    flags = "--model", learnt.traineddata, "--eval_listfile", tmp_path / "list"
    theirs = re.search(r"BCER eval=([\d.]+), BWER eval=([\d.]+)", stock("lstmeval", *flags).stderr)
    ours = run_json("eval", *flags)
    assert [ours["bcer"], ours["bwer"]] == pytest.approx(
        list(map(float, theirs.groups())), abs=0.01
    )
    assert ours["cer_interval"][0] < ours["cer"] < ours["cer_interval"][1]
    assert ours["confusions"][0]["times"] >= 1


def test_the_interval_narrows_with_the_root_of_the_lines():
    few, many = (estimate_rate([0, 2] * n, [50, 50] * n) for n in (50, 200))
    assert (few.high - few.low) / (many.high - many.low) == pytest.approx(2, rel=0.01)


def test_two_models_are_compared_on_the_same_lines(learnt, eval_lines, tmp_path):
    ocrtrain.save_model(random_model(), poor := tmp_path / "poor.traineddata")
    flags = "eval", "--eval_listfile", eval_lines, "--model", learnt.traineddata, "--model"
    assert f"{learnt.traineddata} is better" in run(*flags, poor).stdout
    assert "within noise" in run(*flags, learnt.checkpoint).stdout


def test_json_gives_each_characters_confidence_and_place(learnt, eval_lines):
    image = eval_lines / "0000001.png"
    record = json.loads(run("recognize", "--model", learnt.traineddata, "--json", image).stdout)
    characters, width = record["characters"], pixels_of(image).shape[1]
    assert "".join(c["text"] for c in characters) == record["text"]
    assert all(0.2 < c["confidence"] <= 1 and c["left"] < c["right"] <= width for c in characters)
    assert sorted(characters, key=lambda c: c["left"]) == characters
    assert characters[-1]["right"] > 0.85 * width


def test_a_wrong_transcription_is_the_first_suspect(learnt, lines):
    text = (file := lines / "0000007.gt.txt").read_text().strip()
    file.write_text(wrong := ("k" if text[0] != "k" else "o") + text[1:])
    first = run_json("check", lines, "--model", learnt.traineddata)["suspects"][0]
    assert (first["source"], first["truth"], first["reading"]) == (
        str(lines / "0000007.png"),
        wrong,
        text,
    )


@pytest.mark.parametrize(
    "model",
    [lambda: official("eng"), lambda: real_data("models/fra.traineddata")],
    ids=["int", "float"],
)
def test_official_models_read_real_scans_as_in_stock(model, tmp_path):
    parts = read_traineddata(model()).components
    kept = {suffix: data for suffix, data in parts.items() if suffix not in DAWG_SUFFIXES}
    (path := tmp_path / "bare.traineddata").write_bytes(Traineddata(kept).to_bytes())
    images = pairs(real_data("lines/english-uw3/eval"))[0]
    ours = read_as_stock_would(path, images)
    assert sum(map(str.__eq__, ours, tesseract_reads(path, images))) >= 97


def test_the_releases_of_tesseract_are_told_apart():
    versions = None, "4.1", "5.0.0-alpha", "5.3.0", "5.5.0", "5.5.1", "6.0"
    assert [v for v in versions if uses_minstd(v)] == ["5.0.0-alpha", "5.3.0", "5.5.0"]
    with pytest.raises(ocrtrain.UsageError, match="--as_tesseract"):
        uses_minstd("latest")
