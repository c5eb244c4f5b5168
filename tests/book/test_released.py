"""A line folder and an .adapt_checkpoint as each released version wrote them. Never rewrite these.

Each zip has a page of nine lines, with a text for the first seven. A person typed the first line
and set the second aside. Then `adapt --max_iterations 24` was stopped after its first round.
"""

import os
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from ocrtrain.adapting import state
from ocrtrain.book import stored_page
from ocrtrain.book.folder import LineFolder, Status
from ocrtrain.book.migration import upgrade
from ocrtrain.errors import NewerFormatError
from tests.book.line_folders import write_drafts
from tests.support import run

RELEASED = Path(__file__).parent.parent / "formats/released"
STATUSES = [Status.TYPED, Status.ASIDE, *[Status.ALIGNED] * 5, *[Status.DRAFT] * 2]


def unpacked(version, folder):
    with zipfile.ZipFile(RELEASED / f"v{version}_book.zip") as archive:
        archive.extractall(folder)
    return LineFolder(folder / f"v{version}.lines")


def origins(folder):
    return [(line.status, line.truth, line.aside) for line in LineFolder(folder.path).lines()]


@pytest.mark.parametrize("version", range(1, stored_page.VERSION + 1))
def test_they_open_whole_and_the_run_goes_on(version, tmp_path, monkeypatch):
    folder = unpacked(version, tmp_path)
    monkeypatch.chdir(tmp_path)
    lines, before = folder.lines(), origins(folder)
    assert [line.status for line in lines] == STATUSES
    assert [line.text for line in lines[:3]] == [
        "VTKEM KUFLN XMFTP EXYUX.",
        "FTXRL BKNXY LVEUM ARKUR",
        "ALVEF VDNEY ULBFM XBMRM",
    ]
    assert all(line.place and line.draft for line in lines)
    flags = "--model", "start.traineddata", "--text", "text.txt", "--max_iterations", 24
    done = run("adapt", "page.png", *flags, "--model_output", f"v{version}")
    assert "Resuming after round 1" in done.stderr
    assert "1 lines that a person wrote, 5 lines aligned" in done.stdout
    assert origins(folder) == before


def test_a_draft_that_was_edited_under_version_1_is_kept_and_the_others_are_renewed(tmp_path):
    folder = unpacked(1, tmp_path)
    (edited := folder.files_of("page_0008").draft).write_text("edited")
    os.utime(edited, (later := edited.stat().st_mtime + 60, later))
    upgrade(folder)
    write_drafts(folder, {"page_0008": "newer", "page_0009": "newer"})
    assert [(line.status, line.text) for line in folder.lines()[-2:]] == [
        (Status.DRAFT, "edited"),
        (Status.DRAFT, "newer"),
    ]


def test_a_newer_version_of_either_is_refused_by_name(tmp_path, monkeypatch):
    folder = unpacked(1, tmp_path)
    (folder.index.root / "inputs.json").write_text('{"version": 99}')
    with pytest.raises(NewerFormatError, match=r"inputs\.json: it has version 99"):
        upgrade(folder)
    model, stored = state.load_state(path := tmp_path / "v1.adapt_checkpoint")
    with monkeypatch.context() as patch:
        patch.setattr(state, "VERSION", 99)
        state.save_state(path, model, replace(stored))
    with pytest.raises(NewerFormatError, match=r"v1\.adapt_checkpoint: it has version 99"):
        state.load_state(path)
