import re

import pytest

import ocrtrain
from tests.support import official, refusal, run, run_json, tesseract_cer


def test_an_int_model_is_small_runs_in_tesseract_and_its_cost_is_told(learnt, eval_lines, tmp_path):
    output = tmp_path / "m.traineddata"
    flags = "--int", "--output", output, "--eval_listfile", eval_lines
    said = run("export", learnt.checkpoint, *flags).stdout
    assert ocrtrain.load_model(output).is_int
    assert output.stat().st_size < learnt.traineddata.stat().st_size / 4
    assert f"{output.stat().st_size:,} bytes" in said
    before, after = (ocrtrain.evaluate(m, eval_lines) for m in (learnt.traineddata, output))
    assert f"from {before.cer:.2f} % to {after.cer:.2f} %" in said
    assert tesseract_cer(output, eval_lines) < 5


def test_an_installed_int_model_becomes_a_float_one_with_its_dictionaries(tmp_path):
    parent = ocrtrain.load_model(official("eng"))
    run("export", "eng", "--output", tmp_path / "m.traineddata")
    model = ocrtrain.load_model(tmp_path / "m.traineddata")
    assert (parent.is_int, model.is_int) == (True, False)
    assert model.components["lstm-word-dawg"] == parent.components["lstm-word-dawg"]


def test_nothing_is_written_over_the_model_or_with_missing_lines(learnt, tmp_path):
    before = learnt.traineddata.read_bytes()
    refusal("export", learnt.traineddata, "--int", "--output", learnt.traineddata, status=2)
    flags = "--output", tmp_path / "m.traineddata", "--eval_listfile", tmp_path / "absent"
    assert "absent" in refusal("export", learnt.traineddata, *flags)
    assert (learnt.traineddata.read_bytes(), list(tmp_path.iterdir())) == (before, [])


def test_eval_and_its_report_give_the_share_of_lines_without_an_error(learnt, lines, tmp_path):
    for text in sorted(lines.glob("*.gt.txt"))[:6]:
        text.write_text("a")
    scores = ocrtrain.evaluate(learnt.traineddata, lines).scores
    right = 100 * sum(score.truth == score.reading for score in scores) / 24
    assert 50 < right <= 75
    flags = "eval", "--model", learnt.traineddata, "--eval_listfile", lines
    assert run_json(*flags)["line_accuracy"] == pytest.approx(right)
    said = run(*flags, "--report", tmp_path / "r.html").stdout
    for text in (said, (tmp_path / "r.html").read_text("utf-8")):
        assert re.search(rf"{right:.1f}0? %", text)
