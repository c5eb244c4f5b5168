"""How a model is trained, and the defaults for each kind of run."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ocrtrain.arrays import Integers
from ocrtrain.data.batching import Batching
from ocrtrain.data.stream import Stream
from ocrtrain.engines.choose import can_augment
from ocrtrain.network.layers import LSTMS, output_layer, top_level, walk
from ocrtrain.network.model import Model
from ocrtrain.training.samples import Samples
from ocrtrain.training.state import Origin


class _Usual(NamedTuple):
    """tesstrain's rate, and the share of the optimiser's full step that it stands for."""

    rate: float
    step: float


_FROM_SCRATCH, _FINE_TUNING = _Usual(rate=0.002, step=1.0), _Usual(rate=0.0001, step=0.5)
# A start model that lacks characters and has at least this CER has much to learn, and little that
# is worth keeping. It takes full steps.
_FAR_CER, _FINE_TUNING_FAR = 15, _Usual(rate=0.0001, step=1.0)
# With new characters, the output layer takes longer steps: it must change much on few examples.
_OUTPUT_STEP_FOR_NEW = 2.0
# Under new top layers, the trained ones take steps of this share.
_INHERITED_STEP = 0.25
# Below this training BCER, a recipe may let its steps shrink with the error.
_FULL_STEPS_FROM_BCER = 30
# Early on, a new LSTM learns by the number of updates. Later, larger batches learn as much from
# each line, cost less, and keep more cores busy.
_BATCHES_FOR_NEW_LSTMS = Batching(4, doublings=(4096, 16_384))
_BATCHES_AFTER_HEAD_START = Batching(8, doublings=(384, 1536))
_BATCHES_FOR_FINE_TUNING = Batching(8)
# Until a new network finds the letters, every step of a line has a large gradient, and sampling the
# small ones would only add noise. So gradients are exact for this many lines.
_EXACT_LINES = 400
# A start model with less than this CER has found them.
_READS_BELOW_CER = 50
LEAST_EVAL_INTERVAL = 500


@dataclass(frozen=True, kw_only=True)
class Recipe:
    # Lines to train on, or None to go on until the eval error stops falling.
    limit: int | None = None
    # The run also ends when the eval CER, in percent, is this low.
    target_cer: float | None = None
    eval_interval: int = LEAST_EVAL_INTERVAL

    learning_rate: float
    step_scale: float
    # As the training error falls, the steps shrink with it, down to this share.
    least_step_share: float = 1
    momentum: float | None = None
    adam_beta: float | None = None
    batching: Batching
    # Gradients are exact for this many lines, and sampled from then on.
    exact_lines: float
    # The top-level layers before this one are frozen.
    first_trained: int
    # For each layer that is trained, the share of the full step that it takes.
    layer_steps: dict[str, float]
    # The layers that get weight decay. Those taken from a trained model get none, or they forget.
    decaying: set[str]

    # How the samples are drawn. `Stream` explains each of these.
    seed: int = 0
    rendered_share: float = 0
    repeats: Integers | None = None
    augment: bool = True
    photos: bool = False
    shuffle: bool = True
    rotate: bool = False
    # Samples are trained on even if their text cannot be their image's.
    keep_mismatches: bool = False

    # Images are rounded and clipped as for an int model, and models are evaluated and kept as such.
    as_int: bool = False

    device: str = "cpu"
    bf16: bool = False

    def step_share_at(self, training_bcer: float) -> float:
        return min(1, max(self.least_step_share, training_bcer / _FULL_STEPS_FROM_BCER))

    def stream(self, model: Model, samples: Samples) -> Stream:
        return Stream(
            network=model.network,
            alphabet=model.alphabet,
            seed=self.seed,
            corpus=samples.training,
            generator=samples.generator,
            rendered_share=self.rendered_share,
            generator_renders=samples.generator_renders,
            repeats=self.repeats,
            augment=self.augment and can_augment(),
            photos=self.photos,
            shuffle=self.shuffle,
            rotate=self.rotate,
            as_int=self.as_int,
        )


def usual_recipe(
    model: Model, origin: Origin, learning_rate: float | None = None, first_trained: int = 0
) -> Recipe:
    usual = _FINE_TUNING if origin.fine_tuning else _FROM_SCRATCH
    if origin.new_characters and (origin.start_cer or 0) >= _FAR_CER:
        usual = _FINE_TUNING_FAR
    rate = learning_rate or usual.rate
    layer_steps = {
        name: _INHERITED_STEP if name in origin.inherited else 1.0
        for name in model.weights
        if top_level(name) >= first_trained
    }
    if origin.new_characters:
        layer_steps[output_layer(model.network)[0]] = _OUTPUT_STEP_FOR_NEW / usual.step
    lstms = {name for name, layer in walk(model.network) if layer.kind in LSTMS}
    batching, exact_lines = _BATCHES_FOR_NEW_LSTMS, _EXACT_LINES
    if origin.fine_tuning:
        batching = _BATCHES_FOR_FINE_TUNING
        if (origin.start_cer or 0) < _READS_BELOW_CER:
            exact_lines = 0
    elif lstms.issubset(origin.head_start):
        batching, exact_lines = _BATCHES_AFTER_HEAD_START, 0
    return Recipe(
        learning_rate=rate,
        # Users' scripts pass rates that were chosen for lstmtraining, and that differ by a factor
        # of 100. The square root narrows that to a range of steps with which Muon learns well.
        step_scale=usual.step * math.sqrt(rate / usual.rate),
        batching=batching,
        exact_lines=exact_lines,
        first_trained=first_trained,
        layer_steps=layer_steps,
        as_int=origin.as_int,
        decaying=set() if origin.fine_tuning else model.weights.keys() - origin.inherited,
    )
