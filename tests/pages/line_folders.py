"""Small line folders, as `draft` would leave them."""

import io

from PIL import Image, ImageDraw, ImageFont

from ocrtrain.pages.findings import Box, FoundLine, Word
from ocrtrain.pages.folder import LineFolder
from ocrtrain.pages.index import IndexedPage, Place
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
    lines = {}
    for number, text in enumerate(texts, 1):
        box = Box(90, 60 * number, 90 + 18 * len(text), 60 * number + 44)
        words = tuple(Word(word, box, 0.3 if word in doubtful else 0.96) for word in text.split())
        lines[f"{page}_{number:03}"] = Place(FoundLine(text, box, words, vertical=vertical), box)
    folder = LineFolder(path)
    folder.add_page(
        IndexedPage(page, f"{page}.png", "digest", PAGE_SIZE, lines),
        {name: line_png(place.found.text) for name, place in lines.items()},
        encoded(Image.new("L", (300, 400), 240), "JPEG"),
    )
    return folder
