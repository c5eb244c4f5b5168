"""What scripts/fuzz.py fuzzes. Each module here has `TARGETS`, a list of `Target`."""

import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Target(NamedTuple):
    name: str
    # Each input is written to a file of this name, in a folder that is the target's own.
    file_name: str
    parse: Callable[[Path], object]
    # Sound inputs to start from. It is given that folder, and may leave other files there.
    seeds: Callable[[Path], list[bytes]]


def find_targets() -> dict[str, Target]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    )
    return {target.name: target for module in modules for target in module.TARGETS}
