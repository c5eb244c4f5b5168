"""How fast a long text is aligned, and how well a real book's is.

python scripts/benchmark_alignment.py
python scripts/benchmark_alignment.py --book PAGES --text FILE [--model frk]

PAGES is a folder of page images, and FILE a text that has their wording exactly. Faults are
planted in that text, and the labels that take one over are counted.
"""

import argparse
import itertools
import json
import random
import shutil
import sys
import textwrap
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import regex
from measuring import measure, row, table
from rapidfuzz.distance import Levenshtein

import ocrtrain
from ocrtrain.book.folder import LineFolder, Status
from ocrtrain.labelling.alignment import Alignment, align, load_reference
from ocrtrain.rendering.language import load_language
from ocrtrain.runtime.files import read_text
from ocrtrain.text.normalise import normalise
from ocrtrain.text.writing import HYPHENS

LINES_ON_A_PAGE, LINE_LENGTH, ERROR_RATE = 32, 55, 0.15
# Megabytes of text, and pages of drafts.
SIZES = ((0.5, 30), (5, 300), (19, 30))
# What an editor does to the spelling of old German and French.
MODERN_SPELLINGS = {
    r"th(?=[aeiouäü]|\b)": "t",
    r"(?<=[aeiou])ff(?=t|\b)": "f",
    r"(?<=[lnr])ck": "k",
    r"(?<=[lnr])tz": "z",
    r"(?<=[eo])y": "i",
    r"\bv(?=[nmb])": "u",
    r"nn(?=d)": "n",
    r"\bj(?=[hmnr])": "i",
    r"oi(?=t\b|ent\b)": "ai",
}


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


def misread(line: str, chance: random.Random, rate: float = ERROR_RATE) -> str:
    def read(character: str) -> str:
        if chance.random() > rate:
            return character
        other = chance.choice("abcdefghilmnorstuv.,'")
        return chance.choice((other, other, "", character + other))

    return "".join(map(read, line))


def scored(alignment: Alignment, truths: dict[str, str]) -> tuple[str, str]:
    labels, lines = alignment.labelled, len(alignment.lines)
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


def repunctuated(text: str, chance: random.Random) -> str:
    """A tenth of the marks become another, or are left out."""

    def changed(mark: regex.Match) -> str:
        others = sorted({",", ";", ".", ":", ""} - {mark[0]})
        return chance.choice(others) if chance.random() < 0.1 else mark[0]

    return regex.sub(r"[,;.:/!?]", changed, text)


def modernised(text: str) -> str:
    for old, new in MODERN_SPELLINGS.items():
        text = regex.sub(old, new, text)
    return text


def faulty_texts(text: str) -> dict[str, str]:
    chance, parts = random.Random(0), text.strip().split("\n\n")
    middle, unrelated = len(parts) // 2, invented_text(1_000_000, chance)
    return {
        "As it is": text,
        "1 MB of unrelated text in the middle": "\n\n".join(
            [*parts[:middle], unrelated, *parts[middle:]]
        ),
        "A tenth of the marks changed": repunctuated(text, chance),
        "Modern spelling": modernised(text),
        "3 % OCR errors": "\n\n".join(misread(part, chance, 0.03) for part in parts),
    }


def accuracy(book: Path, text: Path, model: str, scratch: Path) -> None:
    printed = normalise(read_text(text))
    ocrtrain.draft(book, model, drafted := scratch / "drafted")
    table("Text", "Lines labelled", "Labels that are not as printed")
    for number, (title, faulty) in enumerate(faulty_texts(read_text(text)).items()):
        (file := scratch / f"{number}.txt").write_text(faulty, "utf-8")
        folder = shutil.copytree(drafted, scratch / str(number))
        ocrtrain.draft(book, model, folder, text=file)
        lines = list(LineFolder(folder).lines())
        labels = [line.truth for line in lines if line.status == Status.ALIGNED]
        wrong = sum(label.rstrip(HYPHENS) not in printed for label in labels)
        share = f"{len(labels):,} of {len(lines):,} ({len(labels) / len(lines):.1%})"
        row(title, share, f"{wrong} ({wrong / max(1, len(labels)):.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--book", type=Path)
    parser.add_argument("--text", type=Path)
    parser.add_argument("--model", default="print")
    parser.add_argument("--stored", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.stored:
        align_stored(options.stored)
    elif not options.book:
        speed()
    elif not options.text:
        parser.error("--book needs --text.")
    else:
        with TemporaryDirectory() as scratch:
            accuracy(options.book, options.text, options.model, Path(scratch))
