"""The model, or the models, with which a book is read first."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from ocrtrain.arrays import Pixels
from ocrtrain.errors import OcrtrainError
from ocrtrain.formats.models import load_starter
from ocrtrain.formats.tesseract.dictionaries import WORDS, known_words
from ocrtrain.network.model import Model
from ocrtrain.recognition.book_reader import BookReader
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.legibility import characters_read
from ocrtrain.recognition.mixing import main_script
from ocrtrain.recognition.recogniser import runnable_model
from ocrtrain.runtime.files import PathLike
from ocrtrain.runtime.workers import Workers
from ocrtrain.tesseract.installed import (
    BUILT_IN,
    BUILT_IN_FILE,
    find_model,
    installed_models,
    tessdata_folder,
)
from ocrtrain.text.normalise import name_characters

# One model of each script reads so many lines. Then so many of the best script's read them all.
_LINES_FOR_SCRIPTS, _MOST_OF_A_SCRIPT = 5, 3
# A letter is plainly in the book if another model reads it with this confidence so many times.
_SURE, _PLAINLY = 0.95, 5
# An official model is sure of many of its misreadings, such as f for ſ. So its confidence counts
# for a little less than that of `print`.
_TRUST_IN_OTHERS = 0.97
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")

log = logging.getLogger(__name__)


class StartModels(NamedTuple):
    """One model, or several for a book in several scripts."""

    paths: list[Path]
    models: list[Model]

    @staticmethod
    def of(name: Model | PathLike) -> "StartModels":
        """A model, its file or its name, or several of those that are joined by plus signs."""
        if isinstance(name, Model):
            return StartModels([], [runnable_model(name)])
        parts = [name] if os.path.exists(name) else os.fspath(name).split("+")  # noqa: PTH110
        return StartModels.at([find_model(part) for part in (parts if all(parts) else [name])])

    @staticmethod
    def at(paths: Sequence[Path]) -> "StartModels":
        return StartModels(list(paths), list(map(runnable_model, paths)))

    @property
    def name(self) -> str:
        return "+".join(path.stem for path in self.paths) or "the given model"

    def for_record(self) -> list[str]:
        """The built-in model goes by its name, since an upgrade may move its file."""
        return [BUILT_IN if path == BUILT_IN_FILE else str(path.absolute()) for path in self.paths]


class _Trial(NamedTuple):
    start: StartModels
    readings: list[Reading]

    def score(self) -> float:
        trust = 1 if self.start.paths == [BUILT_IN_FILE] else _TRUST_IN_OTHERS
        return trust * sum(map(characters_read, self.readings))


def choose_start(
    given: Sequence[StartModels],
    lines: Sequence[Pixels],
    words_of_text: Callable[[str], int] | None,
    workers: Workers,
) -> StartModels:
    """The best of those `given` or, if there are none, of `print` and the installed languages.

    `words_of_text` counts the characters of a reading that lie in words of the book's e-text.
    """
    if given:
        trials = [_try(start, lines, workers) for start in given]
    else:
        trials = list(_try_installed(lines, workers))

    def in_text(trial: _Trial) -> float:
        return words_of_text(" ".join(r.text for r in trial.readings)) if words_of_text else 0

    score = in_text if words_of_text and any(map(in_text, trials)) else _Trial.score
    best, *others = sorted(trials, key=score, reverse=True)
    log.info(
        "%s is the best start: on %d sample lines it reads the most characters, %s (%s).",
        best.start.name,
        len(lines),
        "in words that the text has" if score is in_text else "weighted by confidence",
        ", ".join(f"{trial.start.name} {max(0, score(trial)):,.0f}" for trial in (best, *others)),
    )
    _tell_of_lacking_letters(best.start, others)
    return best.start


def _try(start: StartModels, lines: Sequence[Pixels], workers: Workers) -> _Trial:
    reader = BookReader(start.models, workers)
    return _Trial(
        start, list(map(reader.read_alone, reader.outputs([line.copy for line in lines])))
    )


def _try_installed(lines: Sequence[Pixels], workers: Workers) -> Iterator[_Trial]:
    """Reading with each of a hundred would take long, so it finds the script and language first."""
    built_in = _try(StartModels.of(BUILT_IN), lines, workers)
    yield built_in
    by_script = _installed_by_script()
    few = lines[:: 1 + len(lines) // (_LINES_FOR_SCRIPTS + 1)]
    scouts = {
        script: _try(StartModels.at(paths[:1]), few, workers)
        for script, paths in by_script.items()
        if script != "Latn"
    }
    scouts["Latn"] = _try(built_in.start, few, workers)
    ranking = sorted(scouts, key=lambda script: -scouts[script].score())
    # The second script is tried too, in case the book has both.
    for script, count in zip(ranking, (_MOST_OF_A_SCRIPT, 1), strict=False):
        readings = built_in.readings if script == "Latn" else scouts[script].readings
        words = set(_WORD.findall(" ".join(reading.text for reading in readings).replace("ſ", "s")))
        paths = sorted(by_script[script], key=lambda path: -_letters_in_dictionary(words, path))
        yield from (_try(StartModels.at([path]), lines, workers) for path in paths[:count])


def _installed_by_script() -> defaultdict[str, list[Path]]:
    """The largest alphabets first. A model for vertical writing is used only if it is named."""
    found = []
    for name, path in installed_models(tessdata_folder()).items():
        try:
            alphabet = load_starter(path).alphabet
        except OcrtrainError:
            continue  # Such as osd, which holds no network.
        if not name.endswith("_vert") and name != BUILT_IN:
            found.append((-len(alphabet.symbols), main_script(alphabet), path))
    by_script = defaultdict(list)
    for _, script, path in sorted(found):
        by_script[script].append(path)
    return by_script


def _letters_in_dictionary(words: set[str], path: Path) -> int:
    alphabet, components = load_starter(path)
    known = known_words(words, components[WORDS], alphabet, path) if WORDS in components else ()
    return sum(map(len, known))


def _tell_of_lacking_letters(best: StartModels, others: Sequence[_Trial]) -> None:
    for trial in others:
        sure = Counter(
            c.text
            for reading in trial.readings
            for word in reading.words()
            if min(c.confidence for c in word) >= _SURE
            for c in word
            if c.text.isalpha()
            and all(model.alphabet.encode(c.text) is None for model in best.models)
        )
        if sure.total() >= _PLAINLY:
            log.warning(
                "%s lacks letters that %s plainly reads in this book. "
                "`--model %s+%s` learns from both.%s",
                best.name,
                trial.start.name,
                best.name,
                trial.start.name,
                name_characters({c for text, _ in sure.most_common(8) for c in text}),
            )
            return
