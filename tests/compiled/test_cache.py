import os
import subprocess
import sys
from typing import Annotated

import pytest

from ocrtrain.compiled.fingerprint import contents_of
from tests.support import ROOT

MODULES = {
    "numbers_": "OFFSET = 100\nUNUSED = 1\n",
    "helpers": """
from ocrtrain.compiled.jit import inlined
from numbers_ import OFFSET

@inlined
def shifted(x):
    return x + OFFSET
""",
    "groups": """
from typing import NamedTuple

class Pair(NamedTuple):
    first: int
    second: int
""",
    "main": """
import logging
import helpers
from groups import Pair
from ocrtrain.compiled.jit import kernel

@kernel
def answer(pair: Pair):
    return helpers.shifted(pair.first)

logging.basicConfig(level=logging.INFO)
print(answer(Pair(1, 2)))
""",
}


class Program:
    """A kernel that is spread over four modules, with a cache of its own."""

    def __init__(self, folder):
        self.folder = folder
        for name, source in MODULES.items():
            (folder / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        path = self.folder / f"{name}.py"
        path.write_text(path.read_text().replace(old, new))

    def run(self):
        """The kernel's answer, and whether it had to be compiled."""
        settings = {"NUMBA_CACHE_DIR": str(self.folder / "cache"), "PYTHONPATH": str(ROOT)}
        done = subprocess.run(
            [sys.executable, "-B", self.folder / "main.py"],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        assert "install" not in done.stderr
        return int(done.stdout), "Compiling kernels" in done.stderr


@pytest.fixture
def program(tmp_path):
    program = Program(tmp_path)
    assert program.run()[0] == 101
    return program


def test_a_kernel_is_compiled_again_when_a_part_of_it_changes_and_only_then(program):
    program.edit("numbers_", "UNUSED = 1", "UNUSED = 2")
    program.edit("helpers", "@inlined", "# A comment.\n@inlined")
    assert program.run() == (101, False)
    program.edit("helpers", "x + OFFSET", "x - OFFSET")
    assert program.run() == (-99, True)
    program.edit("numbers_", "OFFSET = 100", "OFFSET = 200")
    assert program.run() == (-199, True)
    program.edit("groups", "first: int\n    second: int", "second: int\n    first: int")
    assert program.run() == (-198, True)


def test_a_caller_from_the_cache_runs_the_new_code_of_a_typed_kernel(program):
    program.edit("helpers", "inlined", "shared_kernel")
    program.edit("helpers", "shifted(x)", "shifted(x: int) -> int")
    assert program.run() == (101, True)
    program.edit("helpers", "x + OFFSET", "x - OFFSET")
    assert program.run() == (-99, True)
    assert len(list((program.folder / "cache").rglob("answer-*"))) == 2
    program.edit("helpers", "(x: int)", "(x: float)")
    assert program.run() == (-99, True)


def test_the_layout_of_an_argument_is_a_part_of_a_kernel():
    def taking(layout):
        def first(values: Annotated[object, layout]):
            return values[0]

        return contents_of(first).fingerprint

    assert taking("f4[::1]") == taking("f4[::1]") != taking("f8[::1]")


def test_damaged_files_are_rebuilt(program):
    for damage in (lambda data: b"", lambda data: data[: len(data) // 2]):
        for path in (program.folder / "cache").rglob("*"):
            if path.is_file():
                path.write_bytes(damage(path.read_bytes()))
        assert program.run() == (101, True)
    assert program.run() == (101, False)
