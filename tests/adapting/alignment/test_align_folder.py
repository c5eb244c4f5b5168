import shutil

import pytest

from ocrtrain.adapting.alignment import Reference, UnrelatedTextError, align_folder
from ocrtrain.pages.folder import Status
from tests.adapting.alignment.books import prose, typeset
from tests.pages.line_folders import add_page

TEXT = prose(1, 120)
LINES = typeset(TEXT)


@pytest.fixture
def folder(tmp_path):
    drafts = [line.replace("s", "ſ") for line in LINES]
    add_page(tmp_path, drafts[:8], "p1")
    return add_page(tmp_path, drafts[8:], "p2")


def truths(folder):
    return [line.truth for line in folder.lines()]


def test_sure_lines_get_aligned_truth(folder):
    align_folder(folder, Reference([TEXT]))
    assert truths(folder) == LINES
    assert {line.status for line in folder.lines()} == {Status.ALIGNED}


def test_a_folder_needs_no_index(folder):
    shutil.rmtree(folder.path / ".index")
    align_folder(folder, Reference([TEXT]))
    assert truths(folder) == LINES


def test_a_label_is_taken_back_when_a_better_draft_shows_more_ink(folder):
    align_folder(folder, Reference([TEXT]))
    folder.write_drafts({"p1_003": (f"Luke xii {LINES[2]}", 0.9)})
    align_folder(folder, Reference([TEXT]))
    assert truths(folder) == [*LINES[:2], None, *LINES[3:]]


def test_a_typed_line_stays_and_serves_as_the_draft(folder):
    typed = LINES[2].replace("a", "á")
    folder.write_drafts({"p1_003": ("", 0.0)})
    (folder.path / "p1_003.gt.txt").write_text(typed, "utf-8")
    alignment = align_folder(folder, Reference([TEXT]))
    assert alignment.lines["p1_003"].label == LINES[2]
    assert truths(folder) == [*LINES[:2], typed, *LINES[3:]]


def test_other_pages_keep_their_labels(folder):
    align_folder(folder, Reference([TEXT]))
    align_folder(folder, Reference(LINES[8:]), only_pages={"p2"})
    assert truths(folder) == LINES


def test_an_unrelated_text_changes_nothing(folder):
    align_folder(folder, Reference([TEXT]))
    with pytest.raises(UnrelatedTextError):
        align_folder(folder, Reference([prose(2)]))
    assert truths(folder) == LINES


def test_conventions_are_still_named_once_the_model_has_learnt_them(folder):
    learnt = {line.name: (text, 0.9) for line, text in zip(folder.lines(), LINES, strict=True)}
    folder.write_drafts(learnt)
    assert "s for ſ" in align_folder(folder, Reference([TEXT])).notices()[-1]
