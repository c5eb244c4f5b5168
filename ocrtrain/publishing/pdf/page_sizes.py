"""The size on paper of pages that come from images."""

import statistics
from collections import defaultdict

from ocrtrain.layout.page import Page
from ocrtrain.publishing.lines import LineAxes

# Pixels per inch, across and down.
Resolution = tuple[float, float]

_POINTS_PER_INCH = 72
# Programs write 72, 96 or 100 for an image whose resolution they do not know.
_TRUSTED_DPI = (101, 4800)
# Scanners' settings, the likeliest first.
_USUAL_DPI = (300, 150, 600, 75, 1200)
# In points: the height of a line of text, from ascenders to descenders, and the side of a page.
_USUAL_TYPE = (6, 18)
_LONGEST_USUAL_SIDE = 1300
_LONGEST_ALLOWED_SIDE = 14_400


class PageSizes:
    """Where the stated resolution is missing or doubtful, the size of the type decides.

    All pages that state the same get the same, so that a title in large type shrinks no page.
    """

    def __init__(self) -> None:
        self._type_heights: dict[Resolution | None, list[float]] = defaultdict(list)
        self._chosen: dict[Resolution | None, Resolution] = {}

    def observe(self, page: Page, stated: Resolution | None) -> None:
        heights = [
            line.ascent + line.descent or LineAxes.of(line).upright(line.box).height
            for line in page.lines
        ]
        if heights:
            self._type_heights[stated].append(statistics.median(heights))

    def in_points(self, size: tuple[int, int], stated: Resolution | None) -> tuple[float, float]:
        """To be asked once every page has been observed."""
        if stated not in self._chosen:
            self._chosen[stated] = self._choose(size, stated)
        across, down = self._chosen[stated]
        width, height = size[0] * _POINTS_PER_INCH / across, size[1] * _POINTS_PER_INCH / down
        shrinking = min(1, _LONGEST_ALLOWED_SIDE / max(width, height))
        return width * shrinking, height * shrinking

    def _choose(self, size: tuple[int, int], stated: Resolution | None) -> Resolution:
        # A fax has about 200 by 100.
        if stated and _TRUSTED_DPI[0] <= max(stated) <= _TRUSTED_DPI[1]:
            return stated
        heights = self._type_heights[stated]
        pixels = statistics.median(heights) if heights else max(size)
        least, most = _USUAL_TYPE if heights else (0, _LONGEST_USUAL_SIDE)
        usual: list[Resolution] = [(dpi, dpi) for dpi in _USUAL_DPI]
        candidates = [stated, *usual] if stated else usual
        fitting = (
            each for each in candidates if least <= pixels * _POINTS_PER_INCH / each[1] <= most
        )
        return next(fitting, usual[0])
