import shutil

import pytest
from PIL import Image

import ocrtrain
from ocrtrain.training.files import RunFiles
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.setup.inputs import read_inputs
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.plan import plan_run
from tests.support import SANS, cer, pairs, refusal, train_briefly


def without_texts(source, folder, kept):
    """A copy in which only the first `kept` lines have their text."""
    shutil.copytree(source, folder)
    for text in sorted(folder.glob("*.gt.txt"))[kept:]:
        text.unlink()
    return folder


def test_a_student_of_another_shape_learns_from_images_alone(
    learnt, training_lines, eval_lines, tmp_path
):
    images = without_texts(training_lines, tmp_path / "images", kept=0)
    flags = "--teacher", learnt.traineddata, "--net_spec", "tiny", "--max_iterations", 800
    said = train_briefly(images, tmp_path / "m", *flags).stderr
    assert "only says how far the model is from its teacher" in said
    assert ocrtrain.evaluate(tmp_path / "m.traineddata", eval_lines).cer < 2


def test_true_texts_stay_and_only_they_are_held_out(learnt, training_lines, workers, tmp_path):
    folder = without_texts(training_lines, tmp_path / "lines", kept=40)
    (folder / "0000001.gt.txt").write_text("bob")
    options = TrainOptions(train_listfile=folder, teacher=learnt.traineddata, net_spec="tiny")
    inputs = read_inputs(options, RunFiles.at(tmp_path / "m"), workers)
    lines = plan_run(options, inputs, workers, Ranks()).lines
    held, taught = (
        {int(line.source.rpartition(".")[0][-7:]): line.text for line in corpus}
        for corpus in (lines.evaluation, lines.training)
    )
    assert 0 < max(held) <= 40
    assert held.keys().isdisjoint(taught)
    assert (held | taught)[1] == "bob"
    guessed, truths = [n for n in taught if n > 40], pairs(training_lines)[1]
    assert len(guessed) > 150
    assert cer([taught[n] for n in guessed], [truths[n - 1] for n in guessed]) < 2


def test_an_image_that_the_teacher_cannot_read_is_named(learnt, lines, tmp_path):
    Image.new("L", (200, 40), 255).save(lines / "blank.png")
    (lines / "broken.png").write_bytes(b"no image")
    said = train_briefly(lines, tmp_path / "m", "--teacher", learnt.traineddata).stderr
    assert "blank.png" in said
    assert "broken.png" in said


def test_a_teacher_with_nothing_to_read_is_pointed_out(learnt, lines, tmp_path):
    said = train_briefly(lines, tmp_path / "m", "--teacher", learnt.traineddata).stderr
    assert "--teacher has no effect" in said


def test_a_teacher_needs_images(learnt, tmp_path):
    flags = "--teacher", learnt.traineddata, "--lang", "eng", "--font", SANS
    said = refusal("train", *flags, "--model_output", tmp_path / "m", status=2)
    assert "--teacher needs --train_listfile" in said


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("a", "ſ", "it cannot write these characters"),
        ("a", "o", "only one of the two makes use of these characters"),
        ("abdehko", "bdehkoa", "it misreads"),
    ],
)
def test_a_teacher_that_contradicts_the_true_texts_is_refused(
    old, new, cause, learnt, training_lines, tmp_path
):
    folder = without_texts(training_lines, tmp_path / "lines", kept=40)
    for file in folder.glob("*.gt.txt"):
        file.write_text(file.read_text().translate(str.maketrans(old, new)), "utf-8")
    flags = "--teacher", learnt.traineddata
    assert cause in train_briefly(folder, tmp_path / "m", *flags, status=1).stderr
    if len(old) == 1:
        (tmp_path / "map").write_text(f"{old} {new}\n", "utf-8")
        train_briefly(folder, tmp_path / "m", *flags, "--char_map", tmp_path / "map")
