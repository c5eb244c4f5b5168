import numpy as np

from ocrtrain.book.page_outputs import LineInk, PageOutputs, load_outputs, save_outputs
from ocrtrain.book.stored_page import StoredPage
from ocrtrain.layout.page import Box, Page, Region, TextLine
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.words import InkProfile


def test_a_file_with_any_damaged_byte_counts_as_absent(tmp_path):
    box = Box(1, 2, 30, 40)
    page = Page(
        size=(50, 60), regions=(Region(lines=(TextLine(name="a", outline=box.corners()),)),)
    )
    stored = StoredPage(name="p", source="p.png", digest="0", psm=3, page=page, crops={"a": box})
    ink = LineInk(InkProfile(np.zeros(3, np.int64), np.ones(3, np.int64), 9), np.arange(4.0))
    outputs = LineOutputs(np.zeros((2, 3), np.uint16), np.ones((2, 3), np.float32), 3.0)
    save_outputs(path := tmp_path / "outputs", PageOutputs(stored, [ink], [(outputs,)]))
    assert load_outputs(path).outputs[0][0].chances.tolist() == outputs.chances.tolist()
    whole = path.read_bytes()
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert load_outputs(path) is None
