"""Says what a file of ours or of Tesseract's holds."""

from pathlib import Path
from typing import Any

from ocrtrain.data.readers import READERS, kind_of_named
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.readers.interface import Candidate
from ocrtrain.errors import FormatError
from ocrtrain.formats.checkpoint import read_checkpoint
from ocrtrain.formats.container import CHECKPOINT, Container
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import model_in, starter_in
from ocrtrain.formats.records import Records
from ocrtrain.formats.tesseract.dawg import parse_dawg
from ocrtrain.formats.tesseract.lstm import parse_lstm
from ocrtrain.formats.tesseract.lstmf import parse_lstmf
from ocrtrain.formats.tesseract.recoder import parse_recoder
from ocrtrain.formats.tesseract.traineddata import read_traineddata
from ocrtrain.formats.tesseract.unicharset import parse_unicharset
from ocrtrain.formats.xml_tree import parse_xml
from ocrtrain.images.loading import decode
from ocrtrain.network import vgsl
from ocrtrain.network.layers import Layer, weight_count
from ocrtrain.runtime.files import read_bytes
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.direction import split_mark

Facts = dict[str, Any]


def describe_file(path: Path) -> Facts:
    """Reads the whole file, so that success also means that it is sound."""
    kind = identify(path)
    if kind not in _DESCRIBERS:
        what = (
            "it is empty"
            if kind == FileKind.EMPTY
            else "it is no file of ocrtrain's or Tesseract's"
        )
        raise FormatError(
            f"{path}: {what}. Check the path. For lists and folders of lines, use `ocrtrain check`."
        )
    return {"kind": str(kind), **_DESCRIBERS[kind](path)}


def _network(network: Layer, is_int: bool) -> Facts:
    return {
        "spec": vgsl.describe(network),
        "layers": [vgsl.describe(c, c is network.children[-1]) for c in network.children],
        "weights": weight_count(network),
        "int": is_int,
    }


def _alphabet(alphabet: Alphabet) -> Facts:
    return {"symbols": list(alphabet.readable.values()), "codes": alphabet.classes}


def _traineddata(path: Path) -> Facts:
    container, facts = read_traineddata(path), {}
    parts = container.components
    if "lstm" in parts:
        model = model_in(container, path)
        facts = _network(model.network, model.is_int) | _alphabet(model.alphabet)
    elif {"lstm-unicharset", "lstm-recoder"} <= parts.keys():
        facts = _alphabet(starter_in(container, path).alphabet)
    return {
        "has_network": "lstm" in parts,
        **facts,
        "version": parts.get("version", b"").decode(errors="replace"),
        "byte_order": "big" if container.order == ">" else "little",
        "components": {suffix: len(data) for suffix, data in parts.items()},
    }


def _checkpoint(path: Path) -> Facts:
    checkpoint = read_checkpoint(path)
    model, best = checkpoint.model, checkpoint.state.get("best")
    return {
        "format_version": Container(path, CHECKPOINT).version,
        **_network(model.network, False),
        **_alphabet(model.alphabet),
        "components": {suffix: len(data) for suffix, data in model.components.items()},
        "resumable": bool(checkpoint.arrays),
        "lines_trained": checkpoint.state.get("lines"),
        "best_cer": best.get("cer") if isinstance(best, dict) else None,
    }


def _lstm(path: Path) -> Facts:
    lstm = parse_lstm(read_bytes(path), path)
    return {
        **_network(lstm.network, lstm.scales is not None),
        "codes": lstm.network.outputs,
        "stock_checkpoint": lstm.is_checkpoint,
        "lines_trained": lstm.training_iteration,
    }


def _records(path: Path) -> Facts:
    records, characters = Records(path), set[str]()
    for number in range(len(records)):
        characters.update(split_mark(records.record(number).text)[1])
        records.png(number)
    return {"format_version": records.version, "lines": len(records), "symbols": sorted(characters)}


def _recoder(path: Path) -> Facts:
    codes = parse_recoder(read_bytes(path), path)
    return {
        "entries": len(codes),
        "codes": max((c for code in codes for c in code), default=-1) + 1,
    }


def _dawg(path: Path) -> Facts:
    dawg = parse_dawg(read_bytes(path), path)
    return {"edges": len(dawg.ids), "unicharset_size": dawg.symbol_count}


def _image(path: Path) -> Facts:
    height, width = decode(read_bytes(path), path, page=0).shape[:2]
    return {"width": width, "height": height}


def _layout(path: Path) -> Facts:
    kind = kind_of_named(Candidate(path))
    entries = READERS[kind].read(path) if kind else ()
    if not (pages := [entry.page for entry in entries if isinstance(entry, PageDescription)]):
        root = parse_xml(read_bytes(path), path)
        raise FormatError(f"{path}: expected a page's lines, found <{root.tag}>. Check the path.")
    lines = [line for page in pages for line in page.lines if not line.is_region]
    return {"image": pages[0].image_name, "lines": len(lines)}


_DESCRIBERS = {
    FileKind.TRAINEDDATA: _traineddata,
    FileKind.CHECKPOINT: _checkpoint,
    FileKind.LSTM: _lstm,
    FileKind.RECORDS: _records,
    FileKind.LSTMF: lambda path: {"lines": len(parse_lstmf(read_bytes(path), path))},
    FileKind.UNICHARSET: lambda path: {"symbols": list(parse_unicharset(read_bytes(path), path))},
    FileKind.RECODER: _recoder,
    FileKind.DAWG: _dawg,
    FileKind.IMAGE: _image,
    FileKind.XML: _layout,
}
