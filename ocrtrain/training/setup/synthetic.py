"""Lines that are rendered as a run goes: from --text, --lang or --pattern, or for --rehearse."""

import itertools
import logging
from collections.abc import Collection
from pathlib import Path

import numpy as np

from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.line import Line
from ocrtrain.errors import DataError
from ocrtrain.formats.models import Starter
from ocrtrain.network.model import Model
from ocrtrain.rendering.exemplars import unseen_characters
from ocrtrain.rendering.generator import LineGenerator
from ocrtrain.rendering.language import Language, language_of, load_language
from ocrtrain.rendering.painter import Style
from ocrtrain.rendering.texts import text_lines
from ocrtrain.runtime.workers import Workers
from ocrtrain.training.setup.options import TrainOptions

_MOST_TEXT_LINES = 200_000
_EVAL_LINES = 150
_REHEARSAL_SHARE, _MIXED_SHARE = 0.25, 0.5

log = logging.getLogger(__name__)


def rendered_share(options: TrainOptions) -> float:
    if not options.renders or options.train_listfile is None:
        return float(options.renders)
    return options.rendered_share or (_MIXED_SHARE if options.composes else _REHEARSAL_SHARE)


def line_generator(
    options: TrainOptions, parent: Model | None, unseen: Collection[str] | None
) -> LineGenerator | None:
    """`unseen` are the characters that a resumed run added to its text. A new run finds them."""
    if not options.renders:
        return None
    languages = []
    if options.text:
        languages.append(_language_of_text(Path(options.text)))
    if options.lang:
        languages.append(load_language(str(options.lang)))
    if languages:
        if unseen is None:
            unseen = _unseen(Language.merged(languages), options, parent)
        languages.append(Language(unseen=set(unseen)))
    if options.rehearse:
        if parent is None:
            raise DataError(
                "--rehearse needs the start model's alphabet. Give it with --old_traineddata."
            )
        languages.append(
            language_of(Starter(parent.alphabet, parent.components), options.continue_from)
        )
    style = Style.of(options)
    language = Language.merged(languages) if languages else None
    return LineGenerator(language, options.pattern, options.font, style)


def _unseen(language: Language, options: TrainOptions, parent: Model | None) -> set[str]:
    if not options.whole_alphabet or options.traineddata or options.unicharset:
        return set()
    return unseen_characters(language, "".join(parent.alphabet.readable.values()) if parent else "")


def _language_of_text(path: Path) -> Language:
    count = sum(1 for _ in text_lines(path))
    if not count:
        raise DataError(f"{path}: it holds no text. Give a file with some.")
    step = -(-count // _MOST_TEXT_LINES)
    if step > 1:
        log.info("%s: using one line in %d of its %s, to bound memory.", path, step, f"{count:,}")
    prose = [
        word for line in itertools.islice(text_lines(path), 0, None, step) for word in line.split()
    ]
    return Language(prose=prose)


def synthetic_eval_lines(generator: LineGenerator | None, workers: Workers) -> Corpus:
    if generator is None:
        raise ValueError("a run has real or rendered lines")

    def render(number: int) -> Line:
        # Training samples are seeded by three numbers. With four, no eval line repeats one.
        pixels, text, font = generator.line(np.random.default_rng([number, 0, 0, 1]))
        return Line(pixels, text, f"rendered line {number + 1}", font)

    log.info(
        "Evaluating on %d more lines rendered in the same way. Give real lines with "
        "--eval_listfile to learn how the model reads scans.",
        _EVAL_LINES,
    )
    return load_corpus(workers.map(render, range(_EVAL_LINES)), workers)
