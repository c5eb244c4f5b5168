"""The parts of a page that were outlined but not transcribed.

Scoring ignores what is read there.
"""

from ocrtrain.arrays import Floats
from ocrtrain.data.documents import Transcribed
from ocrtrain.data.line import Rejection
from ocrtrain.data.page_frames import frame_of_layout
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.truth import count_untranscribed
from ocrtrain.images.baselines import outline_around, single_pass
from ocrtrain.images.cutting import Mask, has_direction, mask_of
from ocrtrain.images.loading import as_displayed
from ocrtrain.layout.page import TextLine
from ocrtrain.text.normalise import normalise


def untranscribed_area(page: Transcribed) -> Mask | Rejection | None:
    """A mask over the image as it is displayed. None if all that is outlined has its text."""
    if not (count_untranscribed(page) and isinstance(layout := page.content, PageDescription)):
        return None
    frame = frame_of_layout(layout, page.file, page.image, page.frame)
    if isinstance(frame, Rejection):
        return frame
    lines = [frame.place_line(line) for line in layout.stored_lines]
    baselines = [single_pass(line.baseline) for line in lines if has_direction(line.baseline)]

    def outlines(line: TextLine) -> list[Floats]:
        if len(line.outline) or not has_direction(line.baseline):
            return [line.outline, *(word.outline for word in line.words)]
        return [outline_around(frame.pixels, single_pass(line.baseline), baselines)]

    def area(chosen: list[TextLine]) -> Mask:
        return mask_of([each for line in chosen for each in outlines(line)], frame.pixels.shape)

    without_text = [line for line in lines if not _is_true(line)]
    with_text = [line for line in lines if _is_true(line)]
    only_without = area(without_text) & ~area(with_text)
    return as_displayed(only_without.view("uint8"), frame.orientation).view(bool)


def _is_true(line: TextLine) -> bool:
    return not line.is_draft and bool(normalise(line.text))
