"""`eval --pages`: scores a model on whole pages, as stock `tesseract` reads them."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from ocrtrain.data.audit import describe_rejections
from ocrtrain.data.line import Rejection
from ocrtrain.data.truth import TruePage, TruePages, true_pages
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.network.model import Model
from ocrtrain.options import checked
from ocrtrain.pages.scans import PageRef, frame_of
from ocrtrain.pages.tesseract import Tesseract
from ocrtrain.runtime.files import PathLike
from ocrtrain.scoring.pages import PageEvaluation, score_page
from ocrtrain.text.normalise import CharacterMap

log = logging.getLogger(__name__)


@checked
def evaluate_pages(
    model: Model | PathLike,
    pages: PathLike | Iterable[PathLike],
    *,
    char_map: PathLike | None = None,
    threads: int | None = None,
    psm: int = 3,
    settings: Mapping[str, str] | None = None,
    on_page: Callable[[int, int], None] | None = None,
) -> PageEvaluation:
    """Score a model, with its dictionaries, on pages with PAGE, ALTO or NAME.gt.txt files.

    `settings` are Tesseract's own, as after `-c`. `on_page` is told how many of how many are done.
    """
    tell = on_page or (lambda *_: None)
    tesseract = Tesseract(model, psm, settings, own_config=True)
    character_map = CharacterMap.read(char_map)
    truth = true_pages(pages)
    wanted, rejected = _scorable(truth)

    def mapped(lines: Sequence[str]) -> Sequence[str]:
        return [character_map.apply(line, Counter()) for line in lines] if character_map else lines

    scores = {}
    tell(0, len(wanted))
    with tesseract:
        for done, (page, found) in enumerate(tesseract.read_all(wanted, threads), 1):
            if isinstance(found, OcrtrainError):
                rejected.append(Rejection.because(found, page.source, "page not read"))
            else:
                reading = [line.text for line in found]
                scores[page.source] = score_page(mapped(wanted[page].lines), mapped(reading))
            tell(done, len(wanted))
    if not scores:
        raise DataError(
            f"{truth.name}: it has no page to score. Give PAGE or ALTO files, or a NAME.gt.txt "
            f"beside each page image.{describe_rejections(rejected)}"
        )
    if rejected:
        log.warning("%d left out:%s", len(rejected), describe_rejections(rejected))
    return PageEvaluation(scores, rejected)


def _scorable(truth: TruePages) -> tuple[dict[PageRef, TruePage], list[Rejection]]:
    wanted: dict[PageRef, TruePage] = {}
    rejected = list(truth.rejected)
    for page in truth.pages:
        if not page.lines:
            rejected.append(Rejection(str(page.file), "no text"))
        elif (first := wanted.setdefault(frame_of(page.image, page.frame), page)) is not page:
            rejected.append(Rejection(str(page.file), "second text of a page", str(first.file)))
    if partial := [page for page in wanted.values() if page.untranscribed]:
        log.warning(
            "%d lines have no text, on %d pages such as %s. Their reading counts as invented.",
            sum(page.untranscribed for page in partial),
            len(partial),
            partial[0].file,
        )
    return wanted, rejected
