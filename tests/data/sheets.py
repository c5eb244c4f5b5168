"""Small pages with known lines, and the files that describe them."""

import functools
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocrtrain.data.corpus import load_corpus
from ocrtrain.runtime.workers import Workers
from tests.support import SANS

TEXTS = ["Jumpy fog lifts", "by eight"]
WIDTH, HEIGHT = 300, 130
BOXES = [(15, 12, 260, 52), (15, 62, 160, 102)]
BASELINES = [[(20, 40), (232, 40)], [(20, 90), (134, 90)]]
FONT = ImageFont.truetype(SANS, 28)


def drawn(texts, size=(WIDTH, HEIGHT), pitch=50):
    sheet = Image.new("L", size, 255)
    for row, text in enumerate(texts):
        ImageDraw.Draw(sheet).text((20, 40 + pitch * row), text, font=FONT, anchor="ls")
    return np.array(sheet)


@functools.cache
def sheet():
    return drawn(TEXTS)


def save(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def ink(pixels):
    rows, columns = np.nonzero(pixels < 128)
    return (pixels < 128)[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


class Loaded(NamedTuple):
    corpus: object
    texts: list[str]
    images: list[np.ndarray]
    reasons: list[str]


def load(source, **options):
    with Workers(1) as workers:
        corpus = load_corpus(source, workers, **options)
    images = [corpus.pixels(index) for index in range(len(corpus))]
    return Loaded(corpus, [x.text for x in corpus], images, [r.reason for r in corpus.rejected])


def assert_upright(loaded, texts=TEXTS, reasons=()):
    """Each image has the ink of its own text and of nothing else, the right way up."""
    assert loaded.texts == texts
    assert loaded.reasons == list(reasons)
    for image, text in zip(loaded.images, texts, strict=True):
        np.testing.assert_array_equal(ink(image), ink(drawn([text])))


def corners(box):
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def turned(points, quarters, size=(WIDTH, HEIGHT)):
    """Where they are after np.rot90."""
    width, height = size
    for _ in range(quarters % 4):
        points, width, height = [(y, width - 1 - x) for x, y in points], height, width
    return points


def bounds(points):
    return [*np.min(points, axis=0).tolist(), *np.max(points, axis=0).tolist()]


def pairs_of(points):
    return " ".join(f"{x},{y}" for x, y in points)


def reading(text, index=None):
    attribute = "" if index is None else f' index="{index}"'
    return f"<TextEquiv{attribute}><Unicode>{text}</Unicode></TextEquiv>"


def coords(points):
    return f'<Coords points="{pairs_of(points)}"/>'


def baseline(points):
    return f'<Baseline points="{pairs_of(points)}"/>'


def page_lines(texts=TEXTS, quarters=0):
    outlines = (turned(corners(box), quarters) for box in BOXES)
    return [coords(o) + reading(text) for o, text in zip(outlines, texts, strict=False)]


def page_xml(lines=None, image="p.png", size=(WIDTH, HEIGHT), region=""):
    lines = page_lines() if lines is None else lines
    return (
        f'<PcGts><Page imageFilename="{image}" imageWidth="{size[0]}" imageHeight="{size[1]}">'
        f"<TextRegion {region}>"
        + "".join(f'<TextLine id="l{n}">{line}</TextLine>' for n, line in enumerate(lines))
        + "</TextRegion></Page></PcGts>"
    )


def alto_place(box, scale=1):
    left, top, right, bottom = (side * scale for side in box)
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'


def alto_xml(contents=None, boxes=BOXES, unit="pixel", scale=1, block=""):
    contents = contents or [f'<String CONTENT="{text}"/>' for text in TEXTS]
    lines = "".join(
        f"<TextLine {alto_place(box, scale)}>{content}</TextLine>"
        for box, content in zip(boxes, contents, strict=False)
    )
    return (
        f"<alto><Description><MeasurementUnit>{unit}</MeasurementUnit></Description><Layout><Page>"
        f"<TextBlock {block}>{lines}</TextBlock></Page></Layout></alto>"
    )


def bbox(box):
    return "bbox " + " ".join(str(round(side)) for side in box)


def hocr_page(contents=TEXTS, boxes=BOXES, page='image "p.png"', line=""):
    lines = "".join(
        f"<span class='ocr_line' title='{bbox(box)}; {line}'>{content}</span><br>\n"
        for box, content in zip(boxes, contents, strict=False)
    )
    return f"<div class='ocr_page' title='{page}'><p>{lines}</div>"


def abbyy_page(contents=TEXTS, boxes=BOXES, size=(WIDTH, HEIGHT), text=""):
    lines = "".join(
        '<line l="{}" t="{}" r="{}" b="{}"><formatting>{}</formatting></line>'.format(*box, content)
        for box, content in zip(boxes, contents, strict=False)
    )
    return f'<page width="{size[0]}" height="{size[1]}"><text {text}>{lines}</text></page>'


def abbyy_xml(*pages):
    namespace = "http://www.abbyy.com/FineReader_xml/FineReader10-schema-v1.xml"
    return f'<document xmlns="{namespace}">{"".join(pages)}</document>'
