"""A line of ground truth, loaded or not, and the record of one that could not be used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ocrtrain.arrays import Pixels
from ocrtrain.images.loading import ImageFacts, Picture, decode
from ocrtrain.text.direction import is_mixed
from ocrtrain.text.order import base_level, to_logical, to_visual


@dataclass(frozen=True, eq=False)
class Line:
    image: Pixels = field(repr=False)
    # In logical order.
    text: str
    source: str
    # The font, page or folder, by which errors are broken down.
    group: str = ""


class LineRef(NamedTuple):
    """A line whose image is read when it is needed."""

    picture: Callable[[], Picture]
    text: str
    source: str
    group: str = ""
    # Lines of one page stay on one side of the automatic split.
    page: str = ""
    # The facts of its image, if they are known without decoding it, as in a records file.
    facts: ImageFacts | None = None
    # Tesseract's own files give the text in visual order.
    given_visual: str | None = None
    # 1 for right to left and 0 for left to right. None leaves it to the line's own letters.
    level: int | None = None

    def pixels(self) -> Pixels:
        return decode(self.picture(), self.source)

    def visual(self) -> str:
        return self.given_visual or to_visual(self.text, self.level)

    @staticmethod
    def of(line: Line) -> "LineRef":
        """Its direction is that of most of its letters, which is how rendered lines are drawn."""
        level = base_level(line.text) if is_mixed(line.text) else None
        return LineRef(lambda: line.image, line.text, line.source, line.group, level=level)

    def from_visual(self) -> "LineRef":
        """This line, for a `text` that was given in visual order."""
        visual = " ".join(self.text.split())
        level = base_level(visual) if is_mixed(visual) else None
        return self._replace(text=to_logical(visual), given_visual=visual, level=level)


class Rejection(NamedTuple):
    source: str
    # The same words for all lines that share a cause, so that they can be counted.
    reason: str
    detail: str = ""

    @staticmethod
    def because(error: Exception, source: object, reason: str) -> "Rejection":
        return Rejection(str(source), reason, str(error).removeprefix(f"{source}: "))

    def explanation(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason
