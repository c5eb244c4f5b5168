"""What tesseract says of a page, page ranges, and the files that hold pages and lines."""

import io
from pathlib import Path

from PIL import Image

from fuzz_targets import Target
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import as_png, decode, facts_of, read_header
from ocrtrain.layout.cropping import tesseract_box
from ocrtrain.scans.pages import list_pages
from ocrtrain.scans.ranges import parse_page_range
from ocrtrain.tesseract.output import page_from_output

HOCR = """<div class='ocr_page'>
<span class='ocr_line' title="bbox 5 9 90 30; baseline -0.01 -4; x_size 21.5;
x_descenders 4"><span class='ocrx_word' title='bbox 5 9 40 30; x_wconf 91'>天&amp;</span></span>
<span class='ocr_caption' title="bbox 1 2 30 400; textangle 90; x_size 2e+01"></span></div>"""


def use_hocr(path: Path) -> None:
    for line in page_from_output(path.read_bytes().decode(errors="replace"), "天 &", path).lines:
        tesseract_box(line, line.box, (100, 100))


def use_range(path: Path) -> None:
    parse_page_range(path.read_bytes().decode(errors="replace"), 500)


def use_pages(path: Path) -> None:
    for page in list_pages(path)[:4]:
        try:
            page.load()
            page.text_layer()
        except OcrtrainError:
            continue


def two_pages(kind: str) -> list[bytes]:
    files = []
    for mode in ("1", "L", "RGB"):
        page, file = Image.linear_gradient("L").resize((24, 16)).convert(mode), io.BytesIO()
        page.save(file, kind, save_all=True, append_images=[page], dpi=(300, 300))
        files.append(file.getvalue())
    return files


def use_line_image(path: Path) -> None:
    as_png(path.read_bytes(), path)
    facts_of(decode(path.read_bytes(), path))
    read_header(path.read_bytes(), path, 0)


def line_images(_: Path) -> list[bytes]:
    files = []
    for kind, mode in (("PNG", "P"), ("PNG", "I;16"), ("JPEG", "L"), ("TIFF", "F"), ("BMP", "1")):
        line, file = Image.linear_gradient("L").resize((24, 8)).convert(mode), io.BytesIO()
        line.save(file, kind, dpi=(300, 300))
        files.append(file.getvalue())
    return files


TARGETS = [
    Target("line-image", "line.png", use_line_image, line_images),
    Target("page-reading", "page.hocr", use_hocr, lambda _: [HOCR.encode()]),
    Target("page-range", "range", use_range, lambda _: [b"1-20,25,40-", "-3; 7 – 9".encode()]),
    Target("pdf", "book.pdf", use_pages, lambda _: two_pages("PDF")),
    Target("tiff-pages", "book.tif", use_pages, lambda _: two_pages("TIFF")),
]
