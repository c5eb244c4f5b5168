import re
import subprocess
import sys

import pytest

import ocrtrain
from ocrtrain.cli.main import COMMANDS
from ocrtrain.runtime.cpus import cpu_quotas
from tests.support import ROOT, program, refusal, run, train_briefly

PUBLIC = [name for name in COMMANDS if name != "stock"]


@pytest.mark.parametrize("name", PUBLIC)
def test_help_has_an_example_and_the_manual_has_every_flag(name):
    text = run(name, "--help").stdout
    assert re.search(rf"Examples?:\s+ocrtrain {name}", text)
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    flags = set(re.findall(r"^  (?:-\w, )?(--\w+)", text, re.MULTILINE)) - {"--help", "--U"}
    assert {flag for flag in flags if flag not in manual} == set()


@pytest.mark.parametrize(
    "tool", ["lstmtraining", "lstmeval", "combine_lang_model", "unicharset_extractor"]
)
def test_every_flag_of_a_stock_tool_is_known(tool):
    from ocrtrain.cli.commands.stock import TOOLS

    done = subprocess.run(
        [program(tool), "--help", "x"], capture_output=True, text=True, timeout=30
    )
    theirs = set(re.findall(r"^  --(\w+)", done.stdout + done.stderr, re.MULTILINE))
    ours = {name.lstrip("-") for option in TOOLS[tool].params for name in option.opts}
    assert len(theirs) > 1
    assert theirs - ours <= set("DFXOU")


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


def test_the_demo_leaves_a_model_and_reads_a_line_back(tmp_path):
    assert "The model reads:" in run("demo", "--output", tmp_path, "--max_iterations", 16).stdout
    assert "Q" in ocrtrain.load_model(tmp_path / "demo.traineddata").alphabet.symbols


def test_doctor_lists_devices():
    assert "ok    devices: cpu" in run("doctor").stdout


def test_a_containers_cpu_quota_is_found(tmp_path):
    (tmp_path / "sys/fs/cgroup").mkdir(parents=True)
    (tmp_path / "sys/fs/cgroup/cpu.max").write_text("150000 100000\n")
    assert set(cpu_quotas(tmp_path)) == {1.5}
