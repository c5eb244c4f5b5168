"""The transcribed books of scans.toml, and their lines."""

import base64
import fnmatch
import glob
import io
import subprocess
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import lxml.html
import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.data.readers import alto
from ocrtrain.images.cutting import cut_box, cut_line, patch_of
from ocrtrain.images.loading import IMAGE_SUFFIXES, decode
from ocrtrain.layout.page import TextLine
from ocrtrain.runtime.files import read_bytes, read_text

_MANIFEST = tomllib.loads(Path(__file__).with_name("scans.toml").read_text(encoding="utf-8"))
_ENOUGH_ROWS = 56


class Book(NamedTuple):
    name: str
    type: str
    restore: tuple[str, ...]
    held_out: bool
    # ALTO files, pages of kraken's transcription form, or line images.
    files: list[Path]


def fetch_repositories(corpus: Path) -> None:
    """Each goes to a folder of its name, unless that exists."""
    for repository in _MANIFEST["repository"]:
        folder = corpus / Path(repository["name"]).name
        if not folder.exists():
            address = f"https://github.com/{repository['name']}"
            subprocess.run(["git", "clone", "--no-checkout", address, folder], check=True)
            subprocess.run(["git", "-C", folder, "checkout", repository["commit"]], check=True)


def list_books(corpus: Path) -> Iterator[Book]:
    for repository in _MANIFEST["repository"]:
        root = corpus / Path(repository["name"]).name
        for group in repository["books"]:
            for pattern in group["folders"]:
                for path, files in _books_matching(root, pattern).items():
                    yield Book(
                        name="_".join(path.relative_to(corpus).parts),
                        type=group["type"],
                        restore=tuple(group.get("restore", ())),
                        held_out=any(
                            fnmatch.fnmatch(path.name, name) for name in group.get("held_out", ())
                        ),
                        files=files,
                    )


def _books_matching(root: Path, pattern: str) -> dict[Path, list[Path]]:
    books: dict[Path, list[Path]] = {}
    if pattern.endswith("_"):
        for file in sorted(root.glob(f"{pattern}*.xml")):
            books.setdefault(file.with_name(file.name.rpartition("_")[0]), []).append(file)
        return books
    for folder in sorted(root.glob(pattern)):
        # The "chocomufin" files are second copies of the pages, with fewer signs.
        layouts = [file for file in folder.glob("*.xml") if "chocomufin" not in file.name]
        if files := layouts or [*folder.glob("*.html"), *folder.glob("*.png")]:
            books[folder] = sorted(files)
    return books


def lines_of(book: Book) -> Iterator[tuple[Pixels, str]]:
    """With their texts as published."""
    if book.files[0].suffix == ".html":
        for file in book.files:
            yield from _lines_of_form(file)
    elif book.files[0].suffix == ".png":
        for file in book.files:
            if (text := file.with_suffix(".gt.txt")).exists():
                yield decode(read_bytes(file), file), read_text(text)
    else:
        for image, lines in pages_of(book):
            # Cutting is slow at the resolution of most scans, and training does not need it.
            height = np.median([np.ptp(line.outline[:, 1]) for line in lines])
            factor = max(1, int(height / _ENOUGH_ROWS))
            pixels = np.asarray(Image.open(image).convert("L").reduce(factor))
            for line in lines:
                if patch := patch_of(pixels, line.outline / factor):
                    yield cut_line(patch, line.baseline / factor, patch.median), line.text


def pages_of(book: Book) -> Iterator[tuple[Path, list[TextLine]]]:
    """Each image with its lines, in its own pixels. Some repositories lack their largest images."""
    for file in book.files if book.files[0].suffix == ".xml" else ():
        folders = file.parent, file.parent.with_name("images")
        named = (
            other for folder in folders for other in folder.glob(f"{glob.escape(file.stem)}.*")
        )
        images = sorted(other for other in named if other.suffix.lower() in IMAGE_SUFFIXES)
        if not (image := next(iter(images), None)):
            continue
        page = next(alto.read(file))
        scale = Image.open(image).width / page.stated_size[0] if page.stated_size[0] else 1
        lines = [
            replace(line, outline=line.outline * scale, baseline=line.baseline * scale)
            for line in page.stored_lines
            if len(line.outline)
        ]
        if lines:
            yield image, lines


def _lines_of_form(file: Path) -> Iterator[tuple[Pixels, str]]:
    """Each page is an embedded image, followed by a list item with a box for each line."""
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = np.zeros((0, 0), np.uint8)
    for element in lxml.html.parse(file, parser).iter("img", "li"):
        if element.tag == "img":
            png = base64.b64decode(element.get("src").partition(",")[2])
            page = np.asarray(Image.open(io.BytesIO(png)).convert("L"))
        elif box := element.get("data-bbox"):
            yield cut_box(page, *map(int, box.split(","))), element.text_content()
