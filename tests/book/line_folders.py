"""Small line folders, as `draft` would leave them."""

import io
import re

from PIL import Image, ImageDraw, ImageFont

from ocrtrain.book.folder import AlignedLabel, LineFolder, NewDraft
from ocrtrain.book.inputs import BookInputs
from ocrtrain.book.stored_page import StoredPage
from ocrtrain.layout.page import Box, Page, Region, TextLine
from ocrtrain.runtime.files import write_bytes
from tests.support import SANS

PAGE_SIZE = (900, 1200)


def encoded(image, kind="PNG"):
    data = io.BytesIO()
    image.save(data, kind)
    return data.getvalue()


def line_png(text):
    font = ImageFont.truetype(SANS, 28)
    image = Image.new("L", (round(font.getlength(text)) + 16, 44), 255)
    ImageDraw.Draw(image).text((8, 4), text, font=font)
    return encoded(image)


def add_page(path, texts, page="p1", doubtful=(), vertical=False):
    """The lines are PAGE_001 and so on. Words in `doubtful` get a low confidence."""
    folder, lines, drafts = LineFolder(path), [], {}
    for number, text in enumerate(texts, 1):
        name, box = (
            f"{page}_{number:03}",
            Box(90, 60 * number, 90 + 18 * len(text), 60 * number + 44),
        )
        lines.append(TextLine(name=name, outline=box.corners(), angle=-90 * vertical))
        write_bytes(path / f"{name}.png", line_png(text), own=True)
        words = re.finditer(r"\S+", text)
        doubts = [at for word in words if word[0] in doubtful for at in range(*word.span())]
        drafts[name] = NewDraft(text, 0.96 - 0.66 * len(doubts) / max(1, len(text)), doubts)
    write_bytes(
        folder.index.preview(page), encoded(Image.new("L", (300, 400), 240), "JPEG"), own=True
    )
    layout = Page(size=PAGE_SIZE, regions=(Region(lines=tuple(lines)),))
    crops = {line.name: line.box for line in lines}
    folder.index.write_page(
        StoredPage(
            name=page, source=f"{page}.png", digest="digest", psm=3, page=layout, crops=crops
        )
    )
    folder.index.write_inputs(BookInputs())
    folder.write_drafts(drafts)
    return folder


def write_aligned(folder, texts):
    return folder.write_aligned({name: text and AlignedLabel(text) for name, text in texts.items()})


def write_drafts(folder, texts):
    folder.write_drafts({name: NewDraft(text, 0.5) for name, text in texts.items()})
