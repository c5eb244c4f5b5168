import numpy as np

from ocrtrain.engines.choose import cpu_engine
from ocrtrain.training.optim.optimiser import Optimiser
from tests.support import random_model


def test_every_row_of_a_large_lstm_takes_one_step(workers):
    model = random_model("[1,12,0,1 Ct3,3,16 Mp3,3 Lfys144 Lfx260 O1c1]")
    steps = dict.fromkeys(model.weights, 1.0)
    optimiser = Optimiser(cpu_engine(model, workers), model.network, steps)
    optimiser.restart(model.weights)
    chance = np.random.default_rng(0)
    gradients = {
        name: chance.standard_normal(matrix.shape, np.float32)
        for name, matrix in model.weights.items()
    }
    assert optimiser.step(gradients, lines=1, scale=1.0)
    change = optimiser.current["4"] - model.weights["4"]
    downhill = -np.mean(change * gradients["4"], axis=1)
    assert 0.0025 < downhill.min() < downhill.max() < 0.005
