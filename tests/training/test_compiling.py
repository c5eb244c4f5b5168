import os
import subprocess
import sys

import pytest

from ocrtrain.training import compiling
from tests.support import TINY_SPEC

CHECK = """
import sys, ocrtrain
from ocrtrain.recognition.tesseract_decoder import _decode
from ocrtrain.training.compiling import compiling_tasks
from ocrtrain.training.measures import _collapse_and_compare
from ocrtrain.training.optim.adam import update_compiled
from ocrtrain.training.optim.muon_kernel import _update

for task in compiling_tasks():
    task()
kernels = update_compiled, _decode, _update, _collapse_and_compare
print([len(kernel.signatures) for kernel in kernels])
ocrtrain.train(sys.argv[1], sys.argv[2], net_spec=sys.argv[3], max_iterations=8)
print([len(kernel.signatures) for kernel in kernels])
"""


def test_the_helper_compiles_just_what_training_asks_for(lines, tmp_path):
    command = [sys.executable, "-c", CHECK, lines, tmp_path / "m", TINY_SPEC]
    assert subprocess.check_output(command, text=True).splitlines() == ["[1, 1, 1, 1]"] * 2


@pytest.mark.parametrize(
    ("threads", "helped", "runs"), [(2, False, 1), (64, False, 3), (1, False, 0), (2, True, 0)]
)
def test_a_helper_runs_only_at_first_and_ends_with_the_command(
    threads, helped, runs, tmp_path, monkeypatch
):
    helpers, start = [], subprocess.Popen

    def noted(*arguments, **options):
        cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        helpers.append(start(*arguments, **options, env=cold))
        return helpers[-1]

    monkeypatch.setattr(subprocess, "Popen", noted)
    monkeypatch.setattr(compiling, "_marker", lambda: tmp_path if helped else tmp_path / "absent")
    with compiling.compiling_beside(threads):
        assert [helper.poll() for helper in helpers] == [None] * runs
    assert all(helper.returncode for helper in helpers)
