"""Shortens the first run: other processes compile kernels that it will need later.

They only fill the cache of kernels. The run compiles whatever it does not find there.
"""

import contextlib
import gc
import inspect
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from ocrtrain.compiled.folder import cache_folder
from ocrtrain.runtime.cpus import usable_cpus
from ocrtrain.version import __version__

# Each takes 200 MB, and more would finish before the run has compiled its own first kernels.
_MOST_HELPERS = 3


@contextlib.contextmanager
def compiling_beside(threads: int | None) -> Iterator[None]:
    count = min((threads or usable_cpus()) - 1, _MOST_HELPERS)
    if not (marker := _marker()) or marker.exists():
        count = 0
    with contextlib.ExitStack() as helpers:
        for number in range(count):
            command = [sys.executable, "-m", __name__, str(number), str(count)]
            # Its output is dropped: this process will meet the same errors, and report them.
            helper = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            helpers.enter_context(helper)
            helpers.callback(helper.kill)
        yield


def _marker() -> Path | None:
    folder = cache_folder()
    return folder and folder / f"helped-{__version__}"


def compiling_tasks() -> list[Callable[[], object]]:
    """The largest kernels come early, so that little is lost where both sides compile the same."""
    from ocrtrain.compiled.fingerprint import Linked, contents_of
    from ocrtrain.engines.cpu.kernels import chain

    sizes: dict[Linked, int] = {}

    def add_callees(kernel: Callable[..., object]) -> None:
        for callee in contents_of(kernel).callees:
            if callee not in sizes:
                sizes[callee] = len(contents_of(callee.__wrapped__).fingerprint)
                add_callees(callee.__wrapped__)

    add_callees(inspect.unwrap(chain.run_pass))
    largest_first = sorted(sizes, key=sizes.__getitem__, reverse=True)
    return [_decode, _measure, _optimise, *(kernel.compile for kernel in largest_first)]


def _decode() -> None:
    import numpy as np

    from ocrtrain.recognition.outputs import LineOutputs
    from ocrtrain.recognition.tesseract_decoder import TesseractDecoder
    from ocrtrain.text.recoding import alphabet_for

    alphabet = alphabet_for("a")
    even = np.full((4, alphabet.classes), 1 / alphabet.classes, np.float32)
    TesseractDecoder(alphabet).decode(LineOutputs.of(even, alphabet.null, 1))


def _measure() -> None:
    import numpy as np

    from ocrtrain.engines.interface import LineResult
    from ocrtrain.training.measures import measure

    codes = np.ones(1, np.int64)
    measure([LineResult(0.0, codes, 0.0, 0.0)], [codes], null=2, classes=3)


def _optimise() -> None:
    import numpy as np

    from ocrtrain.training.optim import adam, muon, muon_kernel

    current, average, first, second, gradient = np.ones((5, 4, 4), np.float32)
    step = muon.MuonStep(gradient_weight=1.0, momentum=0.5, kept=1.0, size=1.0, averaging=1.0)
    muon_kernel.Updater(4, 4)(muon.MuonBlock(current, average, first), gradient, step)
    adam_step = adam.AdamStep(gradient_weight=1.0, momentum=0.5, beta=0.5, size=1.0, averaging=1.0)
    adam.update_compiled(adam.AdamBlock(current, average, first, second), gradient, adam_step)


if __name__ == "__main__":
    gc.disable()  # Nearly all that numba makes stays in use.
    own_number, helper_count = map(int, sys.argv[1:])
    for task in compiling_tasks()[own_number::helper_count]:
        task()
    if finished := _marker():
        finished.touch()
