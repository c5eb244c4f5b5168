"""Tells what a file is from its first bytes."""

import enum
import re
from pathlib import Path

from ocrtrain.formats import container
from ocrtrain.formats.tesseract.dawg import looks_like_dawg
from ocrtrain.formats.tesseract.lstm import lstm_byte_order
from ocrtrain.formats.tesseract.lstmf import looks_like_lstmf
from ocrtrain.formats.tesseract.traineddata import looks_like_traineddata
from ocrtrain.formats.tesseract.unicharset import looks_like_unicharset
from ocrtrain.images.loading import IMAGE_SUFFIXES, looks_like_image
from ocrtrain.runtime.files import read_start, text_encoding


class FileKind(enum.StrEnum):
    RECORDS = "records"
    CHECKPOINT = "checkpoint"
    TRAINEDDATA = "traineddata"
    LSTM = "lstm"
    LSTMF = "lstmf"
    UNICHARSET = "unicharset"
    RECODER = "recoder"
    DAWG = "dawg"
    IMAGE = "image"
    XML = "xml"
    TEXT = "text"
    EMPTY = "empty"
    UNKNOWN = "unknown"


# A file too damaged to recognise goes to the reader for its name, which can say what is wrong.
_BY_ENDING = {
    ".records": FileKind.RECORDS,
    "checkpoint": FileKind.CHECKPOINT,
    ".traineddata": FileKind.TRAINEDDATA,
    ".lstm": FileKind.LSTM,
    ".lstmf": FileKind.LSTMF,
    "unicharset": FileKind.UNICHARSET,
    "-recoder": FileKind.RECODER,
    "-dawg": FileKind.DAWG,
    ".xml": FileKind.XML,
} | dict.fromkeys(IMAGE_SUFFIXES, FileKind.IMAGE)


def identify(path: Path) -> FileKind:
    start = read_start(path)
    by_name = next((k for end, k in _BY_ENDING.items() if path.name.lower().endswith(end)), None)
    if ours := container.kind_of(start):
        return FileKind.RECORDS if ours == container.RECORDS else FileKind.CHECKPOINT
    if looks_like_image(start):
        return FileKind.IMAGE
    if lstm_byte_order(start):
        return FileKind.LSTM
    if looks_like_traineddata(start):
        return FileKind.TRAINEDDATA
    if looks_like_unicharset(start):
        return FileKind.UNICHARSET
    if by_name:
        return by_name
    if re.match(rb"....\x01(\x01\0\0\0|\0\0\0\x01)\0\0\0\0\x01", start, re.DOTALL):
        return FileKind.RECODER
    if looks_like_lstmf(start):
        return FileKind.LSTMF
    if looks_like_dawg(start):
        return FileKind.DAWG
    text = start.decode(text_encoding(start), errors="ignore").lstrip("\ufeff \t\r\n")
    if "\0" in text:
        return FileKind.UNKNOWN
    return FileKind.XML if text.startswith("<") else FileKind.TEXT if start else FileKind.EMPTY
