"""How fast a long text is aligned, and how well a real book's is.

python scripts/benchmark_alignment.py
python scripts/benchmark_alignment.py --book PAGES --text FILE --model frk [--lines DIR]

PAGES has page images with PAGE or ALTO files. They are drafted into DIR, unless it has them.
"""

import argparse
import itertools
import json
import random
import sys
import textwrap
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import measure, row, table
from ocrtrain.adapting.drafting import draft_pages
from rapidfuzz.distance import Levenshtein

from ocrtrain.book.folder import LineFolder
from ocrtrain.data.truth import true_pages
from ocrtrain.labelling.alignment import Alignment, Reference, align, load_reference
from ocrtrain.rendering.language import load_language
from ocrtrain.runtime.files import read_text
from ocrtrain.scans.pages import list_pages

LINES_ON_A_PAGE, LINE_LENGTH, ERROR_RATE = 32, 55, 0.15
# Megabytes of text, and pages of drafts.
SIZES = ((0.5, 30), (5, 300), (19, 30))


def invented_text(size: int, chance: random.Random) -> str:
    """English words and compounds of them, as frequent as Zipf's law has it."""
    common = list(load_language("eng").words)
    words = common + ["".join(chance.choices(common, k=2)) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    sentences, length = [], 0
    while length < size:
        chosen = chance.choices(words, cum_weights=weights, k=chance.randint(4, 25))
        sentences.append(" ".join(chosen).capitalize() + chance.choice(".,;"))
        length += len(sentences[-1]) + 1
    return " ".join(sentences)


def misread(line: str, chance: random.Random) -> str:
    def read(character: str) -> str:
        if chance.random() > ERROR_RATE:
            return character
        other = chance.choice("abcdefghilmnorstuv.,'")
        return chance.choice((other, other, "", character + other))

    return "".join(map(read, line))


def scored(alignment: Alignment, truths: dict[str, str], absent: int = 0) -> tuple[str, str]:
    """`absent` lines are on pages that the text lacks."""
    labels, lines = alignment.labelled, len(alignment.lines) - absent
    edits = sum(Levenshtein.distance(label, truths[name]) for name, label in labels.items())
    characters = sum(len(truths[name]) for name in labels)
    return f"{len(labels):,} of {lines:,} ({len(labels) / lines:.1%})", f"{edits / characters:.2%}"


def align_stored(folder: Path) -> None:
    """The part that is measured, in a process of its own."""
    pages, truths = json.loads(read_text(folder / "drafts.json"))
    alignment = align(pages, load_reference(folder / "text.txt"))
    print(json.dumps([time.process_time(), *scored(alignment, truths)]))


def speed() -> None:
    table("Text, MB", "Pages", "Seconds", "CPU seconds", "Peak MB", "Lines labelled", "Label CER")
    for megabytes, page_count in SIZES:
        chance = random.Random(0)
        text = invented_text(round(megabytes * 1e6), chance)
        printed = text[len(text) // 3 :][: page_count * LINES_ON_A_PAGE * LINE_LENGTH]
        lines = textwrap.wrap(printed, LINE_LENGTH)[1 : 1 + page_count * LINES_ON_A_PAGE]
        truths = {str(number): line for number, line in enumerate(lines)}
        drafts = [(name, misread(line, chance)) for name, line in truths.items()]
        pages = [drafts[at : at + LINES_ON_A_PAGE] for at in range(0, len(drafts), LINES_ON_A_PAGE)]
        with TemporaryDirectory() as name:
            Path(name, "text.txt").write_text(text, "utf-8")
            Path(name, "drafts.json").write_text(json.dumps([pages, truths]), "utf-8")
            cost = measure(sys.executable, __file__, "--stored", name)
        cpu, *scores = json.loads(cost.output)
        figures = (f"{figure:.0f}" for figure in (cost.seconds, cpu, cost.megabytes))
        row(megabytes, len(pages), *figures, *scores)


def accuracy(book: Path, text: Path, model: str, lines: Path) -> None:
    truth, folder = true_pages(book), LineFolder(lines)
    scans = list_pages([page.image for page in truth.pages])
    names = draft_pages(scans, model, folder).names
    true_lines = {names[scan.name]: at.lines for scan, at in zip(scans, truth.pages, strict=True)}
    pages: dict[str, list[tuple[str, str]]] = {}
    truths = {}
    for line in folder.lines():
        pages.setdefault(line.page, []).append((line.name, line.draft))
        # The draft picks the true line, so that a label from the wrong place counts as wrong.
        truths[line.name] = max(
            true_lines[line.page], key=lambda it: Levenshtein.normalized_similarity(it, line.draft)
        )
    drafts, parts = list(pages.values()), read_text(text).strip().split("\n\n")
    unrelated = invented_text(1_000_000, random.Random(0))
    middle = len(parts) // 2
    kept = [at for at in range(len(drafts)) if at % 5 != 2]
    table("Text", "Lines labelled", "Label CER")
    row("As it is", *scored(align(drafts, Reference(parts)), truths))
    padded = Reference([*parts[:middle], unrelated, *parts[middle:]])
    row("1 MB of unrelated text in the middle", *scored(align(drafts, padded), truths))
    some_drafts = [drafts[at] for at in kept]
    row("Every fifth scan missing", *scored(align(some_drafts, Reference(parts)), truths))
    if len(parts) == len(drafts):  # One paragraph for each page.
        alignment = align(drafts, Reference(parts[at] for at in kept))
        absent = len(truths) - sum(map(len, some_drafts))
        row("Every fifth page missing from the text", *scored(alignment, truths, absent))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--book", type=Path)
    parser.add_argument("--text", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--lines", type=Path)
    parser.add_argument("--stored", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.stored:
        align_stored(options.stored)
    elif not options.book:
        speed()
    elif not (options.text and options.model):
        parser.error("--book needs --text and --model.")
    else:
        with TemporaryDirectory() as scratch:
            accuracy(options.book, options.text, options.model, options.lines or Path(scratch))
