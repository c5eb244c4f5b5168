"""The lines of a run: loaded, audited, and split into training and evaluation."""

import logging
import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ocrtrain.data import audit as auditing
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.holdout import FEWEST_TO_SPLIT, MOST_LINES, hold_out
from ocrtrain.data.line import Rejection
from ocrtrain.data.sources import Source
from ocrtrain.data.stream import LineMaker
from ocrtrain.errors import DataError
from ocrtrain.network import vgsl
from ocrtrain.network.layers import strides
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import runnable_model
from ocrtrain.rendering.generator import LineGenerator
from ocrtrain.runtime.files import PathLike
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import CharacterMap
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.synthetic import synthetic_eval_lines
from ocrtrain.training.setup.teacher import is_taught, load_taught_corpus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LineSources:
    """As they were read, before the network is known."""

    real: Corpus | None
    evaluation: Corpus | None = None
    generator: LineGenerator | None = None

    def characters(self) -> set[str]:
        real = set(self.real.characters) if self.real else set()
        return real | self.generator.characters if self.generator else real

    def lacking_in(self, alphabet: Alphabet) -> set[str]:
        rendered = self.generator.characters if self.generator else set()
        real = auditing.unknown_characters(self.real, alphabet) if self.real else set()
        return real | (rendered - alphabet.speller.ids.keys())

    def input_files(self) -> list[Path]:
        corpora = filter(None, (self.real, self.evaluation))
        return [path for corpus in corpora for path in corpus.intake.inputs]


@dataclass(frozen=True)
class RunLines:
    training: Corpus | None
    evaluation: Corpus
    generator: LineMaker | None = None
    rejected: tuple[Rejection, ...] = ()


def read_line_sources(
    options: TrainOptions, generator: LineGenerator | None, workers: Workers
) -> LineSources:
    cache = ImageCache(options.max_image_mb)
    character_map = CharacterMap.read(options.char_map)
    accepts = options.accept_engine_output

    def read(source: Source | None, teacher: PathLike | None = None) -> Corpus | None:
        if source is None:
            return None
        if teacher:
            model = runnable_model(teacher)
            corpus = load_taught_corpus(source, model, workers, character_map, cache, accepts)
        else:
            corpus = load_corpus(
                source, workers, character_map, cache, accept_engine_output=accepts
            )
        auditing.require_lines(corpus)
        return corpus

    real = read(options.train_listfile, options.teacher)
    return LineSources(real, read(options.eval_listfile), generator)


def split_lines(
    sources: LineSources, options: TrainOptions, model: Model, workers: Workers, holdout_rule: int
) -> RunLines:
    if sources.real is None:
        evaluation = sources.evaluation or synthetic_eval_lines(sources.generator, workers)
        return RunLines(None, evaluation, sources.generator, tuple(evaluation.rejected))
    training = _trainable(sources.real, model)
    audit = auditing.audit(training, sources.evaluation)
    for finding in audit.findings():
        log.warning("%s", finding)
    true = training.without(is_taught(training))
    if sources.evaluation:
        evaluation = sources.evaluation
    elif not len(true):
        log.warning(
            "No line has a true text, so the eval CER only says how far the model is from its "
            "teacher. Give true lines with --eval_listfile to learn its error rate."
        )
        evaluation = _evenly_spread(training, MOST_LINES)
    elif options.holdout and len(true) >= FEWEST_TO_SPLIT:
        training, evaluation = _hold_out(training, true, holdout_rule)
    else:
        too_few = f"{len(true)} lines are too few to hold any out"
        log.warning(
            "Evaluating on training lines (%s). New pages will have more errors.",
            too_few if options.holdout else "--no_holdout",
        )
        evaluation = _evenly_spread(true, MOST_LINES)
    return RunLines(training, evaluation, sources.generator, tuple(audit.rejected))


def _trainable(corpus: Corpus, model: Model) -> Corpus:
    training = auditing.trainable(corpus, model.network, model.alphabet)
    if 2 * len(training) < len(corpus):
        raise DataError(
            f"{training.intake.name}: only {len(training):,} of {len(corpus):,} lines fit the "
            f"network {vgsl.describe(model.network)}, which makes one step of every "
            f"{strides(model.network)[1]} columns. Check the images, or use a --net_spec that "
            f"pools less or has a higher input.{auditing.describe_rejections(training.rejected)}"
        )
    return training


def _hold_out(corpus: Corpus, true: Corpus, rule: int) -> tuple[Corpus, Corpus]:
    """Only lines with a `true` text can measure errors."""
    _, evaluation, whole_pages = hold_out(true, rule)
    training = corpus.without(np.isin(corpus.table["number"], evaluation.table["number"]))
    log.info(
        "Holding out %d of %s lines for evaluation%s. "
        "--eval_listfile or --no_holdout changes that.",
        len(evaluation),
        f"{len(corpus):,}",
        "" if whole_pages else ", from pages that are trained on too, as there are so few",
    )
    if leaks := auditing.audit(training, evaluation).leaks:
        log.warning(
            "%d held-out lines have an image that is also trained on, which flatters the eval "
            "error. Remove the copies. The first is %s.",
            len(leaks),
            leaks[0],
        )
    return training, evaluation


def _evenly_spread(corpus: Corpus, most: int) -> Corpus:
    chosen = np.arange(len(corpus)) % math.ceil(len(corpus) / most) == 0
    return replace(corpus, table=corpus.table[chosen], rejected=[])
