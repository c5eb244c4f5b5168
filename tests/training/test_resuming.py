"""No failure loses a run, and resuming equals never having stopped."""

import errno
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import ocrtrain
from ocrtrain.engines.cpu.engine import CpuEngine
from ocrtrain.formats.checkpoint import read_checkpoint
from ocrtrain.training.evaluator import Evaluator
from ocrtrain.training.files import RunFiles
from tests.support import COMMAND, ROOT, SANS, SMALL_SPEC, TINY_SPEC, run, run_json, train_briefly

OPTIONS = {"net_spec": TINY_SPEC, "max_iterations": 600, "eval_interval": 100, "threads": 2}


def train_until(lines, base, stop_at=10**9, **options):
    stop = threading.Event()
    return ocrtrain.train(
        lines,
        base,
        stop=stop,
        on_event=lambda e: e.lines >= stop_at and stop.set(),
        **OPTIONS | options,
    )


@pytest.mark.parametrize(
    "options", [{}, {"as_int": True}, {"lang": "eng", "font": [SANS], "max_iterations": 480}]
)
def test_resuming_equals_an_unbroken_run(options, lines, tmp_path):
    unbroken = train_until(lines, tmp_path / "a", **options)
    for stop_at in (30, 100, 430):
        assert not train_until(lines, tmp_path / "b", stop_at, **options).finished
    resumed = train_until(lines, tmp_path / "b", **options)
    assert resumed.traineddata.read_bytes() == unbroken.traineddata.read_bytes()
    other_seed = train_until(lines, tmp_path / "c", seed=1, **options)
    assert other_seed.traineddata.read_bytes() != unbroken.traineddata.read_bytes()


