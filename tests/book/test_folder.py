import contextlib
import itertools
import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtrain.book import folder as folder_module
from ocrtrain.book.folder import AlignedLabel, Entry, LineFolder, Status
from ocrtrain.book.index import parse_journal
from ocrtrain.errors import ChangedOnDiskError, FileAccessError, FormatError, NewerFormatError
from tests.book.line_folders import add_page, line_png, write_aligned, write_drafts

DRAFT, ALIGNED, TYPED, ASIDE = Status
FIRST = "p1_001"


@pytest.fixture
def folder(tmp_path):
    return add_page(tmp_path, ["one", "two", "three"], doubtful=["two"])


def states(folder):
    return [(line.status, line.text) for line in LineFolder(folder.path).lines()]


def save(folder, status, text, name=FIRST, seen=None, **more):
    files = next(files for files in folder.scan() if files.name == name)
    old = folder.line(files)
    return folder.save(files, Entry(status, text), seen=seen or Entry(old.status, old.text), **more)


def test_a_page_comes_back_as_it_was_added(folder):
    lines = folder.lines()
    assert [(line.name, line.draft, line.confidence, line.page) for line in lines] == [
        ("p1_001", "one", pytest.approx(0.96), "p1"),
        ("p1_002", "two", pytest.approx(0.3), "p1"),
        ("p1_003", "three", pytest.approx(0.96), "p1"),
    ]
    assert lines[1].place.crop == (90, 120, 144, 164)
    assert sorted(map(folder.line, folder.scan())) == lines


@pytest.mark.parametrize("text", ["end ", "two  spaces", "cafe\u0301", "\ufeffmark", "nÃ¶tig"])
def test_no_text_that_a_program_writes_passes_for_a_persons(folder, text):
    write_drafts(folder, {FIRST: text})
    write_aligned(folder, {"p1_002": text})
    assert [status for status, _ in states(folder)] == [DRAFT, ALIGNED, DRAFT]
    assert not folder.is_a_persons(FIRST)


def test_new_drafts_do_not_make_the_journal_grow(folder):
    journal, sizes = folder.path / ".index/journal.jsonl", set()
    for text in ("uno", "ein", "een"):
        write_drafts(folder, {FIRST: text})
        sizes.add(journal.stat().st_size)
    assert (folder.lines()[0].draft, folder.lines()[0].confidence, len(sizes)) == ("een", 0.5, 1)


def test_aligned_truth_is_rewritten_and_taken_back_but_an_editors_is_not(folder):
    write_aligned(folder, {"p1_001": "One", "p1_002": "Two", "p1_003": "Three"})
    (folder.path / "p1_003.gt.txt").write_bytes("\ufeffTree\r\n".encode())
    write_aligned(folder, {"p1_001": "ONE", "p1_002": None, "p1_003": None})
    assert states(folder) == [(ALIGNED, "ONE"), (DRAFT, "two"), (TYPED, "Tree")]


def test_what_a_person_confirmed_corrected_or_set_aside_stays_so(folder):
    write_aligned(folder, {"p1_001": "One", "p1_002": "Two", "p1_003": "Three"})
    save(folder, TYPED, "One")
    save(folder, TYPED, "Too", "p1_002")
    assert save(folder, ASIDE, "Three", "p1_003").was == ALIGNED
    names = [line.name for line in folder.lines()]
    for label in ("other", None):
        write_aligned(folder, dict.fromkeys(names, label))
    write_drafts(folder, dict.fromkeys(names, "other"))
    assert states(folder) == [(TYPED, "One"), (TYPED, "Too"), (ASIDE, "Three")]
    assert not (folder.path / "p1_003.gt.txt").exists()


def test_an_edited_draft_is_a_persons_text_and_its_file_stays(folder):
    write_aligned(folder, {FIRST: "aligned"})
    draft, truth = folder.files_of(FIRST).draft, folder.files_of(FIRST).truth
    for edit in ("edited", "edited again"):
        draft.write_text(edit)
        assert states(folder)[0] == (TYPED, edit)
        assert folder.take_up_edited_drafts() == [FIRST]
        write_drafts(folder, {FIRST: "newer"})
        write_aligned(folder, {FIRST: "aligned"})
        assert draft.read_text() == truth.read_text().strip() == edit
    truth.write_text("typed in its own file")
    draft.write_text("a third edit")
    assert (folder.take_up_edited_drafts(), states(folder)[0][1]) == ([], "typed in its own file")


def test_a_draft_that_the_page_has_changed_is_kept_but_is_no_truth(folder):
    save(folder, DRAFT, "replaced")
    write_drafts(folder, {FIRST: "newer"})
    assert (folder.take_up_edited_drafts(), states(folder)[0]) == ([], (DRAFT, "replaced"))


@pytest.mark.parametrize("reject", [Path.unlink, lambda path: path.write_text("")])
def test_a_label_that_was_deleted_or_emptied_does_not_come_back(folder, reject):
    write_aligned(folder, {FIRST: "One"})
    reject(folder.files_of(FIRST).truth)
    for label in ("One", None, "One"):
        assert write_aligned(folder, {FIRST: label}) == set()
    assert (folder.lines()[0].truth or None, folder.lines()[0].rejected) == (None, "One")


