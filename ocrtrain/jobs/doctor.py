"""`doctor`: checks the engines, libraries, fonts and limits."""

import importlib
import importlib.metadata
import importlib.util
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ocrtrain.errors import TesseractError
from ocrtrain.version import __version__

_LIBRARIES = {
    "PIL.Image": "pillow",
    "fontTools.unicodedata": "fonttools",
    "charset_normalizer": "charset-normalizer",
} | {
    name: name
    for name in (
        "numpy",
        "isal",
        "uharfbuzz",
        "regex",
        "rapidfuzz",
        "threadpoolctl",
        "filelock",
        "tqdm",
        "pypdfium2",
    )
}
_LEAST_MEMORY, _LEAST_DISK = 1e9, 200e6


class Finding(NamedTuple):
    subject: str
    text: str
    # What to do, if something is wrong.
    remedy: str = ""


def diagnose() -> Iterator[Finding]:
    """Each check imports what it needs itself, so that one broken library hides no others."""
    yield Finding(
        "ocrtrain", f"{__version__}, Python {platform.python_version()}, {platform.platform()}"
    )
    for module, package in _LIBRARIES.items():
        try:
            importlib.import_module(module)
            yield Finding(package, importlib.metadata.version(package))
        except Exception as error:
            yield Finding(
                package, f"cannot be imported: {error}", f"pip install --force-reinstall {package}"
            )
    checks: list[Callable[[], Iterator[Finding]]] = [
        _kernels,
        _limits,
        _fonts,
        _devices,
        _tesseract,
    ]
    for check in checks:
        try:
            yield from check()
        except Exception as error:
            yield Finding(
                check.__name__[1:],
                f"the check failed: {error!r}",
                "Mend any fault above, or reinstall.",
            )


def _kernels() -> Iterator[Finding]:
    from ocrtrain.compiled.availability import numba_problem

    if problem := numba_problem():
        yield Finding(
            "numba",
            f"{problem}; the far slower numpy engine is used",
            "pip install --force-reinstall numba",
        )
        return
    import numpy as np

    from ocrtrain.compiled import matmul, simd
    from ocrtrain.compiled.folder import cache_folder

    yield Finding("numba", importlib.metadata.version("numba"))
    a, b = np.random.default_rng(0).standard_normal((2, 32, 32), np.float32)
    product = np.empty_like(a)
    matmul.multiply(product, a, matmul.pack(b), False, False)
    right = np.allclose(product, a @ b, atol=1e-4)
    remedy = "" if right else "Please report this. NUMBA_DISABLE_JIT=1 avoids the kernels."
    yield Finding(
        "kernels",
        f"{32 * simd.LANES}-bit vectors; a test product is {'right' if right else 'wrong'}",
        remedy,
    )
    folder = cache_folder()
    yield Finding(
        "kernel cache",
        str(folder or "cannot be written"),
        "" if folder else "Set NUMBA_CACHE_DIR to a writable folder.",
    )


def _limits() -> Iterator[Finding]:
    from ocrtrain.runtime.memory import memory_limit
    from ocrtrain.runtime.workers import usable_cpus

    memory, disk = memory_limit(), shutil.disk_usage(".").free
    yield Finding("processors", f"{usable_cpus()} usable of {os.cpu_count()}")
    text = f"{memory / 1e9:.1f} GB may be used" if memory < float("inf") else "no limit is known"
    yield Finding(
        "memory", text, "Ask for 1 GB, or lower --max_image_MB." * (memory < _LEAST_MEMORY)
    )
    yield Finding(
        "disk",
        f"{disk / 1e9:.1f} GB free here",
        "Free some space for checkpoints." * (disk < _LEAST_DISK),
    )


def _fonts() -> Iterator[Finding]:
    from ocrtrain.rendering.fonts import bundled_fonts, installed_fonts

    remedy = (
        ""
        if bundled_fonts()
        else "The demo's fonts are missing: pip install --force-reinstall matplotlib"
    )
    yield Finding("fonts", f"{len(installed_fonts())} styles; `ocrtrain fonts` lists them", remedy)


def _devices() -> Iterator[Finding]:
    from ocrtrain.engines.choose import has_nvidia_gpu, import_torch

    devices = ["cpu"]
    if "torch" in sys.modules or importlib.util.find_spec("torch"):
        torch = import_torch()
        devices += ["torch-cpu"] + ["mps"] * torch.backends.mps.is_available()
        devices += [
            f"cuda:{n} ({torch.cuda.get_device_name(n)})" for n in range(torch.cuda.device_count())
        ]
    idle = has_nvidia_gpu() and not any(device.startswith("cuda") for device in devices)
    yield Finding(
        "devices", ", ".join(devices) + "; the NVIDIA GPU needs a CUDA build of PyTorch" * idle
    )


def _tesseract() -> Iterator[Finding]:
    from ocrtrain.tesseract.installed import installed_models, tessdata_folder
    from ocrtrain.tesseract.program import find_program, program_version

    if not (find_program() or os.environ.get("TESSERACT")):
        yield Finding("tesseract", "not on PATH; work on whole pages needs it, training does not")
        return
    try:
        yield Finding("tesseract", program_version())
    except TesseractError as error:
        yield Finding("tesseract", "cannot be used", str(error))
        return
    try:
        folder = tessdata_folder()
        yield Finding("installed models", f"{len(installed_models(folder))} in {folder}")
    except TesseractError as error:
        yield Finding("installed models", "not known", str(error))
