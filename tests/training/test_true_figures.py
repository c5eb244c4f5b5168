"""An eval CER is one of lines that were not trained on, and no worse model is ever written."""

import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

import ocrtrain
from ocrtrain.data import twins
from ocrtrain.data.corpus import load_corpus
from tests.support import (
    SERIF,
    TINY_SPEC,
    pairs,
    pixels_of,
    random_texts,
    render_texts,
    run,
    run_json,
    train_briefly,
)

TEXTS = random_texts("abdehko", 8, seed=3, words=7)


def lines_of(folder, change=lambda image: image):
    return [
        ocrtrain.Line(np.array(change(Image.fromarray(pixels_of(image)))), text, str(image))
        for image, text in zip(*pairs(folder), strict=True)
    ]


def as_jpeg(image):
    image.save(file := io.BytesIO(), "JPEG", quality=30)
    return Image.open(file)


def twins_among(training, evaluation, workers):
    corpora = (load_corpus(lines, workers) for lines in (training, evaluation))
    return twins.find_twins(*corpora, workers).of_training


@pytest.fixture(scope="module")
def long_lines(tmp_path_factory):
    return render_texts(TEXTS, tmp_path_factory.mktemp("long") / "lines")


@pytest.mark.parametrize("most_pairs", [0, 10**6])
@pytest.mark.parametrize(
    "change",
    [
        as_jpeg,
        lambda image: image.convert("RGB"),
        lambda image: image.resize((2 * image.width // 3, 2 * image.height // 3)),
        lambda image: image.point(lambda grey: 255 * (grey > 128)),
        lambda image: ImageOps.expand(image, (30, 4, 9, 8), 255),
        ImageOps.invert,
    ],
)
def test_a_line_that_was_saved_another_way_is_a_twin(
    change, most_pairs, long_lines, workers, monkeypatch
):
    monkeypatch.setattr(twins, "_MOST_PAIRS", most_pairs)
    found = twins_among(lines_of(long_lines, change), lines_of(long_lines)[2:5], workers)
    assert found == {2: 0, 3: 1, 4: 2}


def test_so_is_one_that_was_also_transcribed_another_way(long_lines, workers):
    copies = [ocrtrain.Line(x.image, f"{x.text[1:]}.", "") for x in lines_of(long_lines, as_jpeg)]
    assert twins_among(copies, lines_of(long_lines)[:1], workers) == {0: 0}


def test_a_short_line_is_a_twin_only_with_the_same_pixels(workers, tmp_path):
    sans = render_texts(["12", "ab"], tmp_path / "sans")
    serif = render_texts(["12", "ab"], tmp_path / "serif", fonts=[SERIF])
    training = lines_of(serif) + lines_of(sans, as_jpeg)
    assert twins_among(training, lines_of(sans), workers) == {2: 0, 3: 1}


def test_another_typeface_or_another_number_makes_another_line(long_lines, workers, tmp_path):
    serif = render_texts(TEXTS, tmp_path / "serif", "--letter_spacing", 0.1, fonts=[SERIF])
    assert not twins_among(lines_of(serif), lines_of(long_lines), workers)
    stamps = [f"Camera one 2024-01-01 12:00:0{second}" for second in range(6)]
    frames = lines_of(render_texts(stamps, tmp_path / "frames"))
    assert not twins_among(frames[1:], frames[:1], workers)


def test_eval_lines_are_not_trained_on(lines, long_lines, tmp_path):
    for image in pairs(long_lines)[0][:3]:
        as_jpeg(Image.open(image)).save(lines / f"copy{image.stem}.jpg")
        shutil.copy(image.with_suffix(".gt.txt"), lines / f"copy{image.stem}.gt.txt")
    flags = "--eval_listfile", long_lines, "--max_iterations", 56, "--debug_interval", -1
    said = train_briefly(lines, tmp_path / "m", *flags).stderr
    assert "3 lines are left out of training" in said
    trained_on = {row for row in said.splitlines() if row.startswith("File ")}
    assert len(trained_on) == 24
    assert not any("copy" in row for row in trained_on)
    assert (tmp_path / "m.left_out.txt").read_text("utf-8").count("copy0") == 3
    assert len(run_json("check", lines, "--eval_listfile", long_lines)["leaks"]) == 3


def test_nor_are_copies_of_held_out_lines(lines, tmp_path):
    for image in sorted(lines.glob("*.png")):
        shutil.copy(image, lines / f"copy{image.name}")
        text = image.with_suffix(".gt.txt").read_text()
        (lines / f"copy{image.stem}.gt.txt").write_text(text.upper())
    result = ocrtrain.train(lines, tmp_path / "m", net_spec=TINY_SPEC, max_iterations=16)
    assert result.held_out
    assert {each.reason for each in result.left_out} == {"twin of an eval line"}


@pytest.mark.parametrize("case", ["few lines", "no holdout", "the same list", "as lstmtraining"])
def test_the_cer_of_training_lines_is_never_called_an_eval_cer(case, learnt, lines, tmp_path):
    flags = {"no holdout": ["--no_holdout"], "the same list": ["--eval_listfile", lines]}
    if case not in flags:
        for file in lines.glob("00000[12]*"):
            file.unlink()
    done = run(
        *(("stock", "lstmtraining") if case == "as lstmtraining" else ("train",)),
        *("--train_listfile", lines, "--model_output", tmp_path / "m", "--max_iterations", 16),
        *("--continue_from", learnt.traineddata, *flags.get(case, ())),
    )
    for text in (done.stdout, done.stderr, (tmp_path / "m.report.html").read_text("utf-8")):
        assert "CER on the training lines" in text
        assert not any(words in text for words in ("eval CER", "eval error", "BCER eval"))
    assert not json.loads((tmp_path / "m.metrics.jsonl").read_text().splitlines()[-1])["held_out"]


def harm(start, lines, eval_lines, base, **options):
    """Fine-tunes on texts that have every a as an o."""
    for file in lines.glob("*.gt.txt"):
        file.write_text(file.read_text("utf-8").replace("a", "o"), "utf-8")
    options = {"max_iterations": 240, "eval_interval": 120, "learning_rate": 0.001} | options
    return ocrtrain.train(lines, base, continue_from=start, eval_listfile=eval_lines, **options)


@pytest.mark.parametrize("is_int", [False, True])
def test_the_start_model_is_written_if_training_makes_it_worse(
    is_int, learnt, lines, long_lines, tmp_path, caplog
):
    ocrtrain.save_model(learnt.model, start := tmp_path / "a.traineddata", convert_to_int=is_int)
    for _ in ("trained", "run again"):
        caplog.clear()
        result = harm(start, lines, long_lines, tmp_path / "m")
        assert (result.chosen_at, result.cer, result.finished) == (0, result.start_cer, True)
        assert ocrtrain.evaluate(result.traineddata, long_lines).cer == result.start_cer
        assert ocrtrain.load_model(result.traineddata).is_int == is_int
        [trained] = tmp_path.glob("m_*.checkpoint")
        assert f"holds the start model, and the trained one is in {trained}" in caplog.text
    assert ocrtrain.evaluate(trained, long_lines).cer > result.cer + 3
    run("export", result.checkpoint, "--output", exported := tmp_path / "exported.traineddata")
    assert ocrtrain.evaluate(exported, long_lines).cer < result.cer + 1
    assert not list(tmp_path.glob("*.bak"))


def test_the_command_says_that_it_wrote_the_start_model(learnt, lines, long_lines, tmp_path):
    harm(learnt.traineddata, lines, long_lines, tmp_path / "m")
    flags = "--continue_from", learnt.traineddata, "--eval_listfile", long_lines
    said = train_briefly(lines, tmp_path / "m", *flags, "--max_iterations", 240).stdout
    assert "m.traineddata: the start model, which was better" in said


def test_new_top_layers_are_kept_however_they_read(learnt, lines, tmp_path):
    flags = "--continue_from", learnt.traineddata, "--append_index", 3, "--net_spec", "[Lfx8 O1c1]"
    assert "no better than the start model" in train_briefly(lines, tmp_path / "m", *flags).stderr
    assert "Lfx8" in run_json("info", tmp_path / "m.traineddata")["layers"]
