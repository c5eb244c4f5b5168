import subprocess
import sys

import pytest

import ocrtrain
from ocrtrain.engines.choose import cpu_engine, training_engine
from ocrtrain.training.optim.optimiser import Optimiser
from tests.support import (
    LAYER_SPECS,
    TINY_SPEC,
    assert_same_figures,
    distance,
    import_torch,
    ragged_batch,
    random_model,
    train_briefly,
)


@pytest.fixture(params=["torch-cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    torch = import_torch()
    if request.param == "cuda":
        if not torch.cuda.is_available():
            pytest.skip("needs a GPU")
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    return request.param


def test_torch_asks_for_no_more_threads_than_openmp_will_give(workers, monkeypatch):
    torch = import_torch()
    for limit, threads in (("8", 2), ("1", 1)):
        monkeypatch.setenv("OMP_THREAD_LIMIT", limit)
        training_engine(random_model(), workers, "torch-cpu")
        assert torch.get_num_threads() == threads


@pytest.mark.parametrize("spec", LAYER_SPECS)
def test_outputs_loss_and_gradients_match_the_cpu_engine(spec, device, workers):
    model = random_model(spec)
    batch = ragged_batch(model, (23, 14, 31, 60, 15))
    engines = training_engine(model, workers, device), cpu_engine(model, workers)
    found, expected = (engine.gradients(batch) for engine in engines)
    assert_same_figures(found, expected)
    for name, gradient in expected.matrices.items():
        assert distance(engines[0].numpy(found.matrices[name]), gradient) < 1e-4, name
    for ours, theirs in zip(*(engine.probabilities(batch) for engine in engines), strict=True):
        assert distance(ours, theirs) < 1e-4


def test_bf16_gives_nearly_the_same_gradients(device, workers):
    model = random_model()
    engines = [training_engine(model, workers, device, bf16=flag) for flag in (True, False)]
    found, expected = (e.numpy(e.gradients(ragged_batch(model)).matrices["4"]) for e in engines)
    assert 0 < distance(found, expected) < 0.1


def test_an_update_waits_for_the_device_twice(workers):
    torch, model = import_torch(), random_model("default")
    engine = training_engine(model, workers, "torch-cpu")
    optimiser = Optimiser(engine, model.network, dict.fromkeys(model.weights, 1.0))
    optimiser.restart(model.weights)
    reading_back = {"cpu", "item", "tolist", "__float__", "__int__", "__bool__", "nonzero"}
    calls = []

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), named=None):
            calls.append(function.__name__)
            return function(*arguments, **named or {})

    with Watch():
        assert optimiser.step(engine.gradients(ragged_batch(model)).matrices, 3, 1.0)
    assert [name for name in calls if name in reading_back] == ["cpu", "__float__"]


def test_a_checkpoint_moves_between_engines(device, lines, tmp_path):
    for base, devices in (("mixed", ["cpu", device, "cpu"]), ("plain", ["cpu"] * 3)):
        for limit, name in zip((16, 32, 48), devices, strict=True):
            flags = "--device", name, "--max_iterations", limit, "--batch_size", 8
            train_briefly(lines, tmp_path / base, *flags)
    mixed, plain = (ocrtrain.load_model(tmp_path / f"{n}.traineddata") for n in ("mixed", "plain"))
    for name, matrix in plain.weights.items():
        assert distance(mixed.weights[name], matrix) < 1e-3


def test_a_missing_gpu_says_what_to_do(lines, tmp_path):
    import_torch()
    said = train_briefly(lines, tmp_path / "m", "--device", "cuda:99", status=1).stderr
    assert "use --device cpu" in said


def test_missing_torch_says_what_to_install(lines, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    said = train_briefly(lines, tmp_path / "m", "--device", "cuda", status=1).stderr
    assert "pip install torch" in said


def test_the_default_engine_never_imports_torch(lines, tmp_path):
    code = (
        "import ocrtrain, sys\n"
        "ocrtrain.train(sys.argv[1], sys.argv[2], net_spec=sys.argv[3], max_iterations=8)\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, lines, tmp_path / "m", TINY_SPEC], check=True)
