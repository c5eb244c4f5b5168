"""Models, their parts, and network specs."""

import itertools
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from fuzz_targets import Target
from fuzz_targets.documents import zipped
from ocrtrain.formats import models
from ocrtrain.formats.checkpoint import Checkpoint, write_checkpoint
from ocrtrain.formats.tesseract import config, dawg, dictionaries, unicharset
from ocrtrain.formats.tesseract.traineddata import Traineddata
from ocrtrain.jobs.info import describe_file
from ocrtrain.network import vgsl
from ocrtrain.network.initialise import initial_weights
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import read_text
from ocrtrain.text import recoding

SPEC = "[1,4,0,1 Ct3,3,1 Mp2,2 Lfys1 (Lbx1 R2Lrx1) S1,1 O1c1]"


def small_model() -> Model:
    alphabet = recoding.alphabet_for("ab")
    network = vgsl.parse(SPEC, alphabet.classes)
    model = Model(network, initial_weights(network, 0, np.random.default_rng(0)), alphabet)
    words = dictionaries.dictionary_for(["ab", "ba", "bab"], alphabet.symbols, {}, "words")
    return replace(model, components=words)


def float_and_int_components() -> list[dict[str, bytes]]:
    model = small_model()
    return [models.model_components(model), models.model_components(model.as_int())]


def load_and_save(path: Path) -> None:
    describe_file(path)
    models.model_components(models.load_model(path))


def use_unicharset(path: Path) -> None:
    symbols = unicharset.parse_unicharset(path.read_bytes(), path)
    unicharset.unicharset_to_bytes(symbols)
    recoding.compressing(recoding.with_specials(symbols))


def list_words(path: Path) -> None:
    list(itertools.islice(dawg.parse_dawg(path.read_bytes(), path).words(path), 1000))


def fit_config(path: Path) -> None:
    once = config.trained_config({"config": path.read_bytes()}, "a中")
    if config.overruling_settings(once) or config.trained_config({"config": once}, "a中") != once:
        raise AssertionError("the config of a trained model is not settled")


def describe_spec(path: Path) -> None:
    vgsl.describe(vgsl.parse(read_text(path), 5))


def traineddata_seeds(_: Path) -> list[bytes]:
    kinds = float_and_int_components()
    archive = zipped({f"a.{suffix}": data for suffix, data in kinds[0].items()}, zipfile.ZIP_STORED)
    return [*(Traineddata(parts).to_bytes() for parts in kinds), archive]


def lstm_seeds(_: Path) -> list[bytes]:
    return [parts["lstm"] for parts in float_and_int_components()]


def unicharset_seeds(_: Path) -> list[bytes]:
    symbols = [*small_model().alphabet.symbols, "한", "中", "(", "कि"]
    return [unicharset.unicharset_to_bytes(symbols)]


def recoder_seeds(_: Path) -> list[bytes]:
    return [models.model_components(small_model())["lstm-recoder"]]


def dawg_seeds(_: Path) -> list[bytes]:
    return [small_model().components[dictionaries.WORDS]]


def checkpoint_seeds(folder: Path) -> list[bytes]:
    write_checkpoint(folder / "seed", Checkpoint(small_model(), {"lines": 1}))
    return [(folder / "seed").read_bytes()]


def config_seeds(_: Path) -> list[bytes]:
    return [b"# A note\ntessedit_char_blacklist\t1\r\ntessedit_ocr_engine_mode 1\nchop_enable F"]


def spec_seeds(_: Path) -> list[bytes]:
    return [SPEC.encode(), b"1,1,0,9[Rx[Lfx2] Ry Cr1,1,2 O1c5]"]


TARGETS = [
    Target("traineddata", "a.traineddata", load_and_save, traineddata_seeds),
    Target("lstm", "a.lstm", describe_file, lstm_seeds),
    Target("unicharset", "a.unicharset", use_unicharset, unicharset_seeds),
    Target("recoder", "a.lstm-recoder", describe_file, recoder_seeds),
    Target("dawg", "a.lstm-word-dawg", list_words, dawg_seeds),
    Target("checkpoint", "a.checkpoint", load_and_save, checkpoint_seeds),
    Target("config", "a.config", fit_config, config_seeds),
    Target("vgsl", "a.spec", describe_spec, spec_seeds),
]
