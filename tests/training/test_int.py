import numpy as np
import pytest

import ocrtrain
from ocrtrain.data.audit import input_form
from ocrtrain.data.corpus import load_corpus
from ocrtrain.network.vgsl import DEFAULT_SPEC
from ocrtrain.training.recipe import usual_recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.state import Origin
from tests.support import SANS, cer, pairs, read_as_stock_would, run, tesseract_reads


def test_the_model_is_an_int_one_and_its_cer_is_true(training_lines, eval_lines, tmp_path):
    sources = "--train_listfile", training_lines, "--eval_listfile", eval_lines
    more = "--net_spec", "tiny", "--max_iterations", 16, "--model_output", tmp_path / "m"
    output = run("train", "--int", *sources, *more).stdout
    model = ocrtrain.load_model(tmp_path / "m.traineddata")
    assert model.is_int
    assert f"eval CER {ocrtrain.evaluate(model, eval_lines).cer:.2f} %" in output


def test_training_sees_the_pixels_that_an_int_model_sees(learnt, lines, workers):
    samples = Samples(training=load_corpus(lines, workers))
    recipes = (usual_recipe(learnt.model, Origin(as_int=flag)) for flag in (False, True))
    streams = [recipe.stream(learnt.model, samples) for recipe in recipes]
    plain, rounded = (np.hstack([e.sample.image for e in s.examples(range(8))]) for s in streams)
    assert np.abs(plain).max() > 1 == np.abs(rounded).max()
    assert np.allclose(127 * rounded, np.round(127 * rounded), atol=1e-4)
    assert np.allclose(rounded, plain.clip(-1, 1), atol=0.02)


def test_a_model_for_photos_takes_colour_and_tesseract_reads_as_we_do(tmp_path):
    codes = "--pattern", "[A-Z]{4}[0-9]{4}", "--font", SANS, "--degradation", "photo"
    run("render", *codes, "--lines", 60, "--seed", 5, "--output", tmp_path / "photos")
    more = "--net_spec", "tiny", "--max_iterations", 800, "--model_output", tmp_path / "m"
    assert "[1,38,0,3 " in run("train", "--int", *codes, *more).stderr
    model, (images, truths) = tmp_path / "m.traineddata", pairs(tmp_path / "photos")
    readings = tesseract_reads(model, images)
    assert cer(readings, truths) < 15
    assert cer(read_as_stock_would(model, images), readings) < 0.5


@pytest.mark.parametrize("flags", [["--net_spec", "tiny"], ["--int", "--net_spec", DEFAULT_SPEC]])
def test_a_float_model_and_a_spelt_out_network_stay_grey_for_photos(flags, lines, tmp_path):
    more = "--degradation", "photo", "--max_iterations", 8, "--model_output", tmp_path / "m"
    run("train", "--train_listfile", lines, *flags, *more)
    assert input_form(ocrtrain.load_model(tmp_path / "m.traineddata").network) == (36, 1)
