"""What a first model makes of the scanned books, for the second to learn from.

It restores the letters that the transcribers evened out, leaves out lines whose text is not their
image's, and labels the pieces into which `tesseract` cuts each page.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ocrtrain.arrays import Pixels
from ocrtrain.layout.cropping import tesseract_box
from ocrtrain.layout.page import Box, TextLine
from ocrtrain.recognition.decoding import Reading, reading_of
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.scans.pages import Scan
from ocrtrain.segmenting.finder import LineFinder
from print_model.books import Book, pages_of
from print_model.convention import as_print_writes, choices, with_choices
from print_model.line_sets import read_set

# The log of the odds that a printer did the usual thing, before the image is looked at.
_USUAL = 1.0
# A text with more errors than this, against the reading, is for another image.
_MOST_ERRORS_OF_LINE, _MOST_ERRORS_OF_PIECE = 0.4, 0.3
_MOST_PAGES_OF_BOOK = 14
# Pages are halved until a line is under this height. It saves time, and few users have more.
_MOST_ROWS = 130


def checked_lines(book: Book, lines: Path, recogniser: Recogniser) -> Iterator[tuple[Pixels, str]]:
    images, texts = zip(*read_set(lines), strict=True)
    outputs = recogniser.outputs(image.copy for image in images)
    for image, text, found in zip(images, texts, outputs, strict=True):
        text = _restored(text, book, found, recogniser)
        errors = Levenshtein.distance(text, reading_of(found, recogniser.decoder).text)
        if errors <= 2 + _MOST_ERRORS_OF_LINE * len(text):
            yield image, text


def _restored(text: str, book: Book, outputs: LineOutputs, recogniser: Recogniser) -> str:
    """Each choice is settled in turn, by which wording the network finds likelier."""

    def likelihood(taken: set) -> float:
        return outputs.log_likelihood(recogniser.decoder.alphabet.encode(with_choices(text, taken)))

    open_choices = list(choices(text, book.restore))
    taken = {choice for choice in open_choices if choice.is_usual}
    for choice in open_choices:
        if likelihood(taken ^ {choice}) > likelihood(taken) + _USUAL:
            taken ^= {choice}
    return with_choices(text, taken)


def tesseracts_pieces(
    book: Book, finder: LineFinder, recogniser: Recogniser
) -> Iterator[tuple[Pixels, str]]:
    """Each group of words as `tesseract` shows it to its network. One that is no text has none."""
    pages = list(pages_of(book))
    for image, lines in pages[:: 1 + len(pages) // (_MOST_PAGES_OF_BOOK + 1)]:
        factor = 1 + int(np.median([np.ptp(line.outline[:, 1]) for line in lines]) // _MOST_ROWS)
        pixels = np.asarray(Image.open(image).convert("L").reduce(factor))
        lines = [
            replace(line, outline=line.outline / factor, baseline=line.baseline / factor)
            for line in lines
        ]
        page = finder.find(Scan(pixels), image)
        groups = [
            (line, group) for line in page.lines if not line.angle for group in line.word_groups
        ]
        boxes = (tesseract_box(line, group, page.size) for line, group in groups)
        crops = [pixels[top:bottom, left:right] for left, top, right, bottom in boxes]
        outputs = recogniser.outputs(crop.copy for crop in crops)
        for (line, group), crop, found in zip(groups, crops, outputs, strict=True):
            reading = reading_of(found, recogniser.decoder)
            if not any(group.shared_area(Box.around(true.outline)) for true in lines):
                if not _looks_like_text(reading) and min(crop.shape) > 8:
                    yield crop, ""
            elif text := _text_of(book, group, _lines_under(line, group, lines), reading.text):
                yield crop, _restored(text, book, found, recogniser)


def _looks_like_text(reading: Reading) -> bool:
    """Transcribers leave out some page numbers and notes, and those must not count as specks."""
    letters = sum(map(str.isalnum, reading.text))
    return letters > 0 and reading.confidence > (0.8 if letters > 1 else 0.97)


def _lines_under(line: TextLine, group: Box, lines: Sequence[TextLine]) -> list[TextLine]:
    """The transcribed lines that have the same baseline, from the left."""
    found = []
    for true in (true for true in lines if len(true.baseline) > 1):
        box = Box.around(true.outline)
        left, right = max(box.left, group.left), min(box.right, group.right)
        middle = (left + right) / 2
        apart = np.interp(middle, *true.baseline.T) - np.interp(middle, *line.baseline.T)
        if left < right and abs(apart) < 0.45 * line.ascent:
            found.append(true)
    return sorted(found, key=lambda true: true.outline[:, 0].min())


def _text_of(book: Book, group: Box, lines: Sequence[TextLine], reading: str) -> str | None:
    """The words of `lines` that were read. None if the group starts or ends inside a word."""
    joined = " ".join(line.text for line in lines)
    text = as_print_writes(joined, keep_spacing=book.type == "typewriter")
    if not (text and reading):
        return None
    plain, read = (each.translate(str.maketrans("ſvV/", "suU,")) for each in (text, reading))
    rough = fuzz.partial_ratio_alignment(read, plain)

    def cost(cut: tuple[int, int]) -> float:
        return Levenshtein.distance(plain[slice(*cut)], read) + 0.5 * (not is_between_words(cut))

    def is_between_words(cut: tuple[int, int]) -> bool:
        return f" {text}"[cut[0]] == f"{text} "[cut[1]] == " "

    box = Box.union(Box.around(line.outline) for line in lines)
    margin = 0.4 * box.height
    starts = [0] if group.left < box.left + margin else _near(rough.dest_start, len(text))
    ends = [len(text)] if group.right > box.right - margin else _near(rough.dest_end, len(text))
    cut = min(itertools.product(starts, ends), key=cost)
    piece = text[slice(*cut)]
    return (
        piece if is_between_words(cut) and cost(cut) <= _MOST_ERRORS_OF_PIECE * len(piece) else None
    )


def _near(position: int, length: int) -> range:
    return range(max(0, position - 4), min(length, position + 4) + 1)
