"""Shortens the first run: a second process compiles half of the kernels.

It only fills the cache of kernels. Whatever it has not finished in time is compiled as usual.
"""

import contextlib
import importlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.compiled.availability import kernels_work
from ocrtrain.compiled.folder import cache_folder
from ocrtrain.runtime.cpus import usable_cpus
from ocrtrain.version import __version__

# Importing a module compiles its kernels. The two shares take about equally long, and the helper
# begins with those that this process needs for its own.
_OWN_SHARE = ("compiled.fixed_point", "engines.cpu.kernels.lstm", "engines.cpu.kernels.operations")
_HELPERS_SHARE = (
    "engines.cpu.kernels.sequences",
    "engines.cpu.kernels.ctc",
    "engines.cpu.kernels.activations",
    "engines.cpu.kernels.stem",
    "images.kernels",
    "images.augmentation",
)


@contextlib.contextmanager
def compiling_beside(threads: int | None) -> Iterator[None]:
    """Enter it before the rest of `training` is imported, which would compile kernels of both."""
    if (threads or usable_cpus()) < 2 or not (marker := _marker()) or marker.exists():
        yield
        return
    # Its output is dropped: this process will meet the same errors, and report them.
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, "-m", __name__], stdout=quiet, stderr=quiet) as helper:
        try:
            _compile_own_share()
            yield
        finally:
            helper.kill()


def _compile_own_share() -> None:
    if kernels_work():
        for module in _OWN_SHARE:
            importlib.import_module(f"ocrtrain.{module}")


def _marker() -> Path | None:
    folder = cache_folder()
    return folder and folder / f"helped-{__version__}"


def compile_last_kernels() -> None:
    """Compiles about half of the kernels, in the order in which training needs them."""
    for module in _HELPERS_SHARE:
        importlib.import_module(f"ocrtrain.{module}")
    import numpy as np

    from ocrtrain.recognition.outputs import LineOutputs
    from ocrtrain.recognition.tesseract_decoder import TesseractDecoder
    from ocrtrain.text.recoding import alphabet_for
    from ocrtrain.training.optim import adam, muon, muon_kernel

    current, average, first, second, gradient = np.ones((5, 4, 4), np.float32)
    step = muon.MuonStep(gradient_weight=1.0, momentum=0.5, kept=1.0, size=1.0, averaging=1.0)
    muon_kernel.Updater(4, 4)(muon.MuonBlock(current, average, first), gradient, step)
    adam_step = adam.AdamStep(gradient_weight=1.0, momentum=0.5, beta=0.5, size=1.0, averaging=1.0)
    adam.update_compiled(adam.AdamBlock(current, average, first, second), gradient, adam_step)
    alphabet = alphabet_for("a")
    even = np.full((4, alphabet.classes), 1 / alphabet.classes, np.float32)
    TesseractDecoder(alphabet).decode(LineOutputs.of(even, alphabet.null, 1))


if __name__ == "__main__":
    compile_last_kernels()
    if finished := _marker():
        finished.touch()
