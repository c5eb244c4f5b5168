"""What the writers of all formats have in common."""

import abc
import contextlib
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, NamedTuple, Self

from ocrtrain.runtime.files import writing_errors

if TYPE_CHECKING:
    from ocrtrain.layout.page import Page
    from ocrtrain.scans.pages import PageRef


class WriterOptions(NamedTuple):
    # The model that read the book, for the formats that record it.
    model_name: str
    # Whether plain text is given as paragraphs, and not as the printed lines.
    reflow: bool = False


def follows(scan: "PageRef", earlier: "PageRef | None") -> bool:
    """Whether it is the next page of the book, as far as the pages' numbers can tell."""
    if earlier is None:
        return False
    return scan.number == (earlier.number + 1 if scan.path == earlier.path else 0)


class BookWriter(abc.ABC):
    """A context manager that takes a book's pages in order. Leaving it completes the output.

    After an error the output is incomplete, so the caller should give a temporary path. That must
    be in the same folder as the final one, because pages name their images by relative paths.
    """

    def __init__(self, path: Path, options: WriterOptions) -> None:
        self._path = path
        self._options = options
        # Files that stay open until the writer is left.
        self._open_files = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with writing_errors(self._path):
            self._begin()
        return self

    def add(self, page: "Page | None", scan: "PageRef") -> None:
        """`page` is None if the scan could not be read. It then keeps its place, without text."""
        with writing_errors(self._path):
            self._add(page, scan)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        with writing_errors(self._path), self._open_files:
            if error is None:
                self._finish()

    @abc.abstractmethod
    def _begin(self) -> None: ...

    @abc.abstractmethod
    def _add(self, page: "Page | None", scan: "PageRef") -> None: ...

    @abc.abstractmethod
    def _finish(self) -> None: ...
