"""From the options of `train` to its recipe."""

import math
from dataclasses import replace

from ocrtrain.data.batching import Batching
from ocrtrain.network import surgery
from ocrtrain.network.model import Model
from ocrtrain.rendering.options import PHOTO
from ocrtrain.training import new_characters
from ocrtrain.training.recipe import LEAST_EVAL_INTERVAL, Recipe, usual_recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.setup.head_start import knows_many_typefaces
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.synthetic import rendered_share
from ocrtrain.training.state import Origin

# Muon's steps do not shrink with the error by themselves. At full length they would wear away what
# the head start knows of other typefaces, so they are made to shrink, down to this share.
_LEAST_SHARE_AFTER_HEAD_START = 0.2


def choose_recipe(options: TrainOptions, origin: Origin, model: Model, samples: Samples) -> Recipe:
    first_trained = 0
    if options.freeze_index is not None:
        frozen = surgery.lower_layers(model.network, options.freeze_index, "--freeze_index")
        first_trained = len(frozen.children)
    usual = usual_recipe(model, origin, options.learning_rate, first_trained)
    limit, share = options.max_iterations, rendered_share(options)
    if limit < 0:
        limit = round(-limit * len(samples.training or ()) / (1 - share))
    repeats = None
    if origin.new_characters and samples.training and not options.sequential_training:
        texts = (line.text for line in samples.training)
        repeats = new_characters.repeats(texts, origin.new_characters)
    has_much_to_lose = bool(origin.head_start) and knows_many_typefaces(model.network)
    # Reading a line costs a third of training on it, so this spends about 3 % of the time.
    interval = max(LEAST_EVAL_INTERVAL, 100 * math.ceil(len(samples.evaluation or ()) / 10))
    return replace(
        usual,
        limit=limit or None,
        target_cer=options.target_error_rate,
        eval_interval=options.eval_interval or interval,
        least_step_share=_LEAST_SHARE_AFTER_HEAD_START if has_much_to_lose else 1,
        momentum=options.momentum,
        adam_beta=options.adam_beta,
        batching=Batching(options.batch_size) if options.batch_size else usual.batching,
        exact_lines=math.inf if options.exact_gradients else usual.exact_lines,
        seed=options.seed,
        rendered_share=share,
        repeats=repeats,
        augment=options.augment,
        photos=options.degradation == PHOTO,
        shuffle=not options.sequential_training,
        rotate=options.randomly_rotate,
        keep_mismatches=options.keep_mismatches,
        device=options.device,
        bf16=options.bf16,
    )
