"""No stand-in loses a file: it refuses, or it keeps a copy and says so."""

import shlex
from pathlib import Path

import pytest

import ocrtrain
from tests.support import random_model, refusal, run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ocrtrain.save_model(random_model(), "m.traineddata")
    run("combine", "-u", "m.traineddata", "parts/m")
    Path("a.config").write_text("a 1\n")
    Path("text").write_text("xyz\n")
    run("charset", "text", "--output", "u")


def assert_kept(command, victim):
    before = Path(victim).read_bytes()
    said = run(*shlex.split(command)).stderr
    assert Path(victim).read_bytes() != before
    assert Path(f"{victim}.bak").read_bytes() == before
    assert f"kept as {Path(victim)}.bak" in said
    # As when make runs the rule again.
    assert "kept as" not in run(*shlex.split(command)).stderr


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("extract m.traineddata x.lstm", "x.lstm"),
        ("combine -e m.traineddata x.lstm", "x.lstm"),
        ("combine -u m.traineddata x", "x.lstm-unicharset"),
        ("combine parts/m", "parts/m.traineddata"),
        ("combine a.config --base m.traineddata --output x.traineddata", "x.traineddata"),
        ("charset text", "unicharset"),
        ("starter --input_unicharset u --lang eng", "eng/eng.traineddata"),
        ("starter --input_unicharset u --lang eng", "eng/eng.unicharset"),
    ],
)
def test_another_file_in_an_outputs_place_is_kept(command, victim):
    Path(victim).parent.mkdir(exist_ok=True)
    Path(victim).write_text("a week's work")
    assert_kept(command, victim)


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("combine -c m.traineddata", "m.traineddata"),
        ("combine -o m.traineddata a.config", "m.traineddata"),
        ("combine a.config --base m.traineddata --output m.traineddata", "m.traineddata"),
        ("stock merge_unicharsets parts/m.lstm-unicharset u u", "u"),
    ],
)
def test_a_change_in_place_keeps_the_original(command, victim):
    assert_kept(command, victim)


@pytest.mark.parametrize(
    "command",
    [
        "charset text --output ./text",
        "charset m.traineddata --output m.traineddata",
        "combine a.config --output a.config",
    ],
)
def test_an_input_of_another_kind_is_refused_as_the_output(command):
    assert "it is an input" in refusal(*shlex.split(command), status=2)
