"""What a run promises: learning, its files, its evaluations, and the choice of model."""

import json

import pytest

import ocrtrain
from ocrtrain.training.optim.schedule import Schedule
from ocrtrain.training.setup import memory
from tests.support import (
    SANS,
    SMALL_SPEC,
    TINY_SPEC,
    font,
    random_texts,
    render_texts,
    run,
    run_json,
    tesseract_cer,
    train_briefly,
)


def evaluations(base):
    rows = map(json.loads, base.with_suffix(".metrics.jsonl").read_text().splitlines())
    return [row["lines"] for row in rows if row["kind"] == "eval"]


def test_a_small_run_learns_and_stock_tesseract_reads_its_model(learnt, eval_lines):
    assert learnt.cer < 3
    for psm in (7, 13):
        assert tesseract_cer(learnt.traineddata, eval_lines, psm) < 3
    assert (
        run_json("eval", "--model", learnt.checkpoint, "--eval_listfile", eval_lines)["cer"]
        == learnt.cer
    )


def test_it_leaves_the_promised_files(learnt):
    folder = learnt.traineddata.parent
    assert {"m_checkpoint", "m.metrics.jsonl", "m.report.html"} <= {
        f.name for f in folder.iterdir()
    }
    assert 1 <= len(list(folder.glob("m_*_*_*.checkpoint"))) <= 3


def test_every_due_evaluation_is_reported(lines, tmp_path):
    said = train_briefly(
        lines, tmp_path / "m", "--eval_interval", 20, "--max_iterations", 101, "--batch_size", 8
    ).stderr
    assert evaluations(tmp_path / "m") == [24, 40, 64, 80, 101]
    assert said.count("Evaluation at line") == 5
    assert "/101/101, mean rms=" in said


def test_without_a_limit_it_stops_when_no_better(lines, tmp_path):
    events = []
    result = ocrtrain.train(
        lines, tmp_path / "m", net_spec=TINY_SPEC, batch_size=32, on_event=events.append
    )
    best = min((e for e in events if isinstance(e, ocrtrain.Evaluated)), key=lambda e: e.cer)
    assert result.finished
    # It waits for 30 % of the run, or for 3,000 lines, and then cools down for 30 % more.
    assert 3000 < result.lines < 2 * best.lines + 6000


def test_the_target_error_rate_is_compared_with_eval(training_lines, tmp_path):
    result = ocrtrain.train(
        training_lines,
        tmp_path / "m",
        net_spec=SMALL_SPEC,
        target_error_rate=40,
        max_iterations=9000,
    )
    assert result.cer <= 40
    assert result.lines < 9000


def test_a_negative_limit_counts_passes(lines, tmp_path):
    train_briefly(lines, tmp_path / "m", "--max_iterations", -2, "--no_holdout")
    assert evaluations(tmp_path / "m") == [48]


def test_the_schedule_warms_holds_cools_and_warms_again_when_extended():
    schedule = Schedule()
    schedule.set_limit(1000, 0)
    assert [round(schedule.rate(n, 8), 1) for n in (0, 300, 700, 992)] == [0.1, 1, 0.5, 0]
    schedule.set_limit(2000, 1000)
    assert [round(schedule.rate(n, 8), 1) for n in (1000, 1300, 1700)] == [0.1, 1, 0.5]


def test_a_large_batch_makes_one_update(lines, tmp_path):
    events = []
    ocrtrain.train(
        lines,
        tmp_path / "m",
        net_spec=TINY_SPEC,
        batch_size=800,
        max_iterations=1600,
        on_event=events.append,
    )
    assert [event.lines for event in events if isinstance(event, ocrtrain.Progress)] == [800, 1600]


def test_the_image_cache_changes_no_result(lines, tmp_path):
    for name, megabytes in (("a", 0), ("b", 100)):
        train_briefly(lines, tmp_path / name, "--max_image_MB", megabytes)
    assert (tmp_path / "a.traineddata").read_bytes() == (tmp_path / "b.traineddata").read_bytes()


def test_a_network_that_cannot_fit_is_refused_with_the_estimate(lines, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 2e9)
    spec = "[1,36,0,1 Mp3,3 Lfys48 Lfx4000 O1c1]"
    said = train_briefly(lines, tmp_path / "m", "--net_spec", spec, status=1).stderr
    assert "GB, but 2.0 GB may be used" in said
    assert "smaller layers" in said


@pytest.mark.parametrize("mixed", [False, True])
def test_lines_are_rendered_on_the_way(mixed, lines, tmp_path):
    (tmp_path / "text").write_text("the quick brown fox\n")
    said = run(
        *("train", "--text", tmp_path / "text", "--font", SANS, "--model_output", tmp_path / "m"),
        *("--net_spec", SMALL_SPEC, "--max_iterations", 32, "--debug_interval", -1),
        *(("--train_listfile", lines) if mixed else ()),
    ).stderr
    assert said.count("File DejaVu Sans") == (16 if mixed else 32)


def test_tesseract_prints_chinese_without_spaces_of_its_own(tmp_path):
    fonts = [font("Noto Sans CJK SC Regular")]
    training, evaluation = (
        render_texts(random_texts("一人大中口山川", n, n, words=2), tmp_path / str(n), fonts=fonts)
        for n in (200, 20)
    )
    train_briefly(training, tmp_path / "m", "--net_spec", SMALL_SPEC, "--max_iterations", 2500)
    assert tesseract_cer(tmp_path / "m.traineddata", evaluation) < 3


@pytest.mark.parametrize("name", ["book.traineddata", "book.TrainedData", "book"])
def test_the_output_may_be_named_as_the_models_file(name, lines, tmp_path):
    train_briefly(lines, tmp_path / "out" / name)
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"book.traineddata", "book_checkpoint", "book.report.html"} <= names
    assert sum("traineddata" in each.lower() for each in names) == 1


def test_a_run_that_is_stored_under_the_whole_name_resumes(lines, tmp_path):
    train_briefly(lines, tmp_path / "old")
    (tmp_path / "old_checkpoint").rename(tmp_path / "book.traineddata_checkpoint")
    said = train_briefly(lines, tmp_path / "book.traineddata", "--max_iterations", 24).stderr
    assert "at line 16" in said
    assert [path.name for path in tmp_path.glob("book*.traineddata")] == ["book.traineddata"]


def test_an_output_needs_a_name_before_its_suffix(lines, tmp_path):
    said = train_briefly(lines, tmp_path / ".traineddata", status=2).stderr
    assert "start of file names" in said
