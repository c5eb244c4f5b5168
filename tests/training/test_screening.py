"""Lines whose text cannot be their image's are left out and named, and no others."""

import threading
from dataclasses import replace

import numpy as np
import pytest

import ocrtrain
from ocrtrain.data.corpus import load_corpus
from ocrtrain.engines.cpu.engine import CpuEngine
from ocrtrain.scoring.mismatches import TextAndReading, letters_of
from ocrtrain.training import screening
from ocrtrain.training.fit import fit
from ocrtrain.training.recipe import usual_recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.state import Origin
from tests.support import (
    SMALL_SPEC,
    pairs,
    pixels_of,
    random_texts,
    render_texts,
    run_json,
    train_briefly,
)

CHARACTERS = "abdehko0123"
WRONG = range(40, 58)


def lines_of(folder):
    return [ocrtrain.Line(pixels_of(i), t, i.name) for i, t in zip(*pairs(folder), strict=True)]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    texts = random_texts(CHARACTERS, 120, seed=5, words=6)
    return lines_of(render_texts(texts, tmp_path_factory.mktemp("long") / "lines"))


def shifted(lines, wrong=WRONG):
    following = [*lines[1:], lines[0]]
    return [replace(x, text=following[n].text) if n in wrong else x for n, x in enumerate(lines)]


def unrelated(lines):
    """Texts that no line of the set has."""
    texts = random_texts(CHARACTERS, len(lines), seed=6, words=6)
    return [replace(x, text=texts[n]) if n in WRONG else x for n, x in enumerate(lines)]


def named(result):
    return {each.source for each in result.left_out}


def tune(learnt, lines, base, **options):
    options = {"max_iterations": 320, "threads": 2} | options
    return ocrtrain.train(lines, base, continue_from=learnt.traineddata, **options)


@pytest.mark.parametrize("spoil", [shifted, unrelated])
def test_fine_tuning_names_just_the_wrong_lines(spoil, learnt, clean, tmp_path, caplog):
    result = tune(learnt, spoil(clean), tmp_path / "m")
    wrong = {clean[n].source for n in WRONG}
    assert named(result) == wrong
    assert "18 lines have a text that cannot be their image's" in caplog.text
    for file in (tmp_path / "m.left_out.txt", result.report):
        assert all(name in file.read_text("utf-8") for name in wrong)
    # Some of the wrong lines were held out. They do not count as errors of the model.
    assert max(result.cer, result.start_cer) < 1


def test_so_does_training_from_scratch(clean, eval_lines, tmp_path):
    options = {"net_spec": SMALL_SPEC, "max_iterations": 1500, "threads": 2}
    result = ocrtrain.train(shifted(clean), tmp_path / "m", **options)
    assert named(result) == {clean[n].source for n in WRONG}
    assert ocrtrain.evaluate(result.model, eval_lines).cer < 2


def test_a_shifted_line_adds_nothing_to_any_gradient(learnt, clean, tmp_path, monkeypatch):
    real, last_pass, learnt_from = CpuEngine.gradients, [], set()

    def watched(engine, batch, sampled):
        last_pass[:] = (tuple(sample.labels) for sample in batch)
        return real(engine, batch, sampled)

    monkeypatch.setattr(CpuEngine, "gradients", watched)
    tune(learnt, shifted(clean), tmp_path / "m", on_event=lambda _: learnt_from.update(last_pass))
    # The first one's true text is lost from the set, so only a warmed-up screen can tell. The last
    # one's text is also on the line that it belongs to.
    wrong = {tuple(learnt.model.alphabet.encode(clean[n + 1].text)) for n in WRONG[1:-1]}
    assert len(learnt_from) > 80
    assert not learnt_from & wrong


def test_a_large_set_compares_a_line_with_its_neighbours(learnt, clean, tmp_path, monkeypatch):
    monkeypatch.setattr(screening, "_MOST_COMPARED", 10)
    monkeypatch.setattr(screening.Screen, "rules_out", lambda *_, **__: False)
    result = tune(learnt, shifted(clean), tmp_path / "m", max_iterations=192)
    assert named(result) == {clean[n].source for n in WRONG[1:]}


def test_a_run_that_does_not_come_to_every_line_still_names_all(learnt, clean, tmp_path):
    result = tune(learnt, shifted(clean), tmp_path / "m", max_iterations=64)
    assert named(result) == {clean[n].source for n in WRONG}


def test_a_clean_run_is_not_changed(learnt, clean, tmp_path):
    screened = tune(learnt, clean, tmp_path / "a")
    unscreened = tune(learnt, clean, tmp_path / "b", keep_mismatches=True)
    assert screened.traineddata.read_bytes() == unscreened.traineddata.read_bytes()
    assert not screened.left_out
    assert not (tmp_path / "a.left_out.txt").exists()


def test_they_can_be_kept(learnt, clean, tmp_path):
    assert not tune(learnt, shifted(clean), tmp_path / "m", keep_mismatches=True).left_out


