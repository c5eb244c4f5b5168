"""The model that a run starts from: new, or a given one fitted to the new alphabet and layers.

The network is designed before it gets weights, so that one too large can be refused in between.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ocrtrain.formats.tesseract.config import with_trained_config
from ocrtrain.formats.tesseract.dictionaries import WORDS, dictionary_for, renumber_dawgs
from ocrtrain.formats.tesseract.traineddata import DAWG_SUFFIXES
from ocrtrain.formats.wordlist import read_words
from ocrtrain.network import surgery, vgsl
from ocrtrain.network.initialise import initial_weights
from ocrtrain.network.layers import Layer, matrix_shapes, require_runnable
from ocrtrain.network.model import Model
from ocrtrain.rendering.options import PHOTO
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import name_characters
from ocrtrain.text.recoding import alphabet_for, extended
from ocrtrain.training.setup.head_start import head_start, shared_layers
from ocrtrain.training.setup.inputs import RunInputs
from ocrtrain.training.setup.lines import LineSources
from ocrtrain.training.setup.model_files import ModelFiles, read_radicals
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.photo_network import photo_spec

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Design:
    alphabet: Alphabet
    network: Layer
    # The network is the parent's, with at most more outputs.
    fine_tuning: bool = False
    # With --append_index: the layers that are taken over from the parent.
    inherited: tuple[str, ...] = ()
    # When fine-tuning: the characters of the lines for which the parent has no output.
    new_characters: tuple[str, ...] = ()
    # The layers that begin from the weights that come with ocrtrain.
    head_start: tuple[str, ...] = ()


def design_model(options: TrainOptions, models: ModelFiles, lines: LineSources) -> Design:
    alphabet, parent = _choose_alphabet(options, models, lines), models.parent
    if parent and options.append_index is None:
        for flag in ("net_spec", "weight_range", "random_start"):
            if getattr(options, flag):
                log.info("--%s has no effect: the network comes from the start model.", flag)
        network = surgery.with_classes(parent.network, alphabet.classes)
        new = tuple(sorted(lines.lacking_in(parent.alphabet)))
        return Design(alphabet, network, fine_tuning=True, new_characters=new)
    below = None
    if parent and options.append_index is not None:
        below = surgery.lower_layers(parent.network, options.append_index, "--append_index")
    network = vgsl.parse(_spec(options), alphabet.classes, below)
    if below:
        return Design(alphabet, network, inherited=tuple(matrix_shapes(below)))
    is_random = options.random_start or options.weight_range is not None
    return Design(alphabet, network, head_start=() if is_random else tuple(shared_layers(network)))


def _spec(options: TrainOptions) -> str:
    given = options.net_spec or vgsl.DEFAULT_SPEC
    is_named = not options.net_spec or vgsl.spelt_out(given) != given
    if (
        options.as_int
        and options.degradation == PHOTO
        and is_named
        and options.append_index is None
    ):
        spec = photo_spec(vgsl.spelt_out(given))
        log.info("`tesseract` clips grey photos for an int model, so the network is %s.", spec)
        return spec
    return given


def build_model(
    design: Design, options: TrainOptions, inputs: RunInputs, look_alikes: Mapping[str, str]
) -> Model:
    network, alphabet, parent = design.network, design.alphabet, inputs.models.parent
    require_runnable(network, options.continue_from or "--net_spec")
    if parent and design.fine_tuning:
        weights = surgery.weights_for(parent, alphabet, look_alikes)
    else:
        random = np.random.default_rng([options.seed])
        weights = initial_weights(network, alphabet.null, random, options.weight_range)
        weights |= {name: parent.weights[name] for name in design.inherited if parent}
    if design.head_start:
        log.info("Starting from weights that have seen many fonts. --random_start does without.")
        weights |= head_start(network, alphabet)
    components = _components(options, inputs, alphabet)
    return with_trained_config(Model(network, weights, alphabet, components))


def _choose_alphabet(options: TrainOptions, models: ModelFiles, lines: LineSources) -> Alphabet:
    base = models.target or models.reader
    # Tesseract cannot read a file of --user-patterns with a model that has no backslash.
    extra = {"\\"} if options.pattern else set()
    if base is None:
        return alphabet_for(lines.characters() | extra, read_radicals(options))
    if new := lines.lacking_in(base.alphabet):
        log.info("%d characters are added to the alphabet:%s", len(new), name_characters(new, 200))
    return extended(base.alphabet, new | extra)


def _components(options: TrainOptions, inputs: RunInputs, alphabet: Alphabet) -> dict[str, bytes]:
    """The start model's config and dictionaries, unless --traineddata has its own."""
    components: dict[str, bytes] = {}
    models, generator = inputs.models, inputs.lines.generator
    sources = (models.target, options.traineddata), (models.reader, options.continue_from)
    for source, name in sources:
        if source:
            wanted = {key: data for key, data in source.components.items() if key not in components}
            components |= renumber_dawgs(wanted, source.alphabet.symbols, alphabet.symbols, name)
    is_for_codes = options.pattern and not (options.text or options.lang or options.rehearse)
    if is_for_codes and not components.keys().isdisjoint(DAWG_SUFFIXES):
        log.info("The dictionaries are left out, since they would turn codes into words.")
        components = {key: data for key, data in components.items() if key not in DAWG_SUFFIXES}
    if options.wordlist:
        if options.replace_words:
            components.pop(WORDS, None)
        words = read_words(Path(options.wordlist))
        components |= dictionary_for(words, alphabet.symbols, components, options.wordlist)
    elif generator and generator.words and WORDS not in components:
        log.info("The model gets a dictionary of the text's words. --wordlist gives another.")
        components |= dictionary_for(generator.words, alphabet.symbols, components, "The text")
    return components
