"""Turns pages that have been read into the finished book. Importing this loads no heavy library."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ocrtrain.publishing.writer import BookWriter, WriterOptions

__all__ = ["FORMATS", "BookFormat", "BookWriter", "WriterOptions"]


class BookFormat(NamedTuple):
    """Calling it makes the format's writer, whose module is imported only then."""

    module: str
    writer_class: str
    # Whether it writes a folder with a file for each page, and not one file.
    is_folder: bool = False

    def __call__(self, path: Path, options: WriterOptions) -> BookWriter:
        module = importlib.import_module(f"{__name__}.{self.module}")
        writer: BookWriter = getattr(module, self.writer_class)(path, options)
        return writer


FORMATS: Mapping[str, BookFormat] = {
    "txt": BookFormat("plain_text", "PlainTextWriter"),
    "pdf": BookFormat("pdf.writer", "SearchablePdfWriter"),
    "alto": BookFormat("page_files.alto", "AltoWriter", is_folder=True),
    "page": BookFormat("page_files.page_xml", "PageXmlWriter", is_folder=True),
    "hocr": BookFormat("page_files.hocr", "HocrWriter", is_folder=True),
}
