"""What Poppler, PDFium and qpdf make of a PDF."""

import re

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pypdfium2 import raw

from ocrtrain.layout.page import Box
from ocrtrain.scans.pages import list_pages
from tests.publishing.books import publish
from tests.support import stock

DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")


def searchable(folder, inputs, pages, page_range=None):
    path = publish("pdf", folder / "out.pdf", pages, list_pages(inputs, page_range))
    stock("qpdf", "--check", path)
    return path


def poppler_text(path):
    return DIRECTION_MARKS.sub("", stock("pdftotext", "-enc", "UTF-8", path, "-").stdout)


def pdfium_texts(path):
    with pdfium.PdfDocument(path) as document:
        texts = [page.get_textpage().get_text_range() for page in document]
    return [DIRECTION_MARKS.sub("", text).strip() for text in texts]


def selection(path, word, size, number=0):
    """The box that a search for `word` marks, on the page as it is shown at `size`."""
    with pdfium.PdfDocument(path) as document:
        page = document[number]
        text = page.get_textpage()
        start, count = text.search(word).get_next()
        to_pixels = pdfium.PdfPosConv(page, (0, 0, *size, 0)).to_bitmap
        boxes = [text.get_charbox(place) for place in range(start, start + count)]
        corners = [to_pixels(*corner) for box in boxes for corner in (box[:2], box[2:])]
    return Box.around(np.array(corners))


def overlap(first, second):
    shared = first.shared_area(second)
    return shared / (first.width * first.height + second.width * second.height - shared)


def shown(path, number=0):
    return list_pages(path)[number].load().pixels


def on_screen(path):
    """At one scale, whatever the page holds."""
    with pdfium.PdfDocument(path) as document:
        return document[0].render(2).to_numpy().copy()


def text_object_count(path):
    with pdfium.PdfDocument(path) as document:
        return len(list(document[0].get_objects([raw.FPDF_PAGEOBJ_TEXT])))


def image_streams(path):
    with pikepdf.open(path) as document:
        return sorted(
            each.read_raw_bytes()
            for each in document.objects
            if isinstance(each, pikepdf.Stream) and each.get("/Subtype") == "/Image"
        )


def page_sizes(path):
    with pdfium.PdfDocument(path) as document:
        return [tuple(round(side) for side in page.get_size()) for page in document]