@pytest.mark.parametrize("spoil", [shifted, unrelated])
def test_resuming_equals_an_unbroken_run(spoil, learnt, clean, tmp_path):
    lines, options = spoil(clean), {"eval_interval": 100}
    unbroken = tune(learnt, lines, tmp_path / "a", **options)
    for stop_at in (20, 110, 200, 999):
        stop = threading.Event()
        halt = lambda event, at=stop_at, stop=stop: event.lines >= at and stop.set()  # noqa: E731
        resumed = tune(learnt, lines, tmp_path / "b", stop=stop, on_event=halt, **options)
    assert resumed.traineddata.read_bytes() == unbroken.traineddata.read_bytes()
    assert (resumed.left_out, resumed.cer) == (unbroken.left_out, unbroken.cer)


@pytest.mark.parametrize("count", [12, 120])
def test_a_new_script_loses_no_line_though_it_is_misread_surely(count, learnt, clean, tmp_path):
    cyrillic = str.maketrans(CHARACTERS, "абдехкожзиц")
    lines = [replace(x, text=x.text.translate(cyrillic)) for x in clean[:count]] + clean[count:]
    assert not tune(learnt, lines, tmp_path / "m", max_iterations=120, holdout=False).left_out


def test_nor_does_a_hand_in_which_every_letter_looks_like_another(learnt, clean, tmp_path):
    cipher = str.maketrans(CHARACTERS, CHARACTERS[1:] + CHARACTERS[0])
    lines = [replace(line, text=line.text.translate(cipher)) for line in clean]
    result = tune(learnt, lines, tmp_path / "m", max_iterations=600, learning_rate=0.001)
    assert not result.left_out
    assert result.cer < 5 < 70 < result.start_cer


def test_a_set_that_has_slipped_as_a_whole_is_refused(learnt, clean, tmp_path):
    with pytest.raises(ocrtrain.DataError, match="texts have slipped against the images"):
        tune(learnt, shifted(clean, range(2, 120)), tmp_path / "m")
    assert not (tmp_path / "m.traineddata").exists()


def test_the_users_eval_lines_all_count_but_are_named(learnt, clean, tmp_path, caplog):
    evaluation = shifted(clean[100:], range(3, 6))
    result = tune(learnt, clean[:100], tmp_path / "m", eval_listfile=evaluation)
    assert result.cer == pytest.approx(ocrtrain.evaluate(result.model, evaluation).cer)
    assert "3 eval lines have a text that cannot be their image's" in caplog.text


def test_scans_from_a_generator_are_screened_too(learnt, clean, workers):
    lines = unrelated(clean)

    class Scans:
        def line(self, random):
            line = lines[random.integers(30, 120)]
            return line.image, line.text, line.source

    recipe = replace(usual_recipe(learnt.model, Origin(fine_tuning=True)), limit=600)
    ended = fit(learnt.model, Samples(generator=Scans(), generator_renders=False), recipe, workers)
    assert {each.source for each in ended.mismatches} == {clean[n].source for n in WRONG}


def test_the_list_is_not_taken_for_lines_when_it_lies_among_them(learnt, lines):
    first, second = lines / "0000001.gt.txt", lines / "0000002.gt.txt"
    first.write_bytes(second.read_bytes())
    train_briefly(lines, lines / "m", "--continue_from", learnt.traineddata, "--no_holdout")
    assert "0000001.png" in (lines / "m.left_out.txt").read_text("utf-8")
    found = run_json("check", lines)
    assert (found["lines"], set(found["characters"])) == (24, {*CHARACTERS, " "})


@pytest.mark.parametrize(
    ("text", "reading", "is_ruled_out"),
    [
        ("the quick brown fox", "jumps over a lazy dog", True),
        ("the quick brown", "the quick brown fox jumps over a lazy dog", True),
        ("Chapter the first", "CHAPTER THE FIRST", False),
        ("Contents 5", "C o n t e n t s . . . . . . . . . . . . 5", False),
        ("ἄνδρα μοι ἔννεπε", "ανδρα μοι εννεπε", False),
        ("1871.", "I87l,", False),
        ("a line that is too faint to read", "", False),
    ],
)
def test_a_sure_reading_rules_out_only_other_words(text, reading, is_ruled_out):
    assert TextAndReading(text, reading).contradict(0.99) == is_ruled_out
    assert not TextAndReading(text, reading).contradict(0.6)


def test_a_reading_that_breaks_off_does_not_fit_a_short_line():
    pair = TextAndReading("Item paid to the carpenter for the roof", "Item paid")
    assert not pair.fits_another([letters_of("Item paid.")])


def test_a_text_that_many_lines_have_explains_no_reading(workers):
    image = np.full((12, 60), 255, np.uint8)
    image[3:9, 5:55:4] = 0
    texts = ["January", "January", "January", "Once only"]
    corpus = load_corpus([ocrtrain.Line(image, text, text) for text in texts], workers)
    assert screening.OtherTexts(corpus).near(0) == ["onceonly"]
