"""The one way to train. `train`, `adapt` and the correction page all call `fit`."""

import threading

from ocrtrain.network.model import Model
from ocrtrain.runtime.workers import Workers
from ocrtrain.training import events
from ocrtrain.training.loop import Loop
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.recipe import Recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.state import StartingPoint


def fit(
    model: Model,
    samples: Samples,
    recipe: Recipe,
    workers: Workers,
    *,
    start: StartingPoint | None = None,
    ranks: Ranks | None = None,
    listener: events.LoopListener = lambda event: None,
    stop: threading.Event | None = None,
) -> events.Ended:
    """It changes none of its arguments, and writes no file: that is left to the `listener`."""
    loop = Loop(
        model, samples, recipe, start or StartingPoint(), workers, ranks or Ranks(), listener
    )
    return loop.run(stop or threading.Event())
