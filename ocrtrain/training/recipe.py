"""The defaults that depend on the kind of run."""

import math
from dataclasses import dataclass

from ocrtrain.network.model import Model
from ocrtrain.training.options import TrainOptions
from ocrtrain.training.state import RunState

# tesstrain's rates, and the share of the optimiser's full step that each stands for.
_FROM_SCRATCH, _FINE_TUNING = (0.002, 1.0), (0.0001, 0.5)
# Under new top layers, the trained ones take steps of this share.
_INHERITED_STEP = 0.25
_CPU_BATCH, _GPU_BATCH = 8, 64
# Until a new network finds the letters, its gradient is spread over all steps.
_EXACT_LINES = 400


@dataclass(frozen=True)
class Recipe:
    learning_rate: float
    step_scale: float
    batch_size: int
    eval_interval: int
    target_error_rate: float | None
    # Gradients are exact for this many lines, and sampled from then on.
    exact_lines: float
    # For each layer that is trained, the share of the full step that it takes.
    layer_steps: dict[str, float]
    # The layers that began untrained. Weight decay would make the others forget.
    decaying: set[str]


def first_trained(options: TrainOptions) -> int:
    return 0 if options.freeze_index is None else options.freeze_index + 1


def choose_recipe(
    options: TrainOptions, state: RunState, model: Model, eval_interval: int
) -> Recipe:
    on_gpu = options.device not in ("cpu", "torch-cpu")
    usual_rate, usual_step = _FINE_TUNING if state.fine_tuning else _FROM_SCRATCH
    rate = options.learning_rate or usual_rate
    return Recipe(
        rate,
        # Scripts pass rates that were chosen for stock's Adam, over a range of 1 to 100. The root
        # keeps all of those among the steps with which Muon learns.
        usual_step * math.sqrt(rate / usual_rate),
        options.batch_size or (_GPU_BATCH if on_gpu else _CPU_BATCH),
        options.eval_interval or eval_interval,
        options.target_error_rate,
        math.inf if options.exact_gradients else _EXACT_LINES,
        {
            name: _INHERITED_STEP if name in state.inherited else 1.0
            for name in model.weights
            if int(name.partition(".")[0]) >= first_trained(options)
        },
        set() if state.fine_tuning else model.weights.keys() - state.inherited,
    )
