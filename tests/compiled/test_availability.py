import os
import subprocess

import pytest

from tests.support import COMMAND, TINY_SPEC, run


@pytest.fixture
def broken_numba(tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs NumPy 1.0 or less')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    return lambda *words: subprocess.run(
        [*COMMAND, *map(str, words)], env=environment, capture_output=True, text=True, timeout=120
    )


def test_training_carries_on_without_numba(broken_numba, lines, tmp_path):
    done = broken_numba(
        *("train", "--train_listfile", lines, "--model_output", tmp_path / "m"),
        *("--net_spec", TINY_SPEC, "--max_iterations", 8),
    )
    assert done.returncode == 0, done.stderr
    assert "needs NumPy 1.0" in done.stderr
    assert (tmp_path / "m.traineddata").exists()


def test_reading_without_numba_gives_the_same_text(broken_numba, learnt, lines):
    words = "recognize", "--model", learnt.traineddata, lines / "0000001.png"
    assert broken_numba(*words).stdout == run(*words).stdout


def test_doctor_names_the_fault_and_its_remedy(broken_numba):
    done = broken_numba("doctor")
    assert done.returncode == 1
    assert "FAULT numba" in done.stdout
    assert "--force-reinstall numba" in done.stdout


def test_an_unwritable_cache_costs_only_compiling(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    done = subprocess.run([*COMMAND, "doctor"], env=environment, capture_output=True, text=True)
    assert "compiled on every run" in done.stderr
    assert "Compiling kernels" in done.stderr
    assert "a test product is right" in done.stdout
