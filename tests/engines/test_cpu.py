import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

import ocrtrain
from ocrtrain.compiled.words import ITEMS_ARE_BYTES
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.stream import Stream
from ocrtrain.engines.choose import cpu_engine
from ocrtrain.engines.cpu import engine as engine_module
from ocrtrain.engines.cpu import reference
from ocrtrain.engines.cpu.activations import softmax
from ocrtrain.engines.cpu.engine import CpuEngine
from ocrtrain.engines.cpu.kernels import chain, lstm_layer, scratch
from ocrtrain.engines.cpu.kernels.chain import lstms_along
from ocrtrain.engines.cpu.kernels.operations import CompiledOperations
from ocrtrain.network import vgsl
from ocrtrain.tesseract.installed import BUILT_IN_FILE
from tests.support import (
    LAYER_SPECS,
    ROOT,
    assert_same_figures,
    distance,
    ragged_batch,
    random_model,
)

CHAIN_SPECS = [
    "[1,12,0,1 Ct3,3,16 Mp3,3 Lfys16 Lfx32 Lrx16 Lfx48 O1c1]",
    "[1,7,0,3 Ct5,3,32 Mp2,2 Lfys32 Lrx16 Lrx16 Lfx16 O1c1]",
]


def ctc(probabilities, labels, null):
    return CompiledOperations().ctc(probabilities, labels, null)


def reference_engine(model, workers, **options):
    operations = reference.ReferenceOperations()
    engine = CpuEngine(model.network, model.alphabet.null, operations, workers, **options)
    engine.load({name: matrix.astype(np.float64) for name, matrix in model.weights.items()})
    return engine


@pytest.mark.parametrize("spec", LAYER_SPECS)
def test_reference_gradients_equal_finite_differences(spec, workers):
    model, chance = random_model(spec), np.random.default_rng(0)
    engine, batch = reference_engine(model, workers), ragged_batch(model, dtype=np.float64)
    gradients = engine.gradients(batch).matrices
    assert gradients.keys() == model.weights.keys()
    for name, matrix in model.weights.items():
        direction, losses = chance.standard_normal(matrix.shape), []
        for step in (1e-6, -1e-6, 0):
            engine.load({name: matrix + step * direction})
            losses.append(sum(line.loss for line in engine.gradients(batch).lines))
        slope = (losses[0] - losses[1]) / 2e-6
        assert slope == pytest.approx((gradients[name] * direction).sum(), rel=1e-4), name


@pytest.mark.parametrize(
    "spec", [*LAYER_SPECS, *CHAIN_SPECS, "[1,12,0,1 Ct3,3,16 Mp3,3 Lfys64 Lfx130 O1c1]"]
)
def test_kernels_equal_the_reference(spec, workers):
    model = random_model(spec)
    if "Lfx130" in spec:  # Large random recurrent weights are chaotic.
        model.weights["4"] *= 0.2
    batch = ragged_batch(model, (23, 14, 31, 90, 15, 16, 17))
    engines = cpu_engine(model, workers), reference_engine(model, workers)
    found, expected = (engine.gradients(batch) for engine in engines)
    assert_same_figures(found, expected)
    for name, gradient in expected.matrices.items():
        assert distance(found.matrices[name], gradient) < 1e-4, name
    for ours, theirs in zip(*(engine.probabilities(batch) for engine in engines), strict=True):
        assert distance(ours, theirs) < 1e-4


@pytest.mark.parametrize("spec", [LAYER_SPECS[1], *CHAIN_SPECS])
def test_rounded_products_change_little(spec, workers, monkeypatch):
    error = 3e-2 if ITEMS_ARE_BYTES else 1e-3
    monkeypatch.setattr(lstm_layer, "_SURE_FROM", 0.0)
    model = random_model(spec)
    engine, batch = cpu_engine(model, workers), ragged_batch(model, (23, 14, 31, 90, 15, 16, 17))
    for change in (1, 0.5):
        engine.load({name: change * matrix for name, matrix in model.weights.items()})
        found, expected = engine.gradients(batch, sampled=True), engine.gradients(batch)
        for name, gradient in expected.matrices.items():
            assert distance(found.matrices[name], gradient) < 3 * error, name
        outputs = (engine.probabilities(batch, rounded) for rounded in (True, False))
        assert max(map(distance, *outputs)) < error


