"""tesstrain's sequence of commands, and files passing both ways between us and stock."""

import re
import subprocess
import sys

import pytest

from tests.support import (
    SMALL_SPEC,
    official,
    pairs,
    pixels_of,
    real_data,
    refusal,
    run,
    run_json,
    stock,
    tesseract_cer,
    train_briefly,
)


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


@pytest.mark.parametrize("start", [None, "eng"])
def test_tesstrains_sequence(start, listed, lines, tmp_path):
    unicharset = tmp_path / "unicharset"
    shim(
        "unicharset_extractor",
        "--output_unicharset",
        unicharset,
        "--norm_mode",
        2,
        tmp_path / "all-gt",
    )
    network = "--net_spec", SMALL_SPEC, "--learning_rate", 0.002
    if start:
        shim("combine_tessdata", "-u", official(start), tmp_path / "S" / "M")
        shim("merge_unicharsets", tmp_path / "S" / "M.lstm-unicharset", unicharset, unicharset)
        network = "--old_traineddata", official(start), "--continue_from", tmp_path / "S" / "M.lstm"
    starter, base = make_starter(shim, tmp_path, unicharset), tmp_path / "checkpoints" / "M"
    log = shim(
        *("lstmtraining", "--debug_interval", 0, "--traineddata", starter, *network),
        *("--model_output", base, "--train_listfile", listed, "--eval_listfile", listed),
        *("--max_iterations", 100, "--target_error_rate", 0.01),
    ).stderr
    assert re.search(r"^At iteration \d+/100/100, .*BCER train=[\d.]+%, BWER", log, re.MULTILINE)
    assert re.search(r"\dAt iteration \d+, stage 0, BCER eval=[\d.]+, BWER", log)
    best = re.search(r"best model:(\S+/M_[\d.]+_\d+_100\.checkpoint)", log)[1]
    for checkpoint, more in ((f"{base}_checkpoint", ()), (best, ("--convert_to_int",))):
        model = tmp_path / "M.traineddata"
        shim(
            "lstmtraining",
            "--stop_training",
            "--continue_from",
            checkpoint,
            "--traineddata",
            starter,
            *more,
            "--model_output",
            model,
        )
        scores = shim(
            "lstmeval", "--verbosity=0", "--model", model, "--eval_listfile", listed
        ).stderr
        assert re.search("^BCER eval=", scores, re.MULTILINE)
        assert tesseract_cer(model, lines) <= (15 if start else 150)


def test_stock_goes_on_from_our_network_starter_and_lines_and_we_from_its(
    learnt, lines, listed, tmp_path
):
    run("charset", learnt.traineddata, "--output", tmp_path / "u")
    run("extract", learnt.traineddata, tmp_path / "a.lstm")
    run("pack", lines, "--output", tmp_path / "a.lstmf")
    listed.write_text(f"{tmp_path / 'a.lstmf'}\n")
    starter = make_starter(shim, tmp_path, tmp_path / "u")
    stock(
        *("lstmtraining", "--continue_from", tmp_path / "a.lstm", "--traineddata", starter),
        *("--train_listfile", listed, "--model_output", tmp_path / "s", "--max_iterations", 20),
    )
    flags = (
        "--model",
        tmp_path / "s_checkpoint",
        "--traineddata",
        make_starter(stock, tmp_path, tmp_path / "u"),
        "--eval_listfile",
        listed,
    )
    assert float(re.search(r"BCER eval=([\d.]+)", stock("lstmeval", *flags).stderr)[1]) < 10
    assert run_json("eval", *flags)["cer"] < 10


@pytest.mark.parametrize("language", ["deu", "kor"])
def test_tesseracts_own_test_files_train(language, tmp_path):
    folder = real_data("lstmf")
    lines = folder / f"{language}.Arial_Unicode_MS.exp0.lstmf"
    flags = "--traineddata", folder / f"{language}.traineddata", "--net_spec", SMALL_SPEC
    assert "of 16." in train_briefly(lines, tmp_path / "m", *flags).stdout


def test_text2image_writes_pages_that_stock_turns_into_lines(tmp_path):
    (tmp_path / "text").write_text("The first line of text\nAnd here is a second one\n")
    shim(
        "text2image",
        "--text",
        tmp_path / "text",
        "--outputbase",
        tmp_path / "p",
        "--font=DejaVu Serif",
        "--ysize",
        600,
    )
    stock("tesseract", tmp_path / "p.tif", tmp_path / "p", "--psm", 6, "lstm.train")
    for source in ("p.box", "p.lstmf"):
        result = run_json("eval", "--model", official("eng"), "--eval_listfile", tmp_path / source)
        assert result["lines"] == 2
        assert result["cer"] < 10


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
