"""Which model a run keeps, for given errors on 40 eval lines of 50 characters."""

import numpy as np
import pytest

import ocrtrain
from ocrtrain.scoring.evaluation import Evaluation, LineScore
from ocrtrain.training.files import RunFiles
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.selection import Selection
from ocrtrain.training.setup.inputs import read_inputs
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.plan import plan_run
from ocrtrain.training.state import Best, Origin, Position
from tests.support import TINY_SPEC

EARLIER = [0, 2] * 20
SAME, WITHIN_NOISE, WORSE = [2, 0] * 20, [2, 0] * 19 + [2, 1], [1, 3] * 20


@pytest.fixture
def accepts(lines, workers, tmp_path):
    image = np.full((12, 60), 255, np.uint8)
    image[3:9, 5:55:4] = 0
    evaluation = [ocrtrain.Line(image, "x" * 50, "")] * 40
    options = TrainOptions(train_listfile=lines, eval_listfile=evaluation, net_spec=TINY_SPEC)
    inputs = read_inputs(options, RunFiles.at(tmp_path / "m"), workers)
    plan = plan_run(options, inputs, workers, Ranks())

    def decide(edits, is_final, best=None, **origin):
        selection = Selection(plan.lines, Origin(**origin), Position(best=best), None)
        scores = [LineScore("", "", "x" * 50, "", count, 0, 0, 0) for count in edits]
        return selection.accepts(Evaluation(scores, []), is_final=is_final)

    return decide


def test_the_final_model_wins_over_an_earlier_one_only_within_noise(accepts):
    best = Best(100, 2.0, EARLIER)
    assert accepts(WITHIN_NOISE, True, best)
    assert not accepts(WITHIN_NOISE, False, best)
    assert not accepts(WORSE, True, best)


def test_no_model_wins_that_is_worse_than_the_start(accepts):
    assert accepts(SAME, False, fine_tuning=True, start_edits=EARLIER)
    assert not accepts(WITHIN_NOISE, True, fine_tuning=True, start_edits=EARLIER)


def test_a_new_character_that_the_eval_lines_lack_outweighs_noise(accepts):
    origin = {"fine_tuning": True, "start_edits": EARLIER}
    assert accepts(WITHIN_NOISE, True, new_characters=["±"], **origin)
    assert not accepts(WORSE, True, new_characters=["±"], **origin)
    assert not accepts(WITHIN_NOISE, True, new_characters=["x"], **origin)
