"""What a line finder is, and which one is used: the one that is imported as `ChosenFinder`."""

from typing import Protocol, Self

from ocrtrain.layout.page import Page
from ocrtrain.network.model import Model
from ocrtrain.scans.pages import Scan
from ocrtrain.segmenting.tesseract_finder import TesseractFinder as ChosenFinder


class LineFinder(Protocol):
    """Finds lines while it is entered, in any number of threads at once."""

    # The user has said that pages have a single column, so mending must not part any.
    expects_one_column: bool

    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...

    def find(self, scan: Scan, name: object) -> Page:
        """The lines of the scan as it lies, without text. `name` is for error messages."""


def line_finder(
    psm: int = 3, like: Model | None = None, memory: dict[object, Page] | None = None
) -> LineFinder:
    """`psm` is Tesseract's page segmentation mode. `like` is the model that will read the lines.

    Finders that share a `memory` do not search the same pixels twice with the same settings.
    """
    return ChosenFinder(psm, like, memory)
