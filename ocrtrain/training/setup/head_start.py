"""The weights that a new network begins with, so that it need not learn to see strokes first.

They are those of networks that have read rendered lines in many typefaces, and no scan.
scripts/head_start.sh makes the files.
"""

import functools
import itertools
from pathlib import Path

from ocrtrain.arrays import Weights
from ocrtrain.formats.models import load_model
from ocrtrain.network import surgery
from ocrtrain.network.layers import Layer, group, matrix_shapes
from ocrtrain.network.model import Model
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.training.setup.photo_network import as_photo_model, is_photo_form


def shared_layers(network: Layer) -> list[str]:
    """The layers of `network` that can begin from a head start, not counting the output layer."""
    return _shared(network, _nearest(network))


def head_start(network: Layer, alphabet: Alphabet) -> Weights:
    """Weights for the shared layers and, if all are shared, for the output layer too."""
    model = _nearest(network)
    if _shares_all(network, model):
        return surgery.weights_for(model, alphabet, look_alikes={})
    return {name: model.weights[name] for name in _shared(network, model)}


def knows_many_typefaces(network: Layer) -> bool:
    """Whether `network` takes over all of the default head start, which has seen many fonts."""
    return _shares_all(network, _models(for_photos=False)["default"])


@functools.cache
def _models(for_photos: bool) -> dict[str, Model]:
    paths = sorted(Path(__file__).with_name("head_starts").glob("*.traineddata"))
    return {path.stem: _photo_model(path) if for_photos else _load(path) for path in paths}


def _photo_model(grey: Path) -> Model:
    """The one that has been trained in that form or, without it, one made from the grey model."""
    trained = grey.with_name("for_photos") / grey.name
    return _load(trained) if trained.exists() else as_photo_model(_load(grey))


def _load(path: Path) -> Model:
    return load_model(path).as_float()


def _nearest(network: Layer) -> Model:
    models = _models(for_photos=is_photo_form(network)).values()
    return max(models, key=lambda model: len(_shared(network, model)))


def _shares_all(network: Layer, model: Model) -> bool:
    return network.children[:-1] == model.network.children[:-1]


def _shared(network: Layer, model: Model) -> list[str]:
    """Layers count as far as they are the same from the input on."""
    pairs = zip(network.children[:-1], model.network.children[:-1], strict=False)
    same = [ours for ours, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)]
    return list(matrix_shapes(group("Series", *same))) if same else []
