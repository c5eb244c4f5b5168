"""tesstrain's sequence of commands, and files passing both ways between us and stock."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import ocrtrain
from ocrtrain.cli.commands.stock import TOOLS
from ocrtrain.cli.stock_flags import without_empty_values
from tests.support import (
    SMALL_SPEC,
    cer,
    official,
    pairs,
    pixels_of,
    program,
    random_texts,
    real_data,
    refusal,
    render_texts,
    run,
    run_json,
    stock,
    tesseract_reads,
    train_briefly,
)

WITHOUT_FLAGS = ("combine_tessdata", "merge_unicharsets")


def shim(*words):
    return run("stock", *words)


@pytest.fixture
def listed(lines, tmp_path):
    """As tesstrain makes them: a box file and .lstmf per line, and a list with no last newline."""
    images, texts = pairs(lines)
    for image, text in zip(images[:4], texts, strict=False):
        height, width = pixels_of(image).shape
        image.with_suffix(".box").write_text(
            "".join(f"{c} 0 0 {width} {height} 0\n" for c in f"{text}\t")
        )
        stock("tesseract", image, image.with_suffix(""), "--psm", 13, "lstm.train")
    (tmp_path / "all-gt").write_text("\n".join(texts))
    (tmp_path / "list").write_text("\n".join(map(str, sorted(lines.glob("*.lstmf")))))
    return tmp_path / "list"


def make_starter(tool, folder, unicharset):
    missing = [
        word for n in ("numbers", "puncs", "words") for word in (f"--{n}", folder / f"M.{n}")
    ]
    (folder / "radical-stroke.txt").write_text("19968 1 0\n")
    tool(
        "combine_lang_model",
        "--input_unicharset",
        unicharset,
        "--script_dir",
        folder,
        *missing,
        "--output_dir",
        folder,
        "--lang",
        "M",
    )
    return folder / "M" / "M.traineddata"


@pytest.mark.parametrize(("start", "iterations"), [(None, 1200), ("eng", 200)])
def test_tesstrains_sequence(start, iterations, listed, lines, tmp_path):
    unicharset, model = tmp_path / "unicharset", tmp_path / "M.traineddata"
    shim(
        "unicharset_extractor", "--output_unicharset", unicharset, "--norm_mode", 2,
        tmp_path / "all-gt",
    )  # fmt: skip
    network = "--net_spec", SMALL_SPEC, "--learning_rate", 0.002
    if start:
        shim("combine_tessdata", "-u", official(start), tmp_path / "S" / "M")
        shim("merge_unicharsets", tmp_path / "S" / "M.lstm-unicharset", unicharset, unicharset)
        network = "--old_traineddata", official(start), "--continue_from", tmp_path / "S" / "M.lstm"
    starter, base = make_starter(shim, tmp_path, unicharset), tmp_path / "checkpoints" / "M"
    others = render_texts(random_texts("abdehko0123", 6, seed=2), tmp_path / "others")
    log = shim(
        "lstmtraining", "--debug_interval", 0, "--traineddata", starter, *network,
        "--model_output", base, "--train_listfile", listed, "--eval_listfile", others,
        "--max_iterations", iterations, "--target_error_rate", 0.01,
    ).stderr  # fmt: skip
    assert re.search(r"^At iteration \d+/(\d+)/\1, .*BCER train=[\d.]+%, BWER", log, re.MULTILINE)
    assert re.search(r"\dAt iteration \d+, stage 0, BCER eval=[\d.]+, BWER", log)
    best = re.findall(r"best model:(\S+/M_[\d.]+_\d+_\d+\.checkpoint)", log)[-1]
    images, texts = pairs(lines)
    for checkpoint, more in ((f"{base}_checkpoint", ()), (best, ("--convert_to_int",))):
        shim(
            "lstmtraining", "--stop_training", "--continue_from", checkpoint,
            "--traineddata", starter, *more, "--model_output", model,
        )  # fmt: skip
        assert ocrtrain.load_model(model).is_int == bool(more)
        scores = shim("lstmeval", "--verbosity=0", "--model", model, "--eval_listfile", listed)
        assert float(re.search(r"^BCER eval=([\d.]+)", scores.stderr, re.MULTILINE)[1]) < 2
        assert cer(tesseract_reads(model, images[:4]), texts[:4]) < 3  # One character of 48.


def test_stock_goes_on_from_our_network_starter_and_lines_and_we_from_its(
    learnt, lines, listed, tmp_path
):
    run("charset", learnt.traineddata, "--output", tmp_path / "u")
    run("extract", learnt.traineddata, tmp_path / "a.lstm")
    run("pack", lines, "--output", tmp_path / "a.lstmf")
    listed.write_text(f"{tmp_path / 'a.lstmf'}\n")
    starter = make_starter(shim, tmp_path, tmp_path / "u")
    stock(
        "lstmtraining", "--continue_from", tmp_path / "a.lstm", "--traineddata", starter,
        "--train_listfile", listed, "--model_output", tmp_path / "s", "--max_iterations", 20,
    )  # fmt: skip
    flags = (
        "--model",
        tmp_path / "s_checkpoint",
        "--traineddata",
        make_starter(stock, tmp_path, tmp_path / "u"),
        "--eval_listfile",
        listed,
    )
    assert float(re.search(r"BCER eval=([\d.]+)", stock("lstmeval", *flags).stderr)[1]) < 2
    assert run_json("eval", *flags)["cer"] < 2


@pytest.mark.parametrize("language", ["deu", "kor"])
def test_tesseracts_own_test_files_train(language, tmp_path):
    folder = real_data("lstmf")
    lines = folder / f"{language}.Arial_Unicode_MS.exp0.lstmf"
    flags = "--traineddata", folder / f"{language}.traineddata", "--net_spec", SMALL_SPEC
    assert "of 16." in train_briefly(lines, tmp_path / "m", *flags).stdout


@pytest.mark.parametrize("tool", [name for name in TOOLS if name not in WITHOUT_FLAGS])
def test_every_flag_of_a_stock_tool_is_taken_with_its_default(tool):
    done = subprocess.run([program(tool), "--help"], capture_output=True, text=True, timeout=30)
    defaults = dict(re.findall(r"^  --(\w+) .*?default:(.*?)\)$", done.stdout, re.M | re.S))
    assert len(defaults) > 1
    required = {"model": "m", "eval_listfile": "e", "input_unicharset": "u", "lang": "l"}
    words = [f"--{name}={required.get(name, value)}" for name, value in defaults.items()]
    words += ["text"] * (tool == "unicharset_extractor")
    context = TOOLS[tool].make_context(tool, without_empty_values(TOOLS[tool], words))
    paths = [value for value in context.params.values() if isinstance(value, Path)]
    assert Path() not in paths or tool == "combine_lang_model"


def test_an_empty_value_is_no_value_and_an_idle_flag_is_named(learnt, eval_lines):
    flags = "--model", learnt.traineddata, "--eval_listfile", eval_lines
    said = shim("lstmeval", *flags, "--char_map", "", "--report=", "-F", "properties").stderr
    assert "--F has no effect" in said
    assert "on 24 lines" in said


@pytest.mark.skipif(sys.platform == "win32", reason="runs the shell form")
def test_launchers_run_and_never_replace_other_programs(tmp_path):
    folder = tmp_path / "my shims"
    assert len(run("shims", folder).stdout.splitlines()) == 7
    done = subprocess.run(
        [folder / "lstmeval", "--model", "a b", "--eval_listfile", "c"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr[:11]) == (1, "Error: a b:")
    (folder / "lstmeval").write_text("the real one")
    assert "not one of our launchers" in refusal("shims", folder)


RELEASED_LAUNCHER = (
    '#!/bin/sh\n# Written by ocrtrain shims.\nexec {} -m ocrtrain stock lstmeval "$@"\n'
)


@pytest.mark.skipif(sys.platform == "win32", reason="runs the shell form")
@pytest.mark.parametrize("released", [False, True], ids=["today's", "0.1.0's"])
def test_a_launcher_imports_nothing_from_the_current_folder(released, tmp_path):
    run("shims", tmp_path / "shims")
    modules = ["copy", "click", "numpy"]
    if released:
        launcher = RELEASED_LAUNCHER.format(shlex.quote(sys.executable))
        (tmp_path / "shims/lstmeval").write_text(launcher)
    else:
        modules += ["logging", "ocrtrain"]
    for module in modules:
        (tmp_path / f"{module}.py").write_text("raise SystemExit('The wrong module.')")
    done = subprocess.run(
        [tmp_path / "shims/lstmeval", "--model", "./m", "--eval_listfile", "c"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.stderr.startswith("Error: m")


def test_a_launcher_is_renewed_in_silence_unless_it_was_edited(tmp_path):
    launcher = RELEASED_LAUNCHER.format("/old/python").encode()
    (tmp_path / "lstmeval").write_bytes(launcher)
    assert run("shims", tmp_path).stderr == run("shims", tmp_path).stderr == ""
    assert b"/old/" not in (tmp_path / "lstmeval").read_bytes()
    edited = launcher.replace(b"lstmeval", b"lstmeval --threads 2")
    (tmp_path / "lstmeval").write_bytes(edited)
    assert "lstmeval.bak" in run("shims", tmp_path).stderr
    assert (tmp_path / "lstmeval.bak").read_bytes() == edited
