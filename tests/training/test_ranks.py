"""Two gloo ranks on loopback."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest

import ocrtrain
from tests.support import COMMAND, TINY_SPEC, import_torch, run_json, train_briefly

FLAGS = "--device", "torch-cpu", "--threads", "1", "--eval_interval", "100"


@pytest.fixture
def start_ranks(lines, tmp_path):
    import_torch()
    started = []

    def start(limit, *flags):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = str(probe.getsockname()[1])
        team = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": "2"}
        command = [*COMMAND, "train", "--train_listfile", lines, "--model_output", tmp_path / "two"]
        command += ["--net_spec", TINY_SPEC, "--max_iterations", str(limit), *FLAGS, *flags]
        for rank in "01":
            environment = os.environ | team | {"RANK": rank}
            started.append(
                subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
            )
        return started

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_two_ranks_make_the_update_of_one_process(start_ranks, lines, tmp_path):
    # Smaller batches are dealt out by width, among the lines of each rank.
    ranks = start_ranks(1200, "--batch_size", "400")
    said = [process.communicate(timeout=120)[1] for process in ranks]
    assert [process.returncode for process in ranks] == [0, 0], said
    assert "At iteration" not in said[1]
    train_briefly(lines, tmp_path / "one", *FLAGS, "--max_iterations", 1200, "--batch_size", 400)
    one, two = (ocrtrain.load_model(tmp_path / f"{name}.traineddata") for name in ("one", "two"))
    for name, matrix in one.weights.items():
        assert np.allclose(two.weights[name], matrix, atol=1e-4)


def test_a_dead_rank_stops_the_other_and_any_number_resumes(start_ranks, lines, tmp_path):
    first, second = start_ranks(100_000)
    next(
        row
        for row in first.stderr
        if "Evaluation" in row and (tmp_path / "two_checkpoint").exists()
    )
    second.kill()
    assert "lost contact with another rank" in first.stderr.read()
    assert first.wait(60) == 1
    saved = run_json("info", tmp_path / "two_checkpoint")["lines_trained"]
    said = train_briefly(lines, tmp_path / "two", "--max_iterations", saved + 16).stderr
    assert f"at line {saved:,}." in said


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_sigterm_to_all_ranks_leaves_a_checkpoint_of_the_last_line(start_ranks, tmp_path):
    ranks = start_ranks(100_000)
    next(row for row in ranks[0].stderr if row.startswith("At iteration"))
    for process in reversed(ranks):
        process.terminate()
    said = ranks[0].communicate(timeout=60)[1]
    saved = run_json("info", tmp_path / "two_checkpoint")["lines_trained"]
    assert f"Stopped at line {saved:,}, and saved" in said
