import os
from pathlib import Path

from ocrtrain.runtime.files import replacing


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
