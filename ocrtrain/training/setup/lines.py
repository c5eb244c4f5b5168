"""The lines of a run: loaded, audited, and split into training and evaluation."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ocrtrain.data import audit as auditing
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.holdout import FEWEST_TO_SPLIT, MOST_LINES, hold_out
from ocrtrain.data.line import Rejection
from ocrtrain.data.sources import Source
from ocrtrain.data.twins import find_twins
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
from ocrtrain.training.samples import EvalKind, Samples
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.synthetic import synthetic_eval_lines
from ocrtrain.training.setup.teacher import is_taught, load_taught_corpus, require_agreement

# If fewer of the training lines than this share have no twin among the eval lines, the two sets
# are taken to be the same.
_LEAST_WITHOUT_TWIN = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LineSources:
    """The lines as they were read, before the network is known and any are left out for it."""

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


def read_line_sources(
    options: TrainOptions,
    generator: LineGenerator | None,
    workers: Workers,
    *,
    resumes: bool,
    on_page: Callable[[int, int], None] | None = None,
) -> LineSources:
    cache = ImageCache(options.max_image_mb)
    character_map = CharacterMap.read(options.char_map)
    accepts = options.accept_engine_output

    def read(source: Source | None, teacher: PathLike | None = None) -> Corpus | None:
        if source is None:
            return None
        if teacher:
            model = runnable_model(teacher)
            corpus = load_taught_corpus(
                source, model, workers, character_map, cache, accepts, on_page
            )
            if not resumes:
                require_agreement(model, teacher, corpus, workers)
        else:
            corpus = load_corpus(
                source, workers, character_map, cache, accept_engine_output=accepts, on_page=on_page
            )
        auditing.require_lines(corpus)
        return corpus

    real = read(options.train_listfile, options.teacher)
    return LineSources(real, read(options.eval_listfile), generator)


def split_lines(
    sources: LineSources, options: TrainOptions, model: Model, workers: Workers, holdout_rule: int
) -> Samples:
    generator, is_given = sources.generator, sources.evaluation is not None
    if sources.real is None:
        evaluation = sources.evaluation or synthetic_eval_lines(sources.generator, workers)
        return Samples(
            generator=generator,
            evaluation=evaluation,
            evaluation_is_given=is_given,
            rejected=tuple(evaluation.rejected),
        )
    training = _trainable(sources.real, model)
    audit = auditing.audit(training, sources.evaluation)
    for finding in audit.findings():
        log.warning("%s", finding)
    training, evaluation, kind = _choose_eval_lines(training, sources, options, holdout_rule)
    twins: list[Rejection] = []
    if kind == EvalKind.HELD_OUT:
        training, twins, kind = _without_twins(training, evaluation, workers)
    return Samples(
        training=training,
        generator=generator,
        evaluation=evaluation,
        kind=kind,
        evaluation_is_given=is_given,
        rejected=(*audit.rejected, *twins),
    )


def _choose_eval_lines(
    lines: Corpus, sources: LineSources, options: TrainOptions, holdout_rule: int
) -> tuple[Corpus, Corpus, EvalKind]:
    """The lines to train on, those to evaluate on, and what kind the latter are."""
    if sources.evaluation:
        return lines, sources.evaluation, EvalKind.HELD_OUT
    true = lines.without(is_taught(lines))
    if not len(true):
        log.warning(
            "No line has a true text, so the run only says how far the model is from its "
            "teacher. Give true lines with --eval_listfile to learn its error rate."
        )
        return lines, _evenly_spread(lines, MOST_LINES), EvalKind.TEACHER
    if options.holdout and len(true) >= FEWEST_TO_SPLIT:
        return *_hold_out(lines, true, holdout_rule), EvalKind.HELD_OUT
    too_few = f"{len(true)} lines are too few to hold any out"
    log.warning(
        "Evaluating on training lines (%s). New pages will have more errors.",
        too_few if options.holdout else "--no_holdout",
    )
    return lines, _evenly_spread(true, MOST_LINES), EvalKind.TRAINING


def _without_twins(
    training: Corpus, evaluation: Corpus, workers: Workers
) -> tuple[Corpus, list[Rejection], EvalKind]:
    twins = find_twins(training, evaluation, workers).of_training
    if len(training) - len(twins) < _LEAST_WITHOUT_TWIN * len(training):
        log.warning(
            "Evaluating on training lines (%s of the %s are among the eval lines). New pages will "
            "have more errors. Give other lines, or leave --eval_listfile out.",
            f"{len(twins):,}",
            f"{len(training):,}",
        )
        return training, [], EvalKind.TRAINING
    rejected = [
        Rejection(training.line(ours).source, "twin of an eval line", evaluation.line(other).source)
        for ours, other in twins.items()
    ]
    if rejected:
        log.warning(
            "%s lines are left out of training, since they are eval lines too:%s",
            f"{len(rejected):,}",
            "".join(f"\n  {each.source}, the same as {each.detail}" for each in rejected[:5]),
        )
    is_twin = np.isin(np.arange(len(training)), list(twins))
    return training.without(is_twin), rejected, EvalKind.HELD_OUT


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
    """Eval lines are taken from `true`, the lines whose text is not a teacher's reading."""
    _, evaluation, whole_pages = hold_out(true, rule)
    training = corpus.without(np.isin(corpus.table["number"], evaluation.table["number"]))
    log.info(
        "Holding out %d of %s lines for evaluation%s. "
        "--eval_listfile or --no_holdout changes that.",
        len(evaluation),
        f"{len(corpus):,}",
        "" if whole_pages else ", from pages that are trained on too, as there are so few",
    )
    return training, evaluation


def _evenly_spread(corpus: Corpus, most: int) -> Corpus:
    chosen = np.arange(len(corpus)) % math.ceil(len(corpus) / most) == 0
    return replace(corpus, table=corpus.table[chosen], rejected=[])
