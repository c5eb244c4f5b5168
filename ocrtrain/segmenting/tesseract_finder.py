"""Finds lines with stock `tesseract`.

It reports lines only after it has read them, and reading takes most of its time. So it is given a
blank model, whose network has one tiny layer and reads the same letter in every image.
"""

import hashlib
from dataclasses import replace
from typing import Self

import numpy as np
import regex
from PIL import Image

from ocrtrain.formats.tesseract.config import parse_config, trained_config, with_config
from ocrtrain.layout.page import Box, Flow, Page, TextLine
from ocrtrain.network import vgsl
from ocrtrain.network.layers import matrix_shapes
from ocrtrain.network.model import Model
from ocrtrain.scans.pages import Scan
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
    def __init__(
        self,
        psm: int = _AUTOMATIC_PSM,
        like: Model | None = None,
        memory: dict[object, Page] | None = None,
    ) -> None:
        """It lays pages out as `tesseract` would with the model `like`."""
        right_to_left = like is not None and _is_right_to_left(like)
        self._flow = Flow.LEFTWARDS if right_to_left else Flow.RIGHTWARDS
        config = trained_config(like.components, like.alphabet.readable.values()) if like else b""
        if like and psm == _AUTOMATIC_PSM:
            psm = _own_psm(like)
        self.expects_one_column = psm in _ONE_COLUMN_PSMS
        # Tesseract takes the order of columns from the direction of the model's letters.
        self._tesseract = Tesseract(_blank_model("א" if right_to_left else "x", config), psm)
        self._memory = memory
        self._settings = right_to_left, psm, *sorted(parse_config(config).items())

    def __enter__(self) -> Self:
        self._tesseract.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._tesseract.__exit__()

    def find(self, scan: Scan, name: object) -> Page:
        height, width = scan.pixels.shape[:2]
        factor = max(1, max(height, width) // _LEAST_PAGE_SIDE)
        found = self._read(_reduced(scan, factor), name)
        page = found.with_each_line(lambda line: _enlarged(_unread(line, self._flow), factor))
        return replace(page, size=(width, height), resolution=scan.resolution)

    def _read(self, scan: Scan, name: object) -> Page:
        if self._memory is None:
            return self._tesseract.read(scan, name)
        digest = hashlib.sha256(scan.pixels.tobytes()).digest()
        key = self._settings, scan.resolution, scan.pixels.shape, digest
        if key not in self._memory:
            self._memory[key] = self._tesseract.read(scan, name)
        return self._memory[key]


def _reduced(scan: Scan, factor: int) -> Scan:
    """The scan in grey, `factor` times smaller. Pixels left over at the edges are dropped."""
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
    """Whether most of its letters run from right to left, which is how Tesseract decides it."""
    symbols = "".join(model.alphabet.readable.values())
    return len(_RIGHT_TO_LEFT.findall(symbols)) > len(_LEFT_TO_RIGHT.findall(symbols))


def _own_psm(model: Model) -> int:
    """The page segmentation mode that its config names, as some vertical models' do. Else 3."""
    stated = parse_config(model.components.get("config", b"")).get("tessedit_pageseg_mode", "")
    return int(stated) if stated.isdecimal() else _AUTOMATIC_PSM


def _unread(line: TextLine, flow: Flow) -> TextLine:
    """Without the blank model's letters. Each of its "words" is an image that it was shown."""
    boxes = (word.box for word in line.words if len(word.outline))
    if not line.angle:
        groups = sorted(boxes, key=lambda box: box.left)
    else:
        groups = sorted(boxes, key=lambda box: -box.bottom if line.angle > 0 else box.top)
    return replace(
        line,
        name="",
        text="",
        words=(),
        word_groups=tuple(groups),
        flow=line.flow if line.angle else flow,
    )
