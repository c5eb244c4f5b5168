"""Makes the built-in model `print`. It takes four to six CPU hours, and 10 GB of disk.

python scripts/make_print.py WORK

It needs Debian, npm, git, tesseract and `pip install wordfreq`. A step whose result is in WORK is
not done again, so a stopped run goes on. The model is WORK/print.traineddata.
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from print_model import rendered_lines, second_look, training
from print_model.books import Book, fetch_repositories, lines_of, list_books
from print_model.convention import as_print_writes, restored_by_rule
from print_model.fonts import fetch_fonts
from print_model.line_sets import read_set, write_set
from print_model.mixture import SHARES, Mixture
from print_model.reset_lines import reset_lines
from print_model.two_rows import two_row_boxes
from print_model.type_cases import cases_of

from ocrtrain.arrays import Pixels
from ocrtrain.data.line import Line
from ocrtrain.formats.models import load_model, save_model
from ocrtrain.formats.records import Records
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.segmenting.finder import line_finder

_RESET_LINES, _TWO_ROW_BOXES = 14_000, 30_000
_ORNAMENTS, _EVAL_LINES_OF_BOOK, _LEAST_SIDE = 2000, 50, 8
# Shares of the optimiser's full step.
_STEP, _SHORTER_STEP, _RESET_STEP, _TWO_ROW_STEP, _LAST_STEP = 0.5, 0.3, 0.2, 0.15, 0.06
# Reset lines and boxes of two rows are learnt at a cost to plain lines. So each kind has a large
# share for one stage only, after which the model is averaged with what it was before.
_TWO_ROW_SHARES = SHARES | {"reset": 0.1}
_LAST_SHARES = SHARES | {"reset": 0.07, "two rows": 0.09, "no text": 0.035}


def stored(path: Path, lines: Iterable[tuple[Pixels, str]]) -> Path:
    if not path.exists():
        print(f"Making {path}", flush=True)
        write_set(path, lines)
    return path


def stored_model(path: Path, make: Callable[[], Model]) -> Model:
    if not path.exists():
        save_model(make(), path)
    return load_model(path)


def transcribed(book: Book, work: Path) -> Path:
    lines = (
        (pixels, text)
        for pixels, published in lines_of(book)
        if (text := as_print_writes(published, keep_spacing=book.type == "typewriter"))
        and min(pixels.shape[:2]) >= _LEAST_SIDE
    )
    return stored(work / "transcribed" / f"{book.name}.records", lines)


def by_rule(book: Book, work: Path) -> Path | None:
    """None if rules cannot tell what was printed. Only black letter keeps to them well enough."""
    source = transcribed(book, work)
    if not book.restore:
        return source
    lines = ((pixels, restored_by_rule(text, book.restore)) for pixels, text in read_set(source))
    return stored(work / "by_rule" / source.name, lines) if book.type == "gothic" else None


def rendered_sets(work: Path, seed: int) -> dict[str, list[Path]]:
    fonts, folder = work / "fonts", work / "rendered"
    ornaments = rendered_lines.ornaments(_ORNAMENTS, fonts, seed)
    return {
        "rendered": [
            stored(folder / f"{kind.name}.records", rendered_lines.rendered(kind, fonts, seed))
            for kind in rendered_lines.KINDS
        ],
        "no text": [stored(folder / "ornaments.records", ornaments)],
    }


def held_out_lines(books: Sequence[Book], work: Path) -> list[Line]:
    chosen = []
    for book in books:
        if book.held_out and (path := by_rule(book, work)):
            lines = list(read_set(path))
            spread = lines[:: max(1, len(lines) // _EVAL_LINES_OF_BOOK)]
            chosen += [Line(pixels, text, book.name, book.type) for pixels, text in spread]
    return chosen


def looked_at_again(book: Book, work: Path, recogniser: Recogniser) -> list[tuple[str, Path]]:
    """The book's sets, each with its type in the mixture."""
    source = transcribed(book, work)
    checked, pieces, junk = (work / part / source.name for part in ("checked", "pieces", "junk"))
    if not checked.exists():
        with line_finder() as finder:
            found = list(second_look.tesseracts_pieces(book, finder, recogniser))
        stored(pieces, (piece for piece in found if piece[1]))
        stored(junk, (piece for piece in found if not piece[1]))
        stored(checked, second_look.checked_lines(book, source, recogniser))
    return [(book.type, checked), (book.type, pieces), ("no text", junk)]


