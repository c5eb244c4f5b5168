"""On a first run, a second process compiles the kernels that training comes to last.

The two meet only in the cache, so whatever the helper has not finished is compiled as usual.
"""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.compiled.folder import cache_folder
from ocrtrain.runtime.cpus import usable_cpus
from ocrtrain.version import __version__


@contextlib.contextmanager
def compiling_beside(threads: int | None) -> Iterator[None]:
    """Enter it before the rest of `training` is imported, which compiles the first kernels."""
    if (threads or usable_cpus()) < 2 or not (marker := _marker()) or marker.exists():
        yield
        return
    # Whatever goes wrong there goes wrong here too, and is reported then.
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, "-m", __name__], stdout=quiet, stderr=quiet) as helper:
        try:
            yield
        finally:
            helper.kill()


def _marker() -> Path | None:
    folder = cache_folder()
    return folder and folder / f"helped-{__version__}"


def compile_last_kernels() -> None:
    import numpy as np

    from ocrtrain.engines.cpu.kernels.ctc import ctc
    from ocrtrain.recognition.decoding import Decoder
    from ocrtrain.text.recoding import alphabet_for
    from ocrtrain.training.optim import muon, muon_kernel

    alphabet = alphabet_for("a")
    outputs = np.full((4, alphabet.classes), 1 / alphabet.classes, np.float32)
    Decoder(alphabet).decode(outputs)
    ctc(outputs, np.zeros(1, np.int64), alphabet.null)
    current, average, first, gradient = np.ones((4, 4, 4), np.float32)
    step = muon.Step(gradient_weight=1.0, momentum=0.5, kept=1.0, size=1.0, averaging=1.0)
    muon_kernel.Updater(4, 4)(muon.Block(current, average, first), gradient, step)


if __name__ == "__main__":
    compile_last_kernels()
    if finished := _marker():
        finished.touch()
