"""`eval`: scores models on lines with known text."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from ocrtrain.data.audit import describe_rejections, require_lines, unknown_characters
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.sources import Source
from ocrtrain.engines.noise import uses_minstd
from ocrtrain.formats.tesseract.config import note_overruling_settings
from ocrtrain.network.model import Model
from ocrtrain.options import checked
from ocrtrain.recognition.recogniser import Recogniser, runnable_model
from ocrtrain.report import sections
from ocrtrain.report.page import write_page
from ocrtrain.runtime.files import PathLike, require_not_input
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation, score_lines
from ocrtrain.tesseract.installed import find_model
from ocrtrain.text.normalise import CharacterMap, name_characters

log = logging.getLogger(__name__)


@checked
def evaluate(
    model: Model | PathLike,
    eval_listfile: Source,
    *,
    char_map: PathLike | None = None,
    accept_engine_output: bool = False,
    report: PathLike | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Score a model on lines with known text, and write an HTML `report` if one is named."""
    [result] = evaluate_all(
        [model],
        eval_listfile,
        char_map=char_map,
        accept_engine_output=accept_engine_output,
        report=report,
        threads=threads,
    )
    return result


def evaluate_all(
    models: Sequence[Model | PathLike],
    source: Source,
    *,
    traineddata: PathLike | None = None,
    char_map: PathLike | None = None,
    accept_engine_output: bool = False,
    report: PathLike | None = None,
    threads: int | None = None,
    max_image_mb: float | None = None,
    as_tesseract: str | None = None,
    on_page: Callable[[int, int], None] | None = None,
) -> list[Evaluation]:
    """The report is about the last model, with the first as its baseline."""
    minstd = uses_minstd(as_tesseract)
    loaded = [runnable_model(model, traineddata) for model in models]
    with Workers(threads) as workers:
        corpus = load_corpus(
            source,
            workers,
            CharacterMap.read(char_map),
            ImageCache(max_image_mb),
            accept_engine_output=accept_engine_output,
            on_page=on_page,
        )
        require_lines(corpus)
        if report:
            files = [find_model(model) for model in models if not isinstance(model, Model)]
            others = filter(None, (traineddata, char_map))
            require_not_input(Path(report), [*files, *others, *corpus.intake.inputs])
        if corpus.rejected:
            log.warning(
                "%d left out:%s", len(corpus.rejected), describe_rejections(corpus.rejected)
            )
        results = [_evaluate(model, corpus, workers, minstd) for model in loaded]
    if report:
        names = ["a model" if isinstance(model, Model) else str(model) for model in models]
        baseline = (
            {f"CER of {Path(names[0]).name}": f"{results[0].cer:.2f} %"} if len(models) > 1 else {}
        )
        options = {"model": " ".join(names), "eval_listfile": corpus.intake.name}
        write_page(Path(report), Path(names[-1]).name, [
            sections.headline(results[-1], baseline),
            sections.errors(results[-1], None),
            sections.worst_lines(results[-1], corpus),
            sections.rejections(corpus.rejected),
            sections.provenance("eval", options),
        ])  # fmt: skip
    return results


def _evaluate(model: Model, corpus: Corpus, workers: Workers, minstd: bool) -> Evaluation:
    note_overruling_settings(model)
    if unknown := unknown_characters(corpus, model.alphabet):
        log.info(
            "The model lacks these characters, which count as errors:%s",
            name_characters(unknown, 10),
        )
    recogniser = Recogniser(model, workers, minstd=minstd)
    scores = score_lines(recogniser, model.alphabet, corpus, range(len(corpus)))
    return Evaluation(scores, corpus.rejected)
