"""`adapt` with no truth, on a book whose print is so worn that the start model misreads it."""

import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageFilter

import ocrtrain
from ocrtrain.adapting import rounds
from ocrtrain.adapting.effort import effort_for, pulled_back, round_count
from ocrtrain.formats.models import load_model
from ocrtrain.labelling.labels import LabelKind, LineLabel
from tests.scans.making import printed
from tests.support import cer, official, random_model, tesseract_reads

PROSE = (
    "the old house stood near some quiet river where sailors rest and sing of distant islands "
    "while summer passes over green pastures with wise shepherds who sleep under silver clouds"
)


def worn_page(seed, path):
    chance = random.Random(seed)
    texts = [" ".join(chance.sample(PROSE.split(), 6)) for _ in range(20)]
    grey = np.asarray(printed(texts).filter(ImageFilter.GaussianBlur(1.2)))
    blots = np.random.default_rng(seed).normal(128, 40, grey.shape).clip(0, 255).astype(np.uint8)
    blots = np.asarray(Image.fromarray(blots).filter(ImageFilter.GaussianBlur(1.2))) - 128.0
    Image.fromarray(grey + 3 * blots * (grey < 200) > 112).save(path)
    return " ".join(texts)


def test_the_errors_on_other_pages_fall_by_a_third(tmp_path):
    pages = [tmp_path / f"{seed}.png" for seed in range(6)]
    truths = [worn_page(seed, page) for seed, page in enumerate(pages)]
    result = ocrtrain.adapt(pages[:4], "eng", tmp_path / "m", max_iterations=800, threads=2)
    before, after = (
        cer(tesseract_reads(model, pages[4:], psm=3), truths[4:])
        for model in (official("eng"), result.traineddata)
    )
    assert before > 1
    assert after < 2 / 3 * before
    assert result.estimated_cer.least < before
    assert after < result.estimated_cer.most


def test_a_model_that_reads_well_takes_short_steps_unless_it_is_wrong():
    def step(doubt, text, start_cer=None):
        labels = [LineLabel(None, LabelKind.PSEUDO_LABEL, text)]
        return effort_for(
            random_model(characters="abc"), doubt, start_cer, labels, 100, 3
        ).step_scale

    assert step(1, "abc") < step(3, "abc") < step(9, "abc") == step(1, "abſ") == step(1, "abc", 20)


def test_a_book_with_little_left_to_learn_takes_less_training():
    def labels(true, pseudo):
        kinds = [LabelKind.TRUTH] * true + [LabelKind.PSEUDO_LABEL] * pseudo
        return [LineLabel(None, kind, "abc") for kind in kinds]

    def samples(doubt, true):
        return effort_for(
            random_model(characters="abc"), doubt, None, labels(true, 9), 99, 3
        ).samples

    assert samples(0.2, true=0) < samples(1, true=0) == samples(0.2, true=5)
    assert round_count(labels(0, 300), 300, 0.2) == round_count(labels(250, 0), 300, 5) == 2
    assert round_count(labels(250, 0), 300, 0.5) == 1
    assert round_count(labels(0, 300), 300, 1) == round_count(labels(50, 0), 300, 0.2) == 3
    assert round_count(labels(250, 0), 900, 0.2) == round_count(labels(30, 0), 30, 0.2) == 3


def test_adapt_hands_out_the_model_that_is_pulled_back(tmp_path, monkeypatch):
    def moved(model, *_, **__):
        weights = {name: own + np.float32(1e-4) for name, own in model.weights.items()}
        return SimpleNamespace(model=replace(model, weights=weights), mismatches=[])

    monkeypatch.setattr(rounds, "fit", moved)
    chance = random.Random(0)
    printed([" ".join(chance.sample(PROSE.split(), 6)) for _ in range(8)]).save(tmp_path / "a.png")
    result = ocrtrain.adapt(tmp_path / "a.png", "print", tmp_path / "m", max_iterations=24)
    start, adapted = (load_model(path) for path in (result.start_model, result.traineddata))
    assert np.mean(adapted.weights["4"] - start.weights["4"]) == pytest.approx(0.65 * 2e-4, 0.01)


def test_clear_print_is_not_trained_on_and_keeps_its_misprints(tmp_path):
    chance = random.Random(0)
    texts = [" ".join(chance.sample(PROSE.split(), 6)) for _ in range(20)]
    texts[9] = "the old hovse stood near some river in 1871"
    printed(texts).save(page := tmp_path / "a.png")
    result = ocrtrain.adapt(page, "print", tmp_path / "m", format=["txt"], threads=2)
    assert (result.improved, result.guessed_lines) == (False, 0)
    assert result.traineddata.read_bytes() == result.start_model.read_bytes()
    assert "would teach it nothing" in result.summary()[0]
    assert result.outputs["txt"].read_text("utf-8").split() == " ".join(texts).split()


def test_a_good_start_is_kept_in_part_and_a_poor_one_is_left_behind():
    start = random_model(characters="abc")
    moved = replace(start, weights={name: own + 1 for name, own in start.weights.items()})
    for doubt, has_truth, share in (
        (0.2, False, 0.65),
        (0.2, True, 0.4225),
        (1, True, 0.65),
        (9, True, 1),
    ):
        for name, weights in pulled_back(moved, start, doubt, has_truth=has_truth).weights.items():
            np.testing.assert_allclose(weights - start.weights[name], share, atol=1e-5)
