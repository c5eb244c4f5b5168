"""The defaults that depend on the kind of run."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ocrtrain.arrays import Integers
from ocrtrain.data.batching import Batching
from ocrtrain.network import surgery
from ocrtrain.network.layers import LSTMS, output_layer, top_level, walk
from ocrtrain.network.model import Model
from ocrtrain.training.setup import head_start, new_characters
from ocrtrain.training.setup.lines import RunLines
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.synthetic import rendered_share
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
# Muon's steps do not shrink with the error. At full length they would wear away what the head
# start knows of other typefaces, so below this training BCER they shrink with it, down to a share.
_FULL_STEPS_FROM_BCER, _LEAST_SHARE_AFTER_HEAD_START = 30, 0.2
# Early on, a new LSTM learns by the number of updates. Later, larger batches learn as much from
# each line, cost less, and keep more cores busy.
_BATCHES_FOR_NEW_LSTMS = Batching(4, doublings=(4096, 16_384))
_BATCHES_AFTER_HEAD_START = Batching(8, doublings=(384, 1536))
_BATCHES_FOR_FINE_TUNING = Batching(8)
# Until a new network finds the letters, every step of a line has a large gradient, and sampling the
# small ones would only add noise. So gradients are exact for this many lines.
_EXACT_LINES = 400
_LEAST_EVAL_INTERVAL = 500


@dataclass(frozen=True)
class Recipe:
    # Lines to train on, or None to go on until the eval error stops falling.
    limit: int | None
    learning_rate: float
    step_scale: float
    batching: Batching
    eval_interval: int
    rendered_share: float
    # How often each training line is drawn in a pass, if not once.
    repeats: Integers | None
    # Gradients are exact for this many lines, and sampled from then on.
    exact_lines: float
    # The top-level layers before this one are frozen.
    first_trained: int
    # For each layer that is trained, the share of the full step that it takes.
    layer_steps: dict[str, float]
    # The layers that get weight decay. Those taken from a trained model get none, or they forget.
    decaying: set[str]
    least_step_share: float

    def step_share_at(self, training_bcer: float) -> float:
        return min(1, max(self.least_step_share, training_bcer / _FULL_STEPS_FROM_BCER))


def choose_recipe(options: TrainOptions, origin: Origin, model: Model, lines: RunLines) -> Recipe:
    usual = _FINE_TUNING if origin.fine_tuning else _FROM_SCRATCH
    if origin.new_characters and (origin.start_cer or 0) >= _FAR_CER:
        usual = _FINE_TUNING_FAR
    rate, share = options.learning_rate or usual.rate, rendered_share(options)
    limit = options.max_iterations
    if limit < 0:
        limit = round(-limit * len(lines.training or ()) / (1 - share))
    repeats = None
    if origin.new_characters and lines.training and not options.sequential_training:
        texts = (line.text for line in lines.training)
        repeats = new_characters.repeats(texts, origin.new_characters)
    first_trained = 0
    if options.freeze_index is not None:
        frozen = surgery.lower_layers(model.network, options.freeze_index, "--freeze_index")
        first_trained = len(frozen.children)
    layer_steps = {
        name: _INHERITED_STEP if name in origin.inherited else 1.0
        for name in model.weights
        if top_level(name) >= first_trained
    }
    if origin.new_characters:
        layer_steps[output_layer(model.network)[0]] = _OUTPUT_STEP_FOR_NEW / usual.step
    lstms = {name for name, layer in walk(model.network) if layer.kind in LSTMS}
    batching, exact_lines, least_step_share = _BATCHES_FOR_NEW_LSTMS, _EXACT_LINES, 1.0
    if origin.fine_tuning:
        batching = _BATCHES_FOR_FINE_TUNING
    elif lstms.issubset(origin.head_start):
        batching, exact_lines = _BATCHES_AFTER_HEAD_START, 0
        if head_start.knows_many_typefaces(model.network):
            least_step_share = _LEAST_SHARE_AFTER_HEAD_START
    # Reading a line costs a third of training on it, so this spends about 3 % of the time.
    interval = max(_LEAST_EVAL_INTERVAL, 100 * math.ceil(len(lines.evaluation) / 10))
    return Recipe(
        limit=limit or None,
        learning_rate=rate,
        # Users' scripts pass rates that were chosen for lstmtraining, and that differ by a factor
        # of 100. The square root narrows that to a range of steps with which Muon learns well.
        step_scale=usual.step * math.sqrt(rate / usual.rate),
        batching=Batching(options.batch_size) if options.batch_size else batching,
        eval_interval=options.eval_interval or interval,
        rendered_share=share,
        repeats=repeats,
        exact_lines=math.inf if options.exact_gradients else exact_lines,
        first_trained=first_trained,
        layer_steps=layer_steps,
        decaying=set() if origin.fine_tuning else model.weights.keys() - origin.inherited,
        least_step_share=least_step_share,
    )
