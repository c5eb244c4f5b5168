"""Coverage-guided fuzzing of every parser. Needs `pip install atheris`.

    python scripts/fuzz.py [PARSER...] [--seconds 300]

Anything but success or an OcrtrainError is a finding, and so is a hang or a large allocation.
The input that caused it is left in out/fuzz. Make a test of it.
"""

import argparse
import contextlib
import itertools
import logging
import subprocess
import sys
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["ocrtrain"], enable_loader_override=False):
    from ocrtrain.data.pages import box_lines, layout_lines
    from ocrtrain.data.spool import Spool
    from ocrtrain.errors import OcrtrainError
    from ocrtrain.formats import models
    from ocrtrain.formats.checkpoint import Checkpoint, write_checkpoint
    from ocrtrain.formats.layout import parse_layout
    from ocrtrain.formats.records import Record, write_records
    from ocrtrain.formats.tesseract import dawg, dictionaries, lstmf, recoder, unicharset
    from ocrtrain.formats.tesseract.traineddata import Traineddata
    from ocrtrain.images.loading import as_png, facts_of
    from ocrtrain.jobs.info import describe_file
    from ocrtrain.network import vgsl
    from ocrtrain.network.initialise import initial_weights
    from ocrtrain.network.model import Model
    from ocrtrain.rendering.texts import text_lines
    from ocrtrain.runtime.files import read_text
    from ocrtrain.text import normalise, order, recoding

FOLDER = Path("out/fuzz")
PIXELS = np.random.default_rng(0).integers(0, 256, (12, 20), np.uint8)
PNG = as_png(PIXELS, "")
SPEC = "[1,4,0,1 Ct3,3,1 Mp2,2 Lfys1 (Lbx1 R2Lrx1) S1,1 O1c1]"
PAGE = """<PcGts><Page imageFilename="p.png" imageWidth="20" imageHeight="12"><TextLine id="a">
<Coords points="1,1 18,2 18,9 1,8"/><Baseline points="1,7 9,6 18,8"/><Word><TextEquiv index="1">
<Unicode>ab</Unicode></TextEquiv></Word></TextLine></Page></PcGts>"""
ALTO = """<alto><MeasurementUnit>mm10</MeasurementUnit><Page WIDTH="40" HEIGHT="24"><TextLine
HPOS="2" VPOS="2" WIDTH="30" HEIGHT="16" BASELINE="2 14 30 15"><Shape><Polygon POINTS="2 2 30 3 30
18"/></Shape><String CONTENT="a"/><HYP/></TextLine></Page></alto>"""


def page_image(beside: Path) -> Path:
    if not (image := beside.with_name("p.png")).exists():
        image.write_bytes(PNG)
    return image


def load_and_save(path: Path) -> None:
    describe_file(path)
    models.model_components(models.load_model(path))


def cut_layout(path: Path) -> None:
    list(layout_lines(parse_layout(path.read_bytes(), path), path, page_image(path), Spool()))


def use_unicharset(path: Path) -> None:
    symbols = unicharset.parse_unicharset(path.read_bytes(), path)
    unicharset.unicharset_to_bytes(symbols)
    recoding.compressing(recoding.with_specials(symbols))


def use_text(path: Path) -> None:
    for line in text_lines(path):
        order.to_logical(order.to_visual(line))
    normalise.CharacterMap.read(path)
    recoder.read_radical_table(path.parent)


def list_words(path: Path) -> None:
    list(itertools.islice(dawg.parse_dawg(path.read_bytes(), path).words(path), 1000))


# For each parser, the name of the file that it is given, and what is done with that.
PARSERS: dict[str, tuple[str, Callable[[Path], object]]] = {
    "traineddata": ("a.traineddata", load_and_save),
    "lstm": ("a.lstm", describe_file),
    "unicharset": ("a.unicharset", use_unicharset),
    "recoder": ("a.lstm-recoder", describe_file),
    "dawg": ("a.lstm-word-dawg", list_words),
    "lstmf": ("a.lstmf", describe_file),
    "records": ("a.records", describe_file),
    "checkpoint": ("a.checkpoint", load_and_save),
    "box": ("a.box", lambda path: list(box_lines(path, page_image(path), Spool()))),
    "layout": ("a.xml", cut_layout),
    "vgsl": ("a.spec", lambda path: vgsl.describe(vgsl.parse(read_text(path), 5))),
    "text": ("radical-stroke.txt", use_text),
}


def seeds(scratch: Path) -> dict[str, list[bytes]]:
    alphabet = recoding.alphabet_for("ab")
    network = vgsl.parse(SPEC, alphabet.classes)
    model = Model(network, initial_weights(network, 0, np.random.default_rng(0)), alphabet)
    words = dictionaries.dictionary_for(["ab", "ba", "bab"], alphabet.symbols, {}, "words")
    model = replace(model, components=words)
    both = [models.model_components(each) for each in (model, model.as_int())]
    write_checkpoint(scratch / "checkpoint", Checkpoint(model, {"lines": 1}))
    with write_records(scratch / "records") as add_record:
        add_record(Record("ab", "source", "group", "page", facts_of(PIXELS)), PNG)
    with lstmf.write_lstmf(scratch / "lstmf") as add_line:
        add_line("name", PNG, (20, 12), "ab")
    return {
        "traineddata": [Traineddata(parts).to_bytes() for parts in both],
        "lstm": [parts["lstm"] for parts in both],
        "unicharset": [unicharset.unicharset_to_bytes([*alphabet.symbols, "한", "中", "(", "कि"])],
        "recoder": [both[0]["lstm-recoder"]],
        "dawg": [words[dictionaries.WORDS]],
        "box": [b"a 1 1 9 9 0\n\t 1 1 9 9 0\nWordStr 0 0 20 12 0 #a b\n"],
        "layout": [PAGE.encode(), ALTO.encode()],
        "vgsl": [SPEC.encode(), b"1,1,0,9[Rx[Lfx2] Ry Cr1,1,2 O1c5]"],
        "text": [b"20013 1 2\n", "U+017F s\nא (b) 1.2\u200d\n".encode(), "a b".encode("utf-16")],
    } | {name: [(scratch / name).read_bytes()] for name in ("checkpoint", "records", "lstmf")}


def fuzz(name: str, seconds: int) -> None:
    """Does not return: libFuzzer ends the process."""
    logging.disable()
    zlib.crc32 = lambda *_: 0  # or no mutation would get past our checksums
    (corpus := FOLDER / name / "corpus").mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(seeds(corpus.parent)[name]):
        (corpus / f"seed{number}").write_bytes(data)
    path, parse = corpus.parent / PARSERS[name][0], PARSERS[name][1]

    def attempt(data: bytes) -> None:
        path.unlink(missing_ok=True)  # Truncating would wait for the disk.
        path.write_bytes(data)
        with contextlib.suppress(OcrtrainError):
            parse(path)

    limits = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=1024", "-max_len=8192"]
    atheris.Setup([name, str(corpus), f"-artifact_prefix={FOLDER / name}-", *limits], attempt)
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", help=f"default: all of {', '.join(PARSERS)}")
    parser.add_argument("--seconds", type=int, default=300)
    options = parser.parse_args()
    if unknown := set(options.parsers) - set(PARSERS):
        parser.error(f"no such parser: {', '.join(unknown)}")
    if len(options.parsers) == 1:
        fuzz(options.parsers[0], options.seconds)
    command = [sys.executable, __file__, "--seconds", str(options.seconds)]
    names = options.parsers or PARSERS
    if failed := [name for name in names if subprocess.run([*command, name]).returncode]:
        sys.exit(f"Findings in: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
