"""The regular expressions of --pattern."""

from pathlib import Path

import numpy as np

from fuzz_targets import Target
from ocrtrain.rendering.patterns import Patterns
from ocrtrain.runtime.files import read_text

_SEEDS = [rb"[A-Z]{2}-\d{4}", rb"^(?:ab|[c-e\w]){1,3}?\.(x|)$", "é[α-ω]? \\u0915".encode()]


def draw(path: Path) -> str:
    return Patterns([read_text(path)]).compose(np.random.default_rng(0))


TARGETS = [Target("pattern", "pattern.txt", draw, lambda _: _SEEDS)]