def test_evidence_against_a_label_outlasts_a_model_that_has_learnt_it(folder):
    for evidence in (4.0, 0.0):
        folder.write_aligned({FIRST: AlignedLabel("One", evidence)})
    assert folder.lines()[0].evidence == 4


def test_a_text_that_cannot_be_read_is_named_and_left_alone(folder, caplog):
    folder.files_of(FIRST).truth.write_bytes("sch\xf6n".encode("latin-1"))
    write_aligned(folder, {FIRST: "One", "p1_002": "Two"})
    assert states(folder) == [(ALIGNED, "Two"), (DRAFT, "three")]
    assert folder.files_of(FIRST).truth.read_bytes() == b"sch\xf6n"
    assert "p1_001.gt.txt: byte 0xF6" in caplog.text


def test_a_change_made_elsewhere_is_not_overwritten_but_a_new_draft_is_no_obstacle(folder):
    write_drafts(folder, {FIRST: "newer"})
    for _ in range(2):  # The second is a request whose answer was lost.
        save(folder, TYPED, "mine", seen=Entry(DRAFT, None))
    with pytest.raises(ChangedOnDiskError):
        save(folder, TYPED, "another tab's", seen=Entry(DRAFT, None))
    assert states(folder)[0] == (TYPED, "mine")


def test_a_line_counts_as_checked_only_on_request_and_only_with_that_text(folder):
    for checked in (False, False, True, False, True):
        assert save(folder, TYPED, "mine", checked=checked).checked == checked
    (folder.path / f"{FIRST}.gt.txt").write_text("an editor's")
    assert not folder.lines()[0].checked


def test_saving_gives_up_while_another_program_holds_the_folder(folder, monkeypatch):
    monkeypatch.setattr(folder_module, "_SECONDS_FOR_LOCK", 0)
    with LineFolder(folder.path).index.locked(), pytest.raises(FileAccessError, match="another"):
        save(folder, TYPED, "mine")


ENTRIES = st.builds(Entry, st.sampled_from(Status), st.sampled_from(["a", "b"]))


@settings(max_examples=25)
@given(st.lists(ENTRIES, min_size=1, max_size=4))
def test_any_entry_can_follow_any_other(tmp_path_factory, entries):
    folder = add_page(tmp_path_factory.mktemp("lines"), ["one"])
    for entry in entries:
        save(folder, *entry)
        assert states(folder) == [entry]


@pytest.mark.parametrize("old, new", [*itertools.permutations([ALIGNED, TYPED, ASIDE], 2)])
def test_a_kill_between_any_two_steps_leaves_the_old_text_or_the_new(folder, monkeypatch, old, new):
    write = folder_module._write
    for allowed in range(2):
        save(folder, old, "old")
        steps = iter(range(allowed))
        with monkeypatch.context() as patch, contextlib.suppress(StopIteration):
            patch.setattr(folder_module, "_write", lambda *a, s=steps: (next(s), write(*a)))
            save(folder, new, "new")
        assert states(folder)[0][1] in ("old", "new")


def test_a_folder_of_pairs_is_changed_under_its_own_file_names(tmp_path):
    decomposed = unicodedata.normalize("NFD", "é")
    (tmp_path / "sub").mkdir()
    pairs = {"a.bin.png": "a.bin.gt.txt", "sub/B.TIF": "sub/B.GT.TXT"}
    pairs[f"{decomposed}.png"] = f"{decomposed}.gt.txt"
    for image, text in pairs.items():
        (tmp_path / image).write_bytes(line_png("x"))
        (tmp_path / text).write_text("typed")
    folder = LineFolder(tmp_path)
    names = [line.name for line in folder.lines()]
    assert names == ["a", "sub/B", "é"]
    write_aligned(folder, dict.fromkeys(names, "aligned"))
    assert states(folder) == [(TYPED, "typed")] * 3
    for name in names:
        save(folder, TYPED, " e\u0301  x ", name)
    assert [(tmp_path / text).read_text("utf-8") for text in pairs.values()] == ["é x\n"] * 3


def test_a_torn_or_senseless_note_spoils_no_other():
    rows = b'["a", {"confidence": 0.5}]\n["b", {"conf\n["a", {"aligned": 3}]\n["a", {"new": 1}]'
    assert parse_journal(rows) == {"a": {"confidence": 0.5, "new": 1}}


@pytest.mark.parametrize(
    "change, error",
    [
        ({"version": 3}, NewerFormatError),
        ({"regions": [{"kind": "text", "lines": [{}]}]}, FormatError),
    ],
)
def test_a_page_that_cannot_be_read_is_named(folder, change, error):
    path = folder.path / ".index/pages/p1.json"
    folder.lines()
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(error, match=r"p1\.json"):
        folder.lines()
