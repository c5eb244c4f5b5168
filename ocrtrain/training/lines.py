"""The lines of a run: loaded, audited, and split into training and evaluation."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ocrtrain.data import audit as auditing
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.holdout import FEWEST_TO_SPLIT, MOST_LINES, hold_out
from ocrtrain.errors import DataError
from ocrtrain.network import vgsl
from ocrtrain.network.layers import strides
from ocrtrain.network.model import Model
from ocrtrain.rendering.generator import LineGenerator
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import CharacterMap
from ocrtrain.training.options import TrainOptions
from ocrtrain.training.rendered import rendered_eval_lines

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    """Before the network is known."""

    real: Corpus | None
    evaluation: Corpus | None
    generator: LineGenerator | None

    def characters(self) -> Counter[str]:
        counts = Counter(self.generator.characters if self.generator else ())
        return counts + self.real.characters if self.real else counts

    def lacking(self, alphabet: Alphabet) -> set[str]:
        rendered = self.generator.characters if self.generator else set()
        real = auditing.unknown_characters(self.real, alphabet) if self.real else set()
        return real | (rendered - alphabet.speller.ids.keys())

    def inputs(self) -> list[Path]:
        return [
            path
            for corpus in (self.real, self.evaluation)
            if corpus
            for path in corpus.intake.inputs
        ]

    def identity(self, options: TrainOptions) -> dict[str, str]:
        evaluation = "held out" if options.holdout else "the training lines"
        return {
            "the training lines": self.real.fingerprint() if self.real else "none",
            "the eval lines": self.evaluation.fingerprint() if self.evaluation else evaluation,
            "the text and fonts": self.generator.fingerprint if self.generator else "none",
        }


@dataclass(frozen=True)
class RunLines:
    training: Corpus | None
    evaluation: Corpus
    audit: auditing.Audit | None


def find_lines(options: TrainOptions, generator: LineGenerator | None, workers: Workers) -> Found:
    cache = ImageCache(options.max_image_mb)
    character_map = CharacterMap.read(options.char_map)
    corpora = []
    for source in (options.train_listfile, options.eval_listfile):
        corpus = None if source is None else load_corpus(source, workers, character_map, cache)
        if corpus is not None:
            auditing.require_lines(corpus)
        corpora.append(corpus)
    return Found(corpora[0], corpora[1], generator)


def settle_lines(found: Found, options: TrainOptions, model: Model, workers: Workers) -> RunLines:
    if found.real is None:
        return RunLines(
            None, found.evaluation or rendered_eval_lines(found.generator, workers), None
        )
    training = auditing.trainable(found.real, model.network, model.alphabet)
    if 2 * len(training) < len(found.real):
        raise DataError(
            f"{training.intake.name}: only {len(training):,} of {len(found.real):,} lines fit the "
            f"network {vgsl.describe(model.network)}, which makes one step of every "
            f"{strides(model.network)[1]} columns. Check the images, or use a --net_spec that "
            f"pools less or has a higher input.{auditing.describe_rejections(training.rejected)}"
        )
    audit = auditing.audit(training, found.evaluation)
    for finding in audit.findings():
        log.warning("%s", finding)
    if found.evaluation:
        return RunLines(training, found.evaluation, audit)
    if options.holdout and len(training) >= FEWEST_TO_SPLIT:
        training, evaluation, whole_pages = hold_out(training)
        log.info(
            "Holding out %d of %s lines for evaluation%s. "
            "--eval_listfile or --no_holdout changes that.",
            *(len(evaluation), f"{audit.lines:,}"),
            "" if whole_pages else ", from pages that are trained on too, as there are so few",
        )
        return RunLines(training, evaluation, replace(audit, eval_lines=len(evaluation)))
    why = (
        f"{len(training)} lines are too few to hold any out" if options.holdout else "--no_holdout"
    )
    log.warning("Evaluating on training lines (%s). New pages will have more errors.", why)
    chosen = np.arange(len(training)) % -(-len(training) // MOST_LINES) == 0
    return RunLines(training, replace(training, table=training.table[chosen], rejected=[]), audit)
