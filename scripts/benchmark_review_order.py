"""Do the first lines in review's order teach more than as many random ones?

    python scripts/benchmark_review_order.py BOOK=MODEL... [--work out/order]

BOOK has the folders train/ and eval/, of pages with PAGE or ALTO files. The train/ pages are
drafted, and their true texts stand in for the typist, who sets aside what is not whole true lines.
Random lines are drawn from the others. Each model is scored on the eval/ pages.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
from pathlib import Path

from measuring import OCRTRAIN, row, table

from ocrtrain.book.folder import LineFolder
from ocrtrain.data.discovery import Discovery, Transcribed
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.layout.page import Box

LINES = 50
DRAWS = 3
ITERATIONS = 1500


def ocrtrain(*arguments: object) -> str:
    command = [*OCRTRAIN, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def typed_texts(folder: Path, pages: Path) -> dict[Path, str]:
    """By line image."""
    drafted = LineFolder(folder)
    layouts = {it.image.stem: it.content for it in Discovery(pages) if isinstance(it, Transcribed)}
    sizes = {page.name: page.page.size for page in drafted.index.pages()}
    texts = {
        line.image: text_within(line.place.line.box, layouts[line.page], sizes[line.page])
        for line in drafted.lines()
    }
    return {image: text for image, text in texts.items() if text}


def text_within(box: Box, layout: PageDescription, size: tuple[int, int]) -> str:
    """Of the true lines that the box holds side by side, if they are whole and fill it."""
    scale, height = size[0] / (layout.stated_size[0] or size[0]), box.bottom - box.top
    held = []
    for line in (line for line in layout.page.lines if len(line.outline) and not line.is_region):
        (left, top), (right, bottom) = line.outline.min(0) * scale, line.outline.max(0) * scale
        shared = min(right, box.right) - max(left, box.left)
        if shared > height / 2 and abs((top + bottom) - (box.top + box.bottom)) < 0.8 * height:
            if right - left - shared > height or not line.text:
                return ""
            held.append((left, shared, line.text))
    unexplained = box.right - box.left - sum(shared for _, shared, _ in held)
    fits = -height / 2 < unexplained < 2 * height
    return " ".join(text for *_, text in sorted(held)) if fits else ""


def choices(folder: Path, texts: dict[Path, str]) -> dict[str, list[list[Path]]]:
    """The order is the same in every draw. The seed of the training is not."""
    order = map(Path, ocrtrain("review", folder, "--next", 3 * LINES).splitlines())
    return {
        "random": [random.Random(draw).sample(sorted(texts), LINES) for draw in range(DRAWS)],
        "ordered": [[image for image in order if image in texts][:LINES]] * DRAWS,
    }


def trained(base: Path, model: str, texts: dict[Path, str], seed: int) -> Path:
    base.mkdir(exist_ok=True)
    for image, text in texts.items():
        shutil.copy(image, base)
        (base / f"{image.stem}.gt.txt").write_text(text, "utf-8")
    flags = "--max_iterations", ITERATIONS, "--seed", seed, "--threads", 1, "--no_holdout"
    ocrtrain(
        "train", "--train_listfile", base, "--model_output", base, "--continue_from", model, *flags
    )
    return base.with_suffix(".traineddata")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="+", metavar="BOOK=MODEL")
    parser.add_argument("--work", type=Path, default=Path("out/order"))
    options = parser.parse_args()
    table("Book", "Lines", "Page CER % of each draw", "Mean")
    for pages, _, model in (book.rpartition("=") for book in options.books):
        book, folder = Path(pages), options.work / Path(pages).name
        ocrtrain("draft", book / "train", "--model", model, "--output", folder)
        texts = typed_texts(folder, book / "train")
        for kind, draws in choices(folder, texts).items():
            rates = []
            for seed, images in enumerate(draws):
                base = options.work / f"{book.name}-{kind}-{seed}"
                result = trained(base, model, {image: texts[image] for image in images}, seed)
                scores = ocrtrain("eval", "--model", result, "--pages", book / "eval", "--json")
                rates.append(json.loads(scores)["cer"])
            row(
                book.name,
                kind,
                ", ".join(f"{r:.2f}" for r in rates),
                f"{statistics.mean(rates):.2f}",
            )


if __name__ == "__main__":
    main()
