"""One module for each format that lines are read from. A new one needs a row in `READERS`."""

from ocrtrain.data.readers import (
    abbyy,
    alto,
    box,
    file_list,
    hocr,
    label_table,
    lstmf,
    mets,
    page_xml,
    pair,
    records,
    zip_file,
)
from ocrtrain.data.readers.interface import Candidate, Reader

# The first that recognises a file reads it. Where files of several kinds in a folder give the
# text of one image, the first kind is used: what engines write comes after what people edit.
READERS: dict[str, Reader] = {
    "records": records,
    "PAGE": page_xml,
    "ALTO": alto,
    "pair": pair,
    "lstmf": lstmf,
    "box": box,
    "table": label_table,
    "hOCR": hocr,
    "ABBYY": abbyy,
    "METS": mets,
    "zip": zip_file,
    "list": file_list,
}
PRECEDENCE = {kind: position for position, kind in enumerate(READERS)}


def kind_of_named(file: Candidate) -> str | None:
    """The kind of a file that the user named, whatever its ending."""
    return next((kind for kind, reader in READERS.items() if reader.recognises(file)), None)


def kind_in_folder(file: Candidate) -> str | None:
    """The kind of a file that was met in a folder. Only its ending makes it worth opening."""
    offered = [item for item in READERS.items() if file.suffix in item[1].SUFFIXES]
    if not (offered and file.path.is_file()):
        return None
    return next((kind for kind, reader in offered if reader.recognises(file)), None)
