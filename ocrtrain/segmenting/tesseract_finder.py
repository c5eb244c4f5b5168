"""Finds lines with stock `tesseract`.

It reports lines only after it has read them, and reading takes most of its time. So it is given a
blank model, whose network has one tiny layer and reads the same letter in every image.
"""

from dataclasses import replace
from typing import Self

import numpy as np
import regex
from PIL import Image

from ocrtrain.formats.tesseract.config import parse_config, trained_config, with_config
from ocrtrain.layout.page import Box, Flow, Page, Region, TextLine
from ocrtrain.network import vgsl
from ocrtrain.network.layers import matrix_shapes
from ocrtrain.network.model import Model
from ocrtrain.scans.pages import Scan
from ocrtrain.tesseract.findings import FoundLine
from ocrtrain.tesseract.runner import Tesseract
from ocrtrain.text.recoding import alphabet_for

# Tesseract's time goes by the number of pixels. A larger page is reduced by a whole factor, which
# leaves its longer side at least this long.
_LEAST_PAGE_SIDE = 1600
# In dots per inch. Tesseract disbelieves a lower one.
_LEAST_RESOLUTION = 70
_AUTOMATIC_PSM = 3
_ONE_COLUMN_PSMS = (4, 5, 6, 7, 8, 9, 10, 13)
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")


class TesseractFinder:
    def __init__(self, psm: int = _AUTOMATIC_PSM, like: Model | None = None) -> None:
        """It lays pages out as `tesseract` would with the model `like`."""
        right_to_left = like is not None and _is_right_to_left(like)
        self._flow = Flow.LEFTWARDS if right_to_left else Flow.RIGHTWARDS
        config = trained_config(like.components, like.alphabet.readable.values()) if like else b""
        if like and psm == _AUTOMATIC_PSM:
            psm = _own_psm(like)
        self.expects_one_column = psm in _ONE_COLUMN_PSMS
        # Tesseract takes the order of columns from the direction of the model's letters.
        self._tesseract = Tesseract(_blank_model("א" if right_to_left else "x", config), psm)

    def __enter__(self) -> Self:
        self._tesseract.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._tesseract.__exit__()

    def find(self, scan: Scan, name: object) -> Page:
        height, width = scan.pixels.shape[:2]
        factor = max(1, max(height, width) // _LEAST_PAGE_SIDE)
        found = self._tesseract.read(_reduced(scan, factor), name)
        lines = tuple(
            _enlarged(_text_line(line, self._flow), factor)
            for line in found
            if Box(*line.box).width > 0
        )
        regions = (Region(lines=lines),) if lines else ()
        return Page(size=(width, height), regions=regions, resolution=scan.resolution)


def _reduced(scan: Scan, factor: int) -> Scan:
    """In grey, and without the last pixels that do not fill a whole one."""
    image = Image.fromarray(scan.pixels)
    whole = [side - side % factor or side for side in image.size]
    small = image.reduce(factor, (0, 0, whole[0], whole[1])).convert("L")
    resolution = scan.resolution and scan.resolution // factor
    is_credible = resolution and resolution >= _LEAST_RESOLUTION
    return Scan(np.asarray(small), resolution if is_credible else None)


def _enlarged(line: TextLine, factor: int) -> TextLine:
    return replace(
        line,
        outline=factor * line.outline,
        baseline=factor * line.baseline,
        ascent=factor * line.ascent,
        descent=factor * line.descent,
        word_groups=tuple(Box.around(factor * group.corners()) for group in line.word_groups),
    )


def _blank_model(letter: str, config: bytes) -> Model:
    """It reads `letter` with full confidence, so Tesseract drops no word and tries none twice."""
    alphabet = alphabet_for(letter + " ")
    network = vgsl.parse("[1,1,0,4 O1c1]", alphabet.classes)
    [(layer, shape)] = matrix_shapes(network).items()
    weights = np.zeros(shape, np.float32)
    weights[0, alphabet.encode(letter)] = 20  # Row 0 holds the biases.
    return Model(network, {layer: weights}, alphabet, with_config({}, config))


def _is_right_to_left(model: Model) -> bool:
    """By most of its alphabet, as Tesseract decides it."""
    symbols = "".join(model.alphabet.readable.values())
    return len(_RIGHT_TO_LEFT.findall(symbols)) > len(_LEFT_TO_RIGHT.findall(symbols))


def _own_psm(model: Model) -> int:
    """Some models for vertical writing name their mode in their config."""
    stated = parse_config(model.components.get("config", b"")).get("tessedit_pageseg_mode", "")
    return int(stated) if stated.isdecimal() else _AUTOMATIC_PSM


def _text_line(found: FoundLine, flow: Flow) -> TextLine:
    box = Box(*found.box)
    left, top, right, bottom = box
    # With the blank model, each "word" is one of the images that the network was shown.
    groups = [Box(*word.box) for word in found.words]
    if not found.vertical:
        angle, ascent, descent = 0, found.ascent, found.descent
        baseline = [(left, found.baseline[0]), (right, found.baseline[1])]
        groups.sort(key=lambda group: group.left)
    elif found.upward:
        angle, ascent, descent, flow = 90, box.width, 0, Flow.UPWARDS
        baseline = [(right, bottom), (right, top)]
        groups.sort(key=lambda group: -group.bottom)
    else:
        angle, ascent, descent, flow = -90, box.width, 0, Flow.DOWNWARDS
        baseline = [(left, top), (left, bottom)]
        groups.sort(key=lambda group: group.top)
    return TextLine(
        outline=box.corners(),
        baseline=np.array(baseline, np.float64),
        ascent=ascent,
        descent=descent,
        angle=angle,
        flow=flow,
        word_groups=tuple(groups),
    )
