import shutil

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

import ocrtrain  # noqa: E402
from ocrtrain.runtime.workers import Workers  # noqa: E402
from tests.support import SMALL_SPEC, random_texts, render_texts  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_CHARACTERS = "abdehko0123"


@pytest.fixture
def workers():
    with Workers(2) as pool:
        yield pool


@pytest.fixture(scope="session")
def training_lines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines") / "train"
    return render_texts(random_texts(_CHARACTERS, 200), folder)


@pytest.fixture(scope="session")
def eval_lines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines") / "eval"
    return render_texts(random_texts(_CHARACTERS, 24, seed=1), folder)


@pytest.fixture
def lines(eval_lines, tmp_path):
    """24 pairs, 0000001.png and so on, that a test may spoil."""
    return shutil.copytree(eval_lines, tmp_path / "lines")


@pytest.fixture(scope="session")
def learnt(training_lines, eval_lines, tmp_path_factory):
    """The result of a run that has learnt to read those lines."""
    return ocrtrain.train(
        training_lines,
        tmp_path_factory.mktemp("learnt") / "m",
        eval_listfile=eval_lines,
        net_spec=SMALL_SPEC,
        max_iterations=3000,
        threads=2,
    )