def test_killing_at_random_moments_changes_no_byte(training_lines, tmp_path):
    script = ROOT / "scripts" / "kill_and_resume.py"
    flags = "--train_listfile", training_lines, "--net_spec", SMALL_SPEC, "--max_iterations", "3000"
    done = subprocess.run(
        [sys.executable, script, "--kills", "3", *flags],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "byte-identical" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_saves_and_says_how_to_resume(name, lines, tmp_path):
    flags = "--train_listfile", lines, "--model_output", tmp_path / "m", "--net_spec", TINY_SPEC
    with subprocess.Popen(
        [*COMMAND, "train", *flags], stderr=subprocess.PIPE, text=True
    ) as process:
        next(row for row in process.stderr if row.startswith("At iteration"))
        process.send_signal(getattr(signal, name))
        assert "Run the same command again to resume" in process.stderr.read()
    assert process.returncode == 1
    assert run_json("info", tmp_path / "m_checkpoint")["lines_trained"] >= 100


def test_a_failing_evaluation_costs_no_training_and_is_repeated(lines, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Evaluator, "evaluate", lambda *_: 1 / 0)
        with pytest.raises(ocrtrain.TrainingError, match="evaluation at line 100 failed"):
            train_until(lines, tmp_path / "a")
    assert run_json("info", tmp_path / "a_checkpoint")["lines_trained"] == 100
    results = [train_until(lines, tmp_path / name).traineddata.read_bytes() for name in "ab"]
    assert results[0] == results[1]
    assert '"kind": "eval", "lines": 100' in (tmp_path / "a.metrics.jsonl").read_text()


def test_a_full_disk_is_reported_and_leaves_the_last_checkpoint(lines, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    train_briefly(lines, tmp_path / "m")
    before = {file: file.read_bytes() for file in tmp_path.glob("*m*")}
    monkeypatch.setattr(os, "fsync", full)
    said = train_briefly(lines, tmp_path / "m", "--max_iterations", 32, status=1).stderr
    assert "No space left on device" in said
    assert {file: file.read_bytes() for file in tmp_path.glob("*m*")} == before


def test_an_unwritable_folder_is_reported_before_training(lines, tmp_path):
    (tmp_path / "file").touch()
    said = train_briefly(lines, tmp_path / "file" / "m", status=1).stderr
    assert "cannot be written" in said
    assert "At iteration" not in said


def test_two_runs_cannot_both_write(lines, tmp_path):
    with RunFiles.at(tmp_path / "m").locked():
        assert "another run is writing" in train_briefly(lines, tmp_path / "m", status=1).stderr


def test_raising_the_limit_continues_with_other_settings(lines, tmp_path):
    train_briefly(lines, tmp_path / "m")
    assert "This run is complete" in train_briefly(lines, tmp_path / "m").stderr
    changes = "--max_iterations", 40, "--batch_size", 3, "--threads", 1, "--learning_rate", 0.001
    assert "of 40." in train_briefly(lines, tmp_path / "m", *changes).stdout


def test_a_damaged_checkpoint_is_kept_and_the_previous_one_resumed(lines, tmp_path):
    for limit in (16, 32):
        train_briefly(lines, tmp_path / "m", "--max_iterations", limit)
    (path := tmp_path / "m_checkpoint").write_bytes(damaged := path.read_bytes()[:900])
    said = train_briefly(lines, tmp_path / "m", "--max_iterations", 48).stderr
    assert "Resuming from" in said
    assert (tmp_path / "m_checkpoint.damaged").read_bytes() == damaged


def test_a_damaged_checkpoint_without_a_previous_one_stops_the_run(lines, tmp_path):
    (tmp_path / "m_checkpoint").write_bytes(b"")
    assert "m_checkpoint: it is empty" in train_briefly(lines, tmp_path / "m", status=1).stderr
    assert (tmp_path / "m_checkpoint").read_bytes() == b""


def test_another_runs_checkpoint_is_refused_with_the_difference(
    learnt, lines, training_lines, tmp_path
):
    train_briefly(lines, tmp_path / "m")
    for flags, named in (
        (("--net_spec", SMALL_SPEC), "--net_spec: then"),
        (("--train_listfile", training_lines), "the training lines: then 24 lines"),
        (("--continue_from", learnt.traineddata), "--continue_from: then not given"),
    ):
        said = train_briefly(lines, tmp_path / "m", *flags, status=1).stderr
        assert named in said
        assert "another --model_output" in said


def spoil_gradients(monkeypatch, spoilt_calls):
    real, calls = CpuEngine.gradients, iter(range(10**6))

    def spoilt(*arguments):
        result = real(*arguments)
        if next(calls) in spoilt_calls:
            result.matrices["4"][0, 0] = np.nan
        return result

    monkeypatch.setattr(CpuEngine, "gradients", spoilt)


def test_a_gradient_that_is_not_finite_costs_only_its_batch(lines, tmp_path, monkeypatch):
    spoil_gradients(monkeypatch, {20, 21, 41})
    said = train_briefly(lines, tmp_path / "m", "--max_iterations", 240).stderr
    assert "at line 168 is not finite. That batch is skipped" in said
    assert "Going back" not in said


def test_three_such_gradients_in_a_row_roll_back_and_lower_the_rate(lines, tmp_path, monkeypatch):
    spoil_gradients(monkeypatch, {39, 40, 41})
    said = train_briefly(
        lines, tmp_path / "m", "--max_iterations", 240, "--eval_interval", 100
    ).stderr
    assert "no longer finite at line 168. Going back to the weights of line 100" in said
    assert run_json("info", tmp_path / "m_checkpoint")["lines_trained"] == 240


def test_a_run_that_stopped_before_its_first_evaluation_exports_what_it_learnt(lines, tmp_path):
    stopped = train_until(lines, tmp_path / "m", stop_at=40)
    run("export", stopped.checkpoint, "--output", tmp_path / "early.traineddata")
    exported = ocrtrain.load_model(tmp_path / "early.traineddata").weights["4"]
    assert np.array_equal(exported, read_checkpoint(stopped.checkpoint).arrays["average"]["4"])
    assert not np.array_equal(exported, stopped.model.weights["4"])
