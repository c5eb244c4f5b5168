"""One module for each format that lines are read from. A new one needs a row in `READERS`."""

from ocrtrain.data.readers import alto, box, file_list, lstmf, page_xml, pair, records
from ocrtrain.data.readers.interface import Candidate, Reader

# The first that recognises a file reads it.
READERS: dict[str, Reader] = {
    "records": records,
    "PAGE": page_xml,
    "ALTO": alto,
    "pair": pair,
    "lstmf": lstmf,
    "box": box,
    "list": file_list,
}


def kind_of_named(file: Candidate) -> str | None:
    """The kind of a file that the user named, whatever its ending."""
    return next((kind for kind, reader in READERS.items() if reader.recognises(file)), None)


def kind_in_folder(file: Candidate) -> str | None:
    """The kind of a file that was met in a folder. Only its ending makes it worth opening."""
    offered = (item for item in READERS.items() if file.suffix in item[1].SUFFIXES)
    return next((kind for kind, reader in offered if reader.recognises(file)), None)
