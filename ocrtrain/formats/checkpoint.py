"""Our checkpoint: a whole model and, while a run goes on, all that is needed to resume it.

Section "model" is JSON with the layers, the alphabet and a list of the other sections, which hold
float32 arrays and Tesseract components. Section "state" is JSON that belongs to the trainer.
"""

import dataclasses
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ocrtrain.arrays import Weights
from ocrtrain.errors import MismatchError
from ocrtrain.formats.container import CHECKPOINT, Container, ContainerWriter
from ocrtrain.formats.tesseract.traineddata import is_component
from ocrtrain.network.layers import MAX_DEPTH, Layer, malformed
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import replacing
from ocrtrain.text.alphabet import Alphabet


@dataclass(frozen=True)
class Checkpoint:
    # The model to export: the best so far.
    model: Model
    state: dict[str, Any] = field(default_factory=dict)
    # Further sets of arrays, such as the current weights and the optimiser's moments.
    arrays: dict[str, Weights] = field(default_factory=dict)


def write_checkpoint(
    path: Path, checkpoint: Checkpoint, keep_old_as: Path | None = None, order: str = "<"
) -> None:
    model = checkpoint.model
    sets = {"model": model.weights, **checkpoint.arrays}
    description = {
        "network": dataclasses.asdict(model.network),
        "symbols": model.alphabet.symbols,
        "codes": model.alphabet.codes,
        "null": model.alphabet.null,
        "noise_seed": model.noise_seed,
        "components": sorted(model.components),
        "arrays": {key: {name: a.shape for name, a in sets[key].items()} for key in sets},
    }
    with replacing(path, keep_old_as, own=True) as file:
        container = ContainerWriter(file, CHECKPOINT, order)
        container.json_section("model", description)
        container.json_section("state", checkpoint.state)
        for key, arrays in sorted(sets.items()):
            for name, array in sorted(arrays.items()):
                container.section(f"arrays/{key}/{name}", array.astype(f"{order}f4").tobytes())
        for suffix, data in sorted(model.components.items()):
            container.section(f"components/{suffix}", data)
        container.finish()


def read_checkpoint(path: Path) -> Checkpoint:
    container = Container(path, CHECKPOINT)
    description = container.json_section("model")
    try:
        sets = {
            key: {name: _array(container, f"arrays/{key}/{name}", s) for name, s in shapes.items()}
            for key, shapes in description["arrays"].items()
        }
        if not all(map(is_component, description["components"])):
            raise ValueError("unknown component")
        model = Model(
            _layer(description["network"]),
            sets.pop("model"),
            Alphabet(
                tuple(map(str, description["symbols"])),
                tuple(tuple(map(int, code)) for code in description["codes"]),
                int(description["null"]),
            ),
            {name: container.section(f"components/{name}") for name in description["components"]},
            noise_seed=int(description["noise_seed"]),
        )
    except MismatchError as error:
        raise MismatchError(f"{path}: {error}. Use another checkpoint.") from error
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        container.fail(f"its description of the model is malformed ({error!r})")
    return Checkpoint(model, container.json_section("state"), sets)


def _array(container: Container, name: str, shape: list[int]) -> Any:
    data = container.section(name)
    if len(data) != 4 * math.prod(map(int, shape)):
        container.fail(
            f"section {name!r} has {len(data):,} bytes, which does not fit shape {shape}"
        )
    return np.frombuffer(data, f"{container.order}f4").astype(np.float32).reshape(shape)


def _layer(fields: dict[str, Any], depth: int = 0) -> Layer:
    if depth > MAX_DEPTH:
        raise ValueError("layers are nested too deeply")
    children = tuple(_layer(child, depth + 1) for child in fields["children"])
    sizes = {key: int(fields[key]) for key in ("inputs", "outputs", "height", "width", "states")}
    planar = bool(fields["two_dimensional"])
    layer = Layer(str(fields["kind"]), children=children, two_dimensional=planar, **sizes)
    if problem := malformed(layer):
        raise ValueError(problem)
    return layer