def test_networks_of_the_official_shape_run_as_a_chain():
    official = "[1,48,0,1 Ct3,3,16 Mp3,3 Lfys64 Lfx96 Lrx96 Lfx384 O1c1]"
    for spec in ("tiny", "small", "default", "large", official, *CHAIN_SPECS):
        assert lstms_along(vgsl.parse(spec, 10)), spec
    assert lstms_along(vgsl.parse("default", 10)) == {"4": False, "5.0": True, "6": False}
    for old, new in (("Lrx", "Lbx"), ("Lfys", "Lrys"), ("Ct", "Cr"), ("384", "385")):
        assert lstms_along(vgsl.parse(official.replace(old, new), 10)) is None, new


@pytest.mark.parametrize("minstd", [False, True])
@pytest.mark.parametrize("first_trained", [0, 3, 5, 7])
def test_a_chain_equals_the_reference_with_frozen_layers_and_either_noise(
    first_trained, minstd, workers
):
    model, options = (
        random_model(CHAIN_SPECS[0]),
        {"first_trained": first_trained, "minstd": minstd},
    )
    batch = ragged_batch(model, (200, 14, 31))
    found = cpu_engine(model, workers, **options).gradients(batch)
    expected = reference_engine(model, workers, **options).gradients(batch)
    assert list(found.matrices) == [name for name in model.weights if int(name[0]) >= first_trained]
    for name, gradient in expected.matrices.items():
        assert distance(found.matrices[name], gradient) < 1e-4, name
    assert_same_figures(found, expected)
    for ours, theirs in zip(found.lines, expected.lines, strict=True):
        assert ours.delta == pytest.approx(theirs.delta)
        assert list(ours.best_codes) == list(theirs.best_codes)


@pytest.mark.parametrize("spec", [LAYER_SPECS[0], CHAIN_SPECS[0]])
@pytest.mark.parametrize("floats", [1, 3000, 20_000, 70_000])
def test_a_pass_that_outgrows_its_memory_gives_the_same_result(spec, floats, workers, monkeypatch):
    model = random_model(spec)
    batch = ragged_batch(model, (150, 140, 31, 90))
    roomy = cpu_engine(model, workers).gradients(batch, sampled=True)
    monkeypatch.setattr(scratch, "_FIRST_FLOATS", floats)
    cramped = cpu_engine(model, workers).gradients(batch, sampled=True)
    assert [line.loss for line in cramped.lines] == [line.loss for line in roomy.lines]
    for name, gradient in roomy.matrices.items():
        assert np.array_equal(cramped.matrices[name], gradient), name


@pytest.mark.skipif(sys.platform != "linux" or os.uname().machine != "x86_64", reason="x86 Linux")
def test_kernels_work_with_four_lanes_as_on_arm(tmp_path):
    settings = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "+sse4.1"}
    check = (
        "from tests.engines.test_cpu import *; from ocrtrain.compiled.simd import LANES\n"
        "from ocrtrain.runtime.workers import Workers; assert LANES == 4\n"
        "with Workers(1) as w:\n"
        "    for spec in LAYER_SPECS[1], CHAIN_SPECS[0]: test_kernels_equal_the_reference(spec, w)"
    )
    environment = os.environ | settings | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", check], env=environment, cwd=ROOT, check=True)


@pytest.mark.parametrize("spec", [*LAYER_SPECS, *CHAIN_SPECS])
def test_a_line_is_unaffected_by_its_batch(spec, workers):
    model = random_model(spec)
    engine, batch = cpu_engine(model, workers), ragged_batch(model)
    for sample, together in zip(batch, engine.probabilities(batch), strict=True):
        assert np.allclose(engine.probabilities([sample])[0], together, atol=1e-6)


def test_a_batch_over_the_budget_is_split_and_summed(workers, monkeypatch):
    model = random_model()
    engine, batch = cpu_engine(model, workers), ragged_batch(model, range(20, 30))
    whole = engine.gradients(batch).matrices
    monkeypatch.setattr(engine_module, "VALUE_BUDGET", 1)
    assert len(list(engine._portions(batch, range(10)))) == 10
    for name, gradient in engine.gradients(batch).matrices.items():
        assert distance(gradient, whole[name]) < 1e-5


