"""What the demo trains on, and the line that it reads back."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ocrtrain.images.loading import as_png
from ocrtrain.rendering.fonts import bundled_fonts, find_fonts
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.runtime.files import write_bytes

_STYLES = ("DejaVu Sans Book", "DejaVu Sans Bold", "DejaVu Serif Book")
_SENTENCE = "Quiet foxes judge my sphinx of black quartz, 27 times over."


class Demo(NamedTuple):
    # For `train`.
    options: dict[str, Any]
    image: Path
    truth: str


def prepare_demo(folder: Path) -> Demo:
    fonts, image = find_fonts(_STYLES, bundled_fonts()), folder / "sample.png"
    pixels, _, _ = LinePainter(fonts[:1], Style(clean=True)).render(
        _SENTENCE, np.random.default_rng(0)
    )
    write_bytes(image, as_png(pixels, image))
    options = {"train_listfile": None, "model_output": folder / "demo", "lang": "eng"}
    return Demo(options | {"font": [font.path for font in fonts]}, image, _SENTENCE)
