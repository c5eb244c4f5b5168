"""Rejects an image that holds several lines under the text of one."""

from ocrtrain.arrays import Pixels
from ocrtrain.data.line import Rejection
from ocrtrain.images.loading import ImageFacts
from ocrtrain.images.rows import has_several_rows
from ocrtrain.text.spacing import may_be_vertical

# How many characters a single line has at most, in a stretch as wide as the line is high.
_MOST_LETTERS, _MOST_SQUARE_CHARACTERS = 5.5, 1.9


def rejection_for_rows(pixels: Pixels, text: str, source: str) -> Rejection | None:
    height, width = pixels.shape[:2]
    # The upper and lower parts of Chinese and Korean characters can look like two rows.
    is_square = not text.isascii() and may_be_vertical(text)
    if is_square and len(text) * height < _MOST_SQUARE_CHARACTERS * width:
        return None
    if not has_several_rows(pixels):
        return None
    return Rejection(source, "several lines in the image", "give each its own image or outline")


def is_high_for_text(facts: ImageFacts, text: str) -> bool:
    """Whether the image is so high for its text that it may hold several lines. Needs no pixels."""
    return len(text) * facts.height > _MOST_LETTERS * facts.width