@pytest.mark.parametrize("is_chain", [False, True])
def test_sampled_gradients_are_near_the_exact_ones_and_unbiased(
    is_chain, learnt, training_lines, workers, monkeypatch
):
    model = ocrtrain.load_model(BUILT_IN_FILE if is_chain else learnt.traineddata).as_float()
    stream = Stream(model.network, model.alphabet, 0, load_corpus(training_lines, workers))
    lines = [example.sample for example in stream.examples(range(24))]
    with monkeypatch.context() as every_row:  # The products are still rounded.
        every_row.setattr(lstm_layer, "_SURE_FROM", 0.0)
        every_row.setattr(chain, "_OUTPUT_SURE_FROM", 0.0)
        exact = cpu_engine(model, workers).gradients(lines, sampled=True).matrices
    engine = cpu_engine(model, workers)
    # The lots follow from the lines that share a pass, so each way to part them draws others.
    orders = (np.random.default_rng(seed).permutation(24).reshape(3, 8) for seed in range(16))
    parts = [
        engine.gradients([lines[at] for at in part], sampled=True).matrices
        for order in orders
        for part in order
    ]
    for name in ("1.1", "3.0", "6" if is_chain else "4.0"):
        totals = np.reshape([part[name] for part in parts], (16, 3, *exact[name].shape)).sum(axis=1)
        once = np.mean([distance(total, exact[name]) for total in totals])
        mean = totals.mean(axis=0)
        assert 0 < once < 0.6
        assert distance(mean, exact[name]) < 0.45 * once
        along = np.vdot(mean, exact[name]) / np.vdot(exact[name], exact[name])
        assert along == pytest.approx(1, abs=0.05)
    if is_chain:
        assert distance(sum(part["7"] for part in parts[:3]), exact["7"]) < 0.01


@pytest.mark.parametrize("labels", [[0], [0, 0], [1, 0, 1]])
@pytest.mark.parametrize("loss", [ctc, reference.ctc])
def test_ctc_equals_the_sum_over_all_paths(loss, labels):
    logits, null = np.random.default_rng(0).standard_normal((5, 3)), 2

    def by_enumeration(logits):
        chances = softmax(logits)
        return -np.log(
            sum(
                chances[range(5), path].prod()
                for path in itertools.product(range(3), repeat=5)
                if [code for code, _ in itertools.groupby(path) if code != null] == labels
            )
        )

    gradient = softmax(logits).astype(np.float32)
    assert loss(gradient, np.array(labels), null) == pytest.approx(by_enumeration(logits), rel=1e-5)
    for place in np.ndindex(5, 3):
        step = np.zeros((5, 3))
        step[place] = 1e-5
        slope = (by_enumeration(logits + step) - by_enumeration(logits - step)) / 2e-5
        assert gradient[place] == pytest.approx(slope, abs=1e-5)


def test_ctc_stays_precise_on_a_long_line():
    chance = np.random.default_rng(0)
    found = softmax(3 * chance.standard_normal((2400, 30))).astype(np.float32)
    expected, labels = found.astype(np.float64), chance.integers(0, 29, 400)
    assert ctc(found, labels, 29) == pytest.approx(reference.ctc(expected, labels, 29), rel=1e-5)
    assert distance(found, expected) < 1e-3


@pytest.mark.parametrize("states", [64, 70], ids=["chain", "layers"])
def test_a_gradient_that_explodes_on_its_way_back_is_limited(states, workers):
    model = random_model(f"[1,12,0,1 Ct3,3,16 Mp3,3 Lfys16 Lfx{states} O1c1]")
    model.weights["4"][-states:] *= 8  # That makes it chaotic.
    engine, batch = cpu_engine(model, workers), ragged_batch(model, [300])
    exact, sampled = (engine.gradients(batch, sampled).matrices["4"] for sampled in (False, True))
    assert np.abs(exact).max() > 1e6
    assert 0 < np.abs(sampled).max() < 1e3
