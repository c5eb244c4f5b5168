"""Writes the finished book in the background, as `read` does, for the page to offer."""

import os
import tempfile
from pathlib import Path

from ocrtrain.book.scan_files import scan_files
from ocrtrain.errors import DataError, FileAccessError
from ocrtrain.review.background import BackgroundJob, threads_to_spare
from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.messages import BookData
from ocrtrain.review.suggesting import argument_for
from ocrtrain.review.training import PageTraining
from ocrtrain.tesseract.installed import BUILT_IN

_FORMATS = ("txt", "pdf")


class PageBook:
    """Its files are temporary, since BASE.pdf and BASE.txt may well be the user's own."""

    def __init__(self, catalogue: Catalogue, training: PageTraining) -> None:
        self.job = BackgroundJob("Writing the book")
        self._catalogue, self._training = catalogue, training
        self._scratch = tempfile.TemporaryDirectory(prefix="ocrtrain-", ignore_cleanup_errors=True)
        # By format.
        self._files: dict[str, Path] = {}
        self._written_from: object = None

    def data(self) -> BookData:
        progress = self.job.progress
        is_ready = progress["phase"] == "finished"
        name = self._training.base.name
        return {
            **progress,
            "files": [{"format": f, "name": f"{name}.{f}"} for f in _FORMATS if is_ready],
            "outdated": is_ready and self._written_from != self._version(),
            "command": self._command(),
        }

    def start(self) -> None:
        self.job.start(self._write)

    def file(self, book_format: str) -> Path:
        if book_format not in self._files:
            raise FileAccessError("The book has not been written yet. Press Book.")
        return self._files[book_format]

    def close(self) -> None:
        self.job.close()
        self._scratch.cleanup()

    def _write(self) -> list[str]:
        # This import is slow, and the page's first screen should not wait for it.
        from ocrtrain.jobs.read import read

        scans = self._scans()
        self._catalogue.all_lines()
        self._written_from = self._version()
        book = read(
            scans,
            Path(self._scratch.name, "book"),
            model=self._model(),
            lines=self._catalogue.folder.path,
            format=_FORMATS,
            threads=threads_to_spare(),
            on_event=self.job.show_stage,
            stop=self.job.stop_signal,
        )
        if not book.outputs:
            return []
        self._files = dict(book.outputs)
        return [
            f"{book.counts()}.",
            *(f"This page has no text: {page.message}" for page in book.failed),
        ]

    def _scans(self) -> list[Path]:
        from ocrtrain.book.filling import holds_another_book
        from ocrtrain.scans.pages import list_pages

        folder = self._catalogue.folder
        advice = "Run the command below, with the book's scans in place of PAGES."
        if not (files := scan_files(folder.index)):
            raise DataError(f"This folder does not record where its scans are. {advice}")
        # `Path.is_file` would raise for a name that is too long.
        if missing := [file for file in files if not os.path.isfile(file)]:  # noqa: PTH113
            more = f", nor {len(missing) - 1:,} more" if missing[1:] else ""
            raise DataError(f"The scans have moved: {missing[0]} is not there{more}. {advice}")
        if holds_another_book(folder, list_pages(files)):
            raise DataError(f"{files[0]} no longer has the pages of these lines. {advice}")
        return files

    def _model(self) -> str:
        """As --model takes it."""
        return "+".join(str(path.absolute()) for path in self._training.best) or BUILT_IN

    def _version(self) -> object:
        """It changes whenever the book would."""
        return self._catalogue.changes, self._training.reader

    def _command(self) -> str:
        model, lines = argument_for(Path(self._model())), argument_for(self._catalogue.folder.path)
        output = argument_for(Path(f"{self._training.base}-read"))
        formats = " ".join(f"--format {name}" for name in _FORMATS)
        return f"ocrtrain read PAGES --model {model} --lines {lines} --output {output} {formats}"
