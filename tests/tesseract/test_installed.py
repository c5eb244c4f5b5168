from pathlib import Path

import pytest

import ocrtrain
from ocrtrain.errors import FileAccessError
from ocrtrain.jobs import doctor
from ocrtrain.tesseract.installed import as_traineddata, find_model
from tests.scans.making import encoded, noise, stand_in
from tests.support import official, random_model, refusal, run


@pytest.fixture
def tessdata(tmp_path, monkeypatch):
    for name in ("frk", "script/Fraktur", "Latin"):
        ocrtrain.save_model(random_model(), tmp_path / f"tessdata/{name}.traineddata")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path / "tessdata"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "tessdata"


def test_tesseract_is_asked_where_its_models_are():
    assert find_model("eng") == official("eng")


def test_tesseract_4_names_its_folder_only_when_a_model_is_missing(tessdata, tmp_path, monkeypatch):
    missing = f"Error opening data file {tessdata.as_posix()}/"
    code = f"sys.exit({missing!r} + sys.argv[-1] + '.traineddata' if '-l' in sys.argv else 0)"
    stand_in(tmp_path, monkeypatch, code, version="4.1.3")
    monkeypatch.delenv("TESSDATA_PREFIX")
    assert find_model("frk") == tessdata / "frk.traineddata"


@pytest.mark.parametrize("version", ["3.05.02", "4.0.0-beta.1"])
def test_too_old_a_tesseract_is_refused_and_is_a_fault(version, tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "", version)
    with pytest.raises(FileAccessError, match=f"{version}, and the oldest that works is 4.1"):
        find_model("eng")
    [finding] = doctor._tesseract()
    assert "the oldest that works is 4.1" in finding.remedy


def test_tesseract_gets_a_finished_model_byte_for_byte():
    assert as_traineddata("eng")[1] == official("eng").read_bytes()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("frk", "frk"),
        ("frk.traineddata", "frk"),
        ("script/Fraktur", "script/Fraktur"),
        ("Fraktur", "script/Fraktur"),
        ("script/Latin", "Latin"),
    ],
)
def test_names(name, file, tessdata):
    assert find_model(name) == tessdata / f"{file}.traineddata"


def test_a_file_of_that_name_wins_and_a_folder_does_not(tessdata):
    Path("frk.traineddata").touch()
    Path("frk").mkdir()
    assert find_model("frk.traineddata") == Path("frk.traineddata")
    assert find_model("frk") == tessdata / "frk.traineddata"


def test_a_wrong_path_never_becomes_an_installed_model(tessdata):
    with pytest.raises(FileAccessError, match="cannot be read"):
        ocrtrain.recognize("out/frk.traineddata", [noise()])


@pytest.mark.parametrize(
    ("name", "advice"),
    [("FRK", "Did you mean frk"), ("xyz", "one of print, Latin, frk, script/Fraktur")],
)
def test_an_unknown_name_lists_others(name, advice, tessdata):
    with pytest.raises(FileAccessError, match=advice):
        find_model(name)


def test_commands_take_names(tessdata):
    Path("a.png").write_bytes(encoded(noise(20, 200), "PNG"))
    Path("a.gt.txt").write_text("abc")
    by_path = tessdata / "frk.traineddata"
    for command in (
        ("info", "{}"),
        ("combine", "-d", "{}"),
        ("recognize", "--model", "{}", "a.png", "--threads", "1"),
        ("eval", "--model", "{}", "--eval_listfile", "a.png", "--threads", "1"),
        ("check", "a.png", "--model", "{}", "--threads", "1"),
    ):
        named, pathed = (run(*(w.format(model) for w in command)) for model in ("frk", by_path))
        assert named.stdout == pathed.stdout
    run("extract", "frk", "part.lstm")
    run("combine", "part.lstm", "--base", "frk", "--output", "again.traineddata")
    assert Path("again.traineddata").read_bytes() == by_path.read_bytes()


def test_a_change_in_place_takes_no_name(tessdata):
    assert "cannot be read" in refusal("combine", "-c", "frk.traineddata")
