"""What `adapt` and `read` keep on disk in order to resume."""

import json
from pathlib import Path

import numpy as np

from fuzz_targets import Target
from fuzz_targets.models import small_model
from ocrtrain.adapting.state import AdaptState, load_state, save_state
from ocrtrain.adapting.validation import ValidationSet
from ocrtrain.book.page_outputs import LineInk, PageOutputs, load_outputs, save_outputs
from ocrtrain.book.stored_page import StoredPage
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from ocrtrain.layout.page import Box, Page, Region, TextLine
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.words import InkProfile

_MODEL = small_model()


def use_state(path: Path) -> None:
    """The input is the state's JSON. The target `checkpoint` covers the file around it."""
    try:
        state = json.loads(path.read_bytes())
    except (RecursionError, ValueError):
        return
    write_checkpoint(checkpoint := path.with_name("checkpoint"), Checkpoint(_MODEL, state))
    try:
        load_state(checkpoint)
    finally:
        for file in path.parent.glob("checkpoint*"):
            file.unlink()


def state_seeds(folder: Path) -> list[bytes]:
    validation = ValidationSet({"a": "ab"}, {"a": "b"}, is_truth=True)
    save_state(folder / "seed", _MODEL, AdaptState("0", validation=validation, start=["print"]))
    first = {"fingerprint": "0", "verdict": "learnt", "yardstick": None, "guessed_lines": 1}
    states = read_checkpoint(folder / "seed").state, {"adapt": first}
    return [json.dumps(state).encode() for state in states]


def outputs_seeds(folder: Path) -> list[bytes]:
    box = Box(1, 2, 30, 40)
    page = Page(
        size=(50, 60), regions=(Region(lines=(TextLine(name="a", outline=box.corners()),)),)
    )
    stored = StoredPage(name="p", source="p.png", digest="0", psm=3, page=page, crops={"a": box})
    ink = LineInk(InkProfile(np.zeros(3, np.int64), np.ones(3, np.int64), 9), np.arange(4.0))
    outputs = LineOutputs(np.zeros((2, 3), np.uint16), np.ones((2, 3), np.float32), 3.0)
    save_outputs(folder / "seed", PageOutputs(stored, [ink], [(outputs,)]))
    return [(folder / "seed").read_bytes()]


TARGETS = [
    Target("adapt-state", "state.json", use_state, state_seeds),
    Target("page-outputs", "outputs", load_outputs, outputs_seeds),
]
