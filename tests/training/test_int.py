import numpy as np

import ocrtrain
from ocrtrain.data.corpus import load_corpus
from ocrtrain.training.recipe import usual_recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.state import Origin
from tests.support import run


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
    plain, rounded = (np.hstack([s.example(n).sample.image for n in range(8)]) for s in streams)
    assert np.abs(plain).max() > 1 == np.abs(rounded).max()
    assert np.allclose(127 * rounded, np.round(127 * rounded), atol=1e-4)
    assert np.allclose(rounded, plain.clip(-1, 1), atol=0.02)
