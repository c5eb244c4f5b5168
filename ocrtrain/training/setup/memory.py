"""Refuses a run that cannot fit in memory, before it starts."""

from ocrtrain.data.audit import input_form
from ocrtrain.data.corpus import Corpus
from ocrtrain.engines.cpu.engine import VALUE_BUDGET
from ocrtrain.errors import TrainingError
from ocrtrain.network import vgsl
from ocrtrain.network.layers import Layer, Shape, activation_count, weight_count
from ocrtrain.runtime.memory import memory_limit
from ocrtrain.training.setup.options import TrainOptions

# Python, numpy and the compiler.
_BASE_BYTES = 250e6
# Current, averaged and best weights, two moments, two packed forms, and copies for a checkpoint.
_WEIGHT_COPIES = 12
_TYPICAL_ASPECT_RATIO = 30


def affordable_threads(
    network: Layer, corpus: Corpus | None, options: TrainOptions, threads: int
) -> int:
    form = input_form(network)
    ratio = (
        (corpus.table["width"] / corpus.table["height"]).max() if corpus else _TYPICAL_ASPECT_RATIO
    )
    height = form.scaled_height(10**9)
    shape = Shape(1 if form.height == 1 else height, round(ratio * height), form.depth)
    weights = weight_count(network)
    for_weights = 4 * weights * (_WEIGHT_COPIES + threads)
    for_lines = 4 * threads * max(VALUE_BUDGET, activation_count(network, shape))
    needed, limit = _BASE_BYTES + for_weights + for_lines, memory_limit()
    if needed > limit:
        raise TrainingError(
            f"{vgsl.describe(network)} needs about {needed / 1e9:.1f} GB, but {limit / 1e9:.1f} GB "
            f"may be used: {for_weights / 1e9:.1f} GB for {weights:,} weights and "
            f"{for_lines / 1e9:.1f} GB for the longest line on each of {threads} threads. Use "
            "smaller layers, fewer --threads, shorter lines or, for a large alphabet, a "
            "compressing recoder (the default without --traineddata)."
        )
    return threads
