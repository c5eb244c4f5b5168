import os
from pathlib import Path

import pytest

from ocrtrain.runtime import files
from ocrtrain.runtime.files import replacing, write_bytes


def replace_keeping_the_old(folder):
    path, previous = folder / "file", folder / "previous"
    for content in (b"1", b"2", b"3"):
        with replacing(path, keep_old_as=previous) as file:
            file.write(content)
    return path.read_bytes(), previous.read_bytes()


def test_a_file_is_never_absent_while_it_is_replaced(tmp_path, monkeypatch):
    rename, present = Path.replace, []

    def watched(source, target):
        rename(source, target)
        present.append((tmp_path / "file").exists())

    monkeypatch.setattr(Path, "replace", watched)
    assert replace_keeping_the_old(tmp_path) == (b"3", b"2")
    assert present == [True] * 3


def test_the_old_file_is_kept_without_hard_links_too(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    assert replace_keeping_the_old(tmp_path) == (b"3", b"2")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_each_other_content_is_kept_and_named(tmp_path, caplog):
    for content in (b"", b"1", b"1", b"2", b"3"):
        write_bytes(tmp_path / "a", content)
    write_bytes(tmp_path / "a", b"4", own=True)
    assert contents(tmp_path) == {"a": b"4", "a.bak": b"1", "a.bak1": b"2"}
    assert [Path(record.args[1]).name for record in caplog.records] == ["a.bak", "a.bak1"]


def test_a_failed_write_leaves_only_the_old_file(tmp_path):
    write_bytes(tmp_path / "a", b"old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "a") as file:
        file.write(b"half")
        file.write(1 / 0)
    assert contents(tmp_path) == {"a": b"old"}


def test_files_that_a_reader_holds_open_are_replaced(tmp_path):
    """This can fail only on Windows. The next test imitates that."""
    replace_keeping_the_old(tmp_path)
    with (tmp_path / "file").open("rb"), (tmp_path / "previous").open("rb"):
        assert replace_keeping_the_old(tmp_path) == (b"3", b"2")


@pytest.mark.parametrize("refusals", [1, 100], ids=["briefly", "for good"])
def test_a_pinned_file_is_replaced_and_its_old_content_kept(refusals, tmp_path, monkeypatch):
    rename, attempts = Path.replace, []

    def pinned(source, target):
        attempts.append(target)
        if len(attempts) <= refusals:
            raise PermissionError
        rename(source, target)

    write_bytes(tmp_path / "a", b"the old")
    monkeypatch.setattr(Path, "replace", pinned)
    monkeypatch.setattr(files, "_OPEN_FILES_ARE_PINNED", True)
    monkeypatch.setattr(files, "_WAITS_FOR_READERS", (0, 0, 0))
    write_bytes(tmp_path / "a", b"new")
    assert contents(tmp_path) == {"a": b"new", "a.bak": b"the old"}
    assert len(attempts) == min(refusals + 1, 3)
