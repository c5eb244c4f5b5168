"""The loop alone: a plan goes in, and events come out."""

from dataclasses import replace

import numpy as np
import pytest

import ocrtrain
from ocrtrain.training import events
from ocrtrain.training.evaluator import Evaluator
from ocrtrain.training.files import RunFiles
from ocrtrain.training.fit import fit
from ocrtrain.training.optim.optimiser import Optimiser
from ocrtrain.training.optim.schedule import Schedule
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.setup.inputs import read_inputs
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.plan import plan_run
from tests.support import TINY_SPEC, train_briefly


@pytest.fixture
def plan(eval_lines, workers, tmp_path):
    options = TrainOptions(
        train_listfile=eval_lines, net_spec=TINY_SPEC, max_iterations=300, eval_interval=80
    )
    inputs = read_inputs(options, RunFiles.at(tmp_path / "m"), workers)
    return plan_run(options, inputs, workers, Ranks())


def run_loop(plan, workers, listener):
    return fit(plan.model, plan.lines, plan.recipe, workers, start=plan.start, listener=listener)


def test_it_writes_nothing_and_leaves_its_plan_as_it_was(plan, workers, tmp_path):
    first, second = (run_loop(plan, workers, lambda event: None) for _ in range(2))
    assert (first.lines, plan.state.position.lines, list(tmp_path.iterdir())) == (300, 0, [])
    assert np.array_equal(first.model.weights["4"], second.model.weights["4"])


def test_a_jump_of_the_error_brings_back_the_best_weights_with_half_steps(
    plan, workers, monkeypatch
):
    real, shares_wrong = Evaluator.evaluate, iter([0.1, 0.9, 0.1, 0.1])

    def scripted(*arguments):
        evaluation, share = real(*arguments), next(shares_wrong)
        scores = [s._replace(edits=round(share * len(s.truth))) for s in evaluation.scores]
        return replace(evaluation, scores=scores)

    monkeypatch.setattr(Evaluator, "evaluate", scripted)
    heard, snapshots = [], {}

    def listen(event):
        heard.append(event)
        if isinstance(event, events.Resumable) and event.lines in (152, 160):
            snapshots[event.lines] = event.snapshot()

    run_loop(plan, workers, listen)
    best = next(event.model for event in heard if isinstance(event, events.Scored))
    for lines, is_back in ((152, False), (160, True)):
        assert np.array_equal(snapshots[lines].arrays["current"]["4"], best.weights["4"]) == is_back
    progress = next(e for e in heard if isinstance(e, events.Progress) and e.lines == 200)
    share = plan.state.position.schedule.rate(196, 4) / 2
    assert progress.learning_rate == pytest.approx(0.002 * share**2)


def test_it_gives_up_after_ten_roll_backs(plan, workers, monkeypatch):
    monkeypatch.setattr(Optimiser, "step", lambda *_: False)
    with pytest.raises(ocrtrain.TrainingError, match="at line 132, although the steps were halved"):
        run_loop(plan, workers, lambda event: None)


def test_without_a_limit_a_plateau_starts_the_cool_down():
    schedule = Schedule()
    cers = {1000: 10, 2000: 5, 3000: 4.95, 4000: 4.95}
    assert not any(schedule.observe(lines, cer) for lines, cer in cers.items())
    assert schedule.earliest_end(4000) == 6500
    assert schedule.observe(5000, 4.95)
    assert (schedule.end, schedule.rate(5750, 8)) == (6500, 0.5)


def test_a_network_that_does_not_read_yet_gets_longer():
    schedule = Schedule()
    assert [schedule.observe(lines, 99) for lines in (500, 20_000, 20_500)] == [False, False, True]


def test_a_log_has_the_time_left(lines, tmp_path):
    said = train_briefly(
        lines, tmp_path / "m", "--max_iterations", 48, "--eval_interval", 24
    ).stderr
    assert said.count("Time left: about 00:0") == 1
