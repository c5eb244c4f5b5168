import re
import subprocess
import sys

import pytest

import ocrtrain
from ocrtrain.cli.main import COMMANDS
from ocrtrain.jobs import demo
from tests.support import ROOT, SMALL_SPEC, cer, refusal, run, train_briefly

PUBLIC = [name for name in COMMANDS if name != "stock"]


@pytest.mark.parametrize("name", PUBLIC)
def test_help_has_an_example_and_the_manual_has_every_flag(name):
    text = run(name, "--help").stdout
    assert re.search(rf"Examples?:\s+ocrtrain {name}", text)
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    flags = set(re.findall(r"^  (?:-\w, )?(--\w+)", text, re.MULTILINE)) - {"--help", "--U"}
    assert {flag for flag in flags if flag not in manual} == set()


def test_flags_in_stocks_forms_and_notices_for_those_without_effect(lines, tmp_path):
    flags = (
        "--max-iterations=8",
        "--sequential_training=true",
        "-net_mode",
        192,
        "--stop_training=false",
    )
    done = train_briefly(lines, tmp_path / "m", *flags)
    assert "--net_mode has no effect" in done.stderr
    assert "of 8." in done.stdout


@pytest.mark.parametrize(
    "flags",
    [
        ("--batch_size", 0),
        ("--learning_rate", "nan"),
        ("--device", "tpu"),
        ("--append_index", 2),
        ("--nonsense",),
    ],
)
def test_bad_usage_has_status_2_and_names_the_flag(flags, lines, tmp_path):
    assert flags[0] in train_briefly(lines, tmp_path / "m", *flags, status=2).stderr


def test_a_missing_file_has_status_1(tmp_path):
    assert "gone: cannot be read" in refusal("info", tmp_path / "gone")


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from ocrtrain.cli.main import cli; cli(['--help'], standalone_mode=False)\n"
        "assert not {'numpy', 'numba', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_the_demo_learns_to_read_its_line_and_keeps_a_users_file(tmp_path, monkeypatch):
    def with_a_small_network(folder, prepare=demo.prepare_demo):
        prepared = prepare(folder)
        return prepared._replace(options=prepared.options | {"net_spec": SMALL_SPEC})

    monkeypatch.setattr(demo, "prepare_demo", with_a_small_network)
    (tmp_path / "sample.png").write_bytes(b"mine")
    done = run("demo", "--output", tmp_path, "--max_iterations", 2500, "--threads", 2)
    truth, reading = re.search(r"says: (.+)\nThe model reads: (.*)", done.stdout).groups()
    assert cer([reading], [truth]) < 15
    assert "Q" in ocrtrain.load_model(tmp_path / "demo.traineddata").alphabet.symbols
    assert "sample.png.bak" in done.stderr
    assert (tmp_path / "sample.png.bak").read_bytes() == b"mine"


def test_doctor_lists_devices():
    assert "ok    devices: cpu" in run("doctor").stdout
