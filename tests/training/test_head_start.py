import threading

import numpy as np
import pytest

import ocrtrain
from ocrtrain.network import vgsl
from ocrtrain.network.layers import matrix_shapes
from ocrtrain.text.recoding import alphabet_for
from ocrtrain.training.setup.head_start import head_start, shared_layers
from ocrtrain.training.setup.photo_network import photo_spec
from tests.support import TINY_SPEC, run, tesseract_cer, train_briefly


def test_the_default_network_reads_after_a_few_lines_unless_it_starts_at_random(
    training_lines, eval_lines, tmp_path
):
    for name, flags in (("ahead", ()), ("random", ["--random_start"])):
        flags = "--net_spec", "default", "--max_iterations", 96, *flags
        said = train_briefly(training_lines, tmp_path / name, *flags).stderr
        assert ("--random_start does without" in said) == (name == "ahead")
    assert tesseract_cer(tmp_path / "ahead.traineddata", eval_lines) < 5
    assert tesseract_cer(tmp_path / "random.traineddata", eval_lines) > 50


@pytest.mark.parametrize(
    ("start", "share"),
    [
        ({}, 0.2),
        ({"random_start": True}, 1),
        ({"net_spec": "small"}, 1),
        ({"net_spec": "tiny"}, 1),
    ],
)
def test_steps_shrink_only_after_the_default_head_start(training_lines, tmp_path, start, share):
    heard, stop = [], threading.Event()

    def listen(event):
        if isinstance(event, ocrtrain.Progress):
            heard.append(event)
            if event.lines >= 600:
                stop.set()

    flags = {"augment": False, "max_iterations": 5000, **start}
    ocrtrain.train(training_lines, tmp_path / "m", on_event=listen, stop=stop, **flags)
    assert heard[-1].learning_rate == pytest.approx(0.002 * share**2)


@pytest.mark.parametrize(
    ("spec", "shared"),
    [
        (TINY_SPEC, []),
        ("[1,48,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx96 O1c1]", []),
        ("[1,36,0,1 Ct3,3,16 Mp3,3 Lfys48 Lrx96 Lrx96 O1c1]", ["1.1", "3.0"]),
        ("[1,36,0,1 Ct3,3,16 Mp3,3 Lfys48 Lfx96 O1c1]", ["1.1", "3.0", "4"]),
    ],
)
def test_only_layers_that_are_the_same_from_the_input_on_are_taken_over(spec, shared):
    assert shared_layers(vgsl.parse(spec, 10)) == shared


@pytest.mark.parametrize("name", ["tiny", "default"])
def test_the_form_for_photos_starts_from_trained_weights_or_from_two_copies_of_each_filter(name):
    alphabet = alphabet_for("AB ")
    network = vgsl.parse(photo_spec(vgsl.spelt_out(name)), alphabet.classes)
    weights = head_start(network, alphabet)
    assert {layer: matrix.shape for layer, matrix in weights.items()} == matrix_shapes(network)
    biases = weights["1.1"][0]
    assert np.array_equal(biases[:16], biases[16:]) == (name == "default")


def test_named_networks_grow_in_order_and_resume_under_their_spec(lines, tmp_path):
    sizes = []
    for name, spec in vgsl.NAMED_SPECS.items():
        train_briefly(lines, tmp_path / name, "--net_spec", name.title(), "--max_iterations", 4)
        flags = "--net_spec", spec, "--max_iterations", 8
        assert "Resuming" in train_briefly(lines, tmp_path / name, *flags).stderr
        weights = ocrtrain.load_model(tmp_path / f"{name}.traineddata").weights
        sizes.append(sum(map(np.size, weights.values())))
    assert sizes == sorted(set(sizes))


def test_a_tiny_int_model_of_codes_fits_in_64_kilobytes(tmp_path):
    flags = "--pattern", "[A-Z0-9-]{14}", "--net_spec", "tiny", "--max_iterations", 4
    run("train", *flags, "--font", "DejaVu Sans Mono", "--model_output", tmp_path / "m")
    run("export", tmp_path / "m.traineddata", "--int", "--output", tmp_path / "int.traineddata")
    assert (tmp_path / "int.traineddata").stat().st_size <= 64_000


def test_an_unknown_name_lists_the_known_ones(lines, tmp_path):
    said = train_briefly(lines, tmp_path / "m", "--net_spec", "huge", status=2).stderr
    assert "tiny, small, default, large" in said
