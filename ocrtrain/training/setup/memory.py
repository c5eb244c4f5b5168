"""Fits a run into memory, or refuses it before it starts."""

import logging
from typing import NamedTuple

from ocrtrain.data.audit import input_form
from ocrtrain.data.cache import DEFAULT_MEGABYTES
from ocrtrain.data.corpus import Corpus
from ocrtrain.engines.cpu.engine import VALUE_BUDGET, lines_read_at_once
from ocrtrain.errors import TrainingError
from ocrtrain.network import vgsl
from ocrtrain.network.layers import Layer, Shape, activation_count, weight_count
from ocrtrain.runtime.memory import memory_limit
from ocrtrain.training.setup.options import TrainOptions

# Python, numpy, the compiler and the plotting library.
_PROGRAM_BYTES = 350e6
# Current, averaged and best weights, two moments, two packed forms, and copies for a checkpoint.
_WEIGHT_COPIES = 12
_TYPICAL_ASPECT_RATIO = 30
# A thread that only reads holds about this share of what `activation_count` says, since layers
# are fused and there is no backward pass.
_SHARE_HELD = 0.45

log = logging.getLogger(__name__)


class MemoryNeed(NamedTuple):
    """In bytes."""

    shared: float
    gradient: float
    longest_line: float

    def per_thread(self, threads: int) -> float:
        read = min(4 * VALUE_BUDGET, lines_read_at_once(threads) * self.longest_line)
        return self.gradient + max(self.longest_line, _SHARE_HELD * read)

    def total(self, threads: int) -> float:
        return self.shared + threads * self.per_thread(threads)


def estimate_memory(network: Layer, corpus: Corpus | None, image_mb: float | None) -> MemoryNeed:
    ratio, images = _TYPICAL_ASPECT_RATIO, 0.0
    if corpus:
        widths, heights = corpus.table["width"], corpus.table["height"].astype(float)
        ratio = (widths / heights).max()
        images = min(widths @ heights, 1e6 * (DEFAULT_MEGABYTES if image_mb is None else image_mb))
    form = input_form(network)
    height = form.scaled_height(10**9)
    longest = Shape(1 if form.height == 1 else height, round(ratio * height), form.depth)
    weights = weight_count(network)
    return MemoryNeed(
        shared=_PROGRAM_BYTES + images + 4 * _WEIGHT_COPIES * weights,
        gradient=4 * weights,
        longest_line=4 * activation_count(network, longest),
    )


def affordable_threads(
    network: Layer, corpus: Corpus | None, options: TrainOptions, threads: int
) -> int:
    """`threads`, or fewer if that many do not fit and the user named no number."""
    need, limit = estimate_memory(network, corpus, options.max_image_mb), memory_limit()
    if need.total(threads) <= limit:
        return threads
    fitting = max((count for count in range(1, threads) if need.total(count) <= limit), default=0)
    if fitting >= 1 and options.threads is None:
        log.warning(
            "Using %d threads, not %d, since %.1f GB of memory may be used.",
            fitting,
            threads,
            limit / 1e9,
        )
        return fitting
    advice = f"--threads {fitting}, " if fitting >= 1 else ""
    raise TrainingError(
        f"{vgsl.describe(network)} needs about {need.total(threads) / 1e9:.1f} GB, but "
        f"{limit / 1e9:.1f} GB may be used: {need.shared / 1e9:.1f} GB for the program, the images "
        f"and {weight_count(network):,} weights, and {need.per_thread(threads) / 1e9:.2f} GB for "
        f"each of {threads} threads. Use {advice}smaller layers, a lower --max_image_MB, shorter "
        "lines or, for a large alphabet, a compressing recoder (the default without --traineddata)."
    )
