"""`eval --pages`: scores a model on whole pages, as stock `tesseract` reads them."""

import itertools
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ocrtrain.data.audit import describe_rejections
from ocrtrain.data.documents import Transcribed
from ocrtrain.data.line import Rejection
from ocrtrain.data.readers.interface import Label
from ocrtrain.data.truth import GroundTruth, count_untranscribed, true_lines, true_pages
from ocrtrain.data.untranscribed import untranscribed_area
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.images.cutting import Mask
from ocrtrain.layout.page import TextLine
from ocrtrain.network.model import Model
from ocrtrain.options import checked
from ocrtrain.runtime.files import PathLike
from ocrtrain.scans.pages import PageRef, frame_of, list_pages
from ocrtrain.scans.parallel import side_by_side
from ocrtrain.scoring.pages import PageEvaluation, PageScore, score_page
from ocrtrain.scoring.pagination import divide_among_pages
from ocrtrain.tesseract.runner import Tesseract
from ocrtrain.text.normalise import CharacterMap, normalise

log = logging.getLogger(__name__)


@checked
def evaluate_pages(
    model: Model | PathLike,
    pages: PathLike | Iterable[PathLike],
    *,
    char_map: PathLike | None = None,
    accept_engine_output: bool = False,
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
    truth = true_pages(pages, accept_engine_output=accept_engine_output)
    wanted, rejected = _scorable(truth)

    def mapped(lines: Sequence[str]) -> Sequence[str]:
        return [character_map.apply(line, Counter()) for line in lines] if character_map else lines

    def read(page: PageRef) -> Sequence[str]:
        ignored = untranscribed_area(wanted[page])
        if isinstance(ignored, Rejection):
            raise DataError(ignored.explanation())
        lines = tesseract.read(page.load(), page.source).lines
        return mapped([_outside(line, ignored) for line in lines])

    readings: dict[PageRef, Sequence[str] | OcrtrainError] = {}
    tell(0, len(wanted))
    with tesseract:
        for page, reading in side_by_side(read, wanted, threads):
            readings[page] = reading
            tell(len(readings), len(wanted))
    scores = {}
    # All the pages of a TIFF or PDF share one text.
    for _, group in itertools.groupby(wanted, lambda page: id(wanted[page])):
        document = list(group)
        results = {page: readings[page] for page in document}
        for page, score in _scored(mapped(true_lines(wanted[document[0]])), results):
            if isinstance(score, Rejection):
                rejected.append(score)
            else:
                scores[page.source] = score
    if not scores:
        raise DataError(
            f"{truth.name}: it has no page to score. Give PAGE or ALTO files, or a NAME.gt.txt "
            f"beside each page image.{describe_rejections(rejected)}"
        )
    if rejected:
        log.warning("%d left out:%s", len(rejected), describe_rejections(rejected))
    return PageEvaluation(scores, rejected)


def _scorable(truth: GroundTruth) -> tuple[dict[PageRef, Transcribed], list[Rejection]]:
    wanted: dict[PageRef, Transcribed] = {}
    rejected = list(truth.rejected)
    for page in truth.pages:
        if not true_lines(page):
            rejected.append(Rejection(str(page.file), "no text"))
            continue
        try:
            is_whole_file = isinstance(page.content, Label)
            scans = list_pages(page.image) if is_whole_file else [frame_of(page.image, page.frame)]
        except OcrtrainError as error:
            rejected.append(Rejection.because(error, page.image, "page not read"))
            continue
        if first := wanted.get(scans[0]):
            rejected.append(Rejection(str(page.file), "second text of a page", str(first.file)))
        else:
            wanted |= dict.fromkeys(scans, page)
    if partial := [page for page in wanted.values() if count_untranscribed(page)]:
        log.info(
            "%d lines or regions have no text, on %d pages such as %s. What is read inside their "
            "outlines is not scored.",
            sum(count_untranscribed(page) for page in partial),
            len(partial),
            partial[0].file,
        )
    return wanted, rejected


def _outside(line: TextLine, ignored: Mask | None) -> str:
    """The line's text, without the words whose centres lie in the `ignored` area."""
    if ignored is None:
        return line.text
    kept, rest = "", line.text
    for word in line.words:
        left, top, right, bottom = word.box
        x, y = (
            min((left + right) // 2, ignored.shape[1] - 1),
            min((top + bottom) // 2, len(ignored) - 1),
        )
        before, found, after = rest.partition(word.text)
        if found:
            kept, rest = kept + before + ("" if ignored[y, x] else found), after
    return normalise(kept + rest)


def _scored(
    rows: Sequence[str], readings: Mapping[PageRef, Sequence[str] | OcrtrainError]
) -> Iterator[tuple[PageRef, PageScore | Rejection]]:
    """Scores the pages of one document, whose whole text is `rows`.

    The text is divided among the pages by their readings. So if one page was not read, none can be
    scored.
    """
    read = {page: lines for page, lines in readings.items() if not isinstance(lines, Exception)}
    if len(read) < len(readings):
        for page, error in readings.items():
            if isinstance(error, OcrtrainError):
                yield page, Rejection.because(error, page.source, "page not read")
            else:
                yield page, Rejection(page.source, "another page of its text was not read")
        return
    texts = [" ".join(lines) for lines in read.values()]
    parts = divide_among_pages(rows, texts) if len(read) > 1 else [list(rows)]
    for (page, reading), part in zip(read.items(), parts, strict=True):
        yield page, score_page(part, reading) if part else Rejection(page.source, "no text")
