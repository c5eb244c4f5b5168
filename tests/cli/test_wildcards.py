import os

import pytest

from ocrtrain.cli.commands import recognize, train
from ocrtrain.cli.wildcards import expand_wildcards
from tests.support import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.png", "a.png", "1", "book1", "vol[1] x.png", "vol1 y.png"):
        (tmp_path / name).write_text("x")


@pytest.mark.parametrize(
    ("command", "words", "expanded"),
    [
        (recognize, ["--json", "?.png"], ["--json", "a.png", "b.png"]),
        (recognize, ["vol[1]*"], ["vol[1] x.png"]),
        (recognize, ["book[1]", "*.tif", "$PATH"], None),
        (train, ["--net_spec", "[1,36,0,1 Lfx9 O1c1]"], None),
        (train, ["--net-spec", "*"], None),
        (train, ["--font", "a*"], ["--font", "a.png"]),
        (train, ["--train_listfile", "book*"], ["--train_listfile", "book1"]),
    ],
)
def test_only_file_names_are_expanded(command, words, expanded):
    assert expand_wildcards(command.command, words) == (expanded or words)


@pytest.mark.skipif(os.name != "nt", reason="elsewhere the shell expands")
def test_the_command_line_expands_them_on_windows():
    assert "4 entries" in run("charset", "book?").stdout
