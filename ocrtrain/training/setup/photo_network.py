"""The form that a named network takes in an int model for photos.

Tesseract stretches a grey line's contrast by its middle row, and for an int model clips what then
lies beyond black and white. In uneven light that wipes out whole letters. It does neither to
colour. So this form takes colour, and copes with the contrast by itself.
"""

from dataclasses import replace

import numpy as np

from ocrtrain.network import vgsl
from ocrtrain.network.layers import Layer
from ocrtrain.network.model import Model

# Beyond the edges Tesseract puts noise, which would drown faint letters. The pooling drops the two
# extra rows, and with them the noise at the bottom, where the LSTM down the columns ends.
_USUAL_START, _PHOTO_START = "[1,36,0,1 Ct3,3,16 ", "[1,38,0,3 Ct3,3,32 "
# Each filter comes twice, for strong and for faint contrast: with a gain, and with this share of
# its response to mere brightness taken away.
_GAINS_AND_SHARES = (1.5, 0.2), (4.0, 0.9)
_CONVOLUTION, _DOWN = "1.1", "3.0"


def photo_spec(spec: str) -> str:
    """For the VGSL of a named network."""
    return spec.replace(_USUAL_START, _PHOTO_START)


def is_photo_form(network: Layer) -> bool:
    return vgsl.describe(network).startswith(_PHOTO_START.rstrip())


def as_photo_model(model: Model) -> Model:
    """From a model with a named network. It needs some training to read as well again."""
    bias, filters = np.vsplit(model.weights[_CONVOLUTION], [1])
    copies = [gain * (filters - share * filters.mean(axis=0)) for gain, share in _GAINS_AND_SHARES]
    of_each_channel = np.hstack(copies).repeat(3, axis=0) / 3
    down_bias, inputs, fed_back = np.vsplit(model.weights[_DOWN], [1, 1 + filters.shape[1]])
    weights = {
        _CONVOLUTION: np.vstack([np.tile(bias, 2), of_each_channel]),
        _DOWN: np.vstack([down_bias, inputs / 2, inputs / 2, fed_back]),
    }
    network = vgsl.parse(photo_spec(vgsl.describe(model.network)), model.alphabet.classes)
    return replace(model, network=network, weights=model.weights | weights)
