"""Puts chosen pages of PDF files together, without reading their streams into memory."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pikepdf
from pikepdf import Pdf


class SourcePage(NamedTuple):
    file: Path
    # From 0.
    number: int


@contextlib.contextmanager
def assembled(pages: Sequence[SourcePage], main_file: Path | None) -> Iterator[Pdf]:
    """A document with these pages, and with the metadata and settings of `main_file`.

    pikepdf would copy every stream of another file into memory. A job of qpdf's leaves them on
    disk until the document is saved, renumbers page labels, and empties the pages left out.
    """
    selections = [
        {"file": str(file.absolute()), "range": ",".join(str(page.number + 1) for page in run)}
        for file, run in itertools.groupby(pages, lambda page: page.file)
    ]
    job = pikepdf.Job(
        ({"inputFile": str(main_file.absolute())} if main_file else {"empty": ""})
        # The job is not run to its end, so it writes no output.
        | {"pages": selections, "outputFile": "-", "noWarn": "", "keepFilesOpen": "n"}
    )
    with job.create_pdf() as document:
        yield document