def reset_set(books: Sequence[Book], work: Path, recogniser: Recogniser, seed: int) -> Path:
    def lines() -> Iterator[tuple[Pixels, str]]:
        scanned = (read_set(transcribed(book, work)) for book in books if book.type == "fraktur")
        yield from reset_lines(cases_of(scanned, recogniser), _RESET_LINES, work / "fonts", seed)

    return stored(work / "rendered" / "reset.records", lines())


def mixture_of(
    rendered: dict[str, list[Path]],
    scanned: Iterable[tuple[str, Path | None]],
    shares: Mapping[str, float] = SHARES,
) -> Mixture:
    sets = defaultdict(list, {kind: list(paths) for kind, paths in rendered.items()})
    for kind, path in scanned:
        if path and len(Records(path)):
            sets[kind].append(path)
    return Mixture(sets, shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first_lines", type=int, default=50_000, help="for the first model")
    parser.add_argument("--lines", type=int, default=250_000, help="for the widened model")
    parser.add_argument("--more_lines", type=int, default=215_000, help="then, in shorter steps")
    parser.add_argument("--reset_lines", type=int, default=70_000, help="with the reset lines too")
    parser.add_argument("--two_row_lines", type=int, default=100_000, help="with such boxes too")
    parser.add_argument("--last_lines", type=int, default=60_000, help="with few of both")
    given = parser.parse_args()
    work, seed = given.work, given.seed

    fetch_repositories(work / "corpus")
    if not (work / "fonts").exists():
        fetch_fonts(work / "fonts")
    books = [book for book in list_books(work / "corpus") if len(Records(transcribed(book, work)))]
    taught = [book for book in books if not book.held_out]
    rendered, held_out = rendered_sets(work, seed), held_out_lines(books, work)
    with Workers() as workers:

        def train(start: Model, mixture: Mixture, lines: int, step: float, seed: int) -> Model:
            return training.trained(start, mixture, held_out, lines, step, seed, workers)

        ruled = mixture_of(rendered, ((book.type, by_rule(book, work)) for book in taught))
        first = stored_model(
            work / "first.traineddata",
            lambda: train(training.new_model(), ruled, given.first_lines, _STEP, seed),
        )
        recogniser = Recogniser(first, workers, rounded=True)
        scanned = [each for book in taught for each in looked_at_again(book, work, recogniser)]
        checked = mixture_of(rendered, scanned)
        wide = stored_model(
            work / "widened.traineddata",
            lambda: train(training.widened(first, seed), checked, given.lines, _STEP, seed),
        )
        longer = stored_model(
            work / "longer.traineddata",
            lambda: train(wide, checked, given.more_lines, _SHORTER_STEP, seed + 1),
        )
        reset = reset_set(taught, work, Recogniser(longer, workers, rounded=True), seed)
        rendered["reset"] = [reset]
        with_reset = mixture_of(rendered, scanned)
        knows_reset = stored_model(
            work / "reset.traineddata",
            lambda: train(longer, with_reset, given.reset_lines, _RESET_STEP, seed + 2),
        )
        mean = training.finished(longer, knows_reset)
        boxes = two_row_boxes(with_reset, Recogniser(mean, workers, rounded=True), seed)
        path = work / "rendered" / "two rows.records"
        rendered["two rows"] = [stored(path, itertools.islice(boxes, _TWO_ROW_BOXES))]
        with_boxes = mixture_of(rendered, scanned, _TWO_ROW_SHARES)
        knows_boxes = stored_model(
            work / "two rows.traineddata",
            lambda: train(mean, with_boxes, given.two_row_lines, _TWO_ROW_STEP, seed + 3),
        )
        both, everything = (
            training.finished(mean, knows_boxes),
            mixture_of(rendered, scanned, _LAST_SHARES),
        )
        last = stored_model(
            work / "last.traineddata",
            lambda: train(both, everything, given.last_lines, _LAST_STEP, seed + 4),
        )
    save_model(training.finished(mean, last, last), work / "print.traineddata")


if __name__ == "__main__":
    main()
