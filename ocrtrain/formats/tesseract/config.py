"""The config component: rows of `name value`, which Tesseract applies when it loads the model.

`trained_config` decides which rows a trained model has. docs/training-data.md lists the settings
of the official models, and what becomes of each.
"""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import regex

from ocrtrain.formats.tesseract.traineddata import LEGACY_SUFFIXES
from ocrtrain.network.model import Model

SUBLANGUAGES = "tessedit_load_sublangs"
# Each names the ending of a file that lies beside the model and has the model's name.
FILE_ENDINGS = ("user_words_suffix", "user_patterns_suffix")

_ENGINE_MODE, _NETWORK_ONLY = "tessedit_ocr_engine_mode", "1"
# With these settings, `tesseract` would print something other than what the network was trained to
# read. All others stay: they concern finding the lines, or only the legacy engine.
_DROPPED = {
    "tessedit_char_blacklist": "it would keep `tesseract` from printing these characters",
    "tessedit_char_whitelist": "it would keep `tesseract` from printing other characters",
    "tessedit_char_unblacklist": "there is no blacklist for it to change",
    SUBLANGUAGES: "that model would overrule this one (`tesseract -l A+B` still uses two)",
    "tessedit_pageseg_mode": "it would override the --psm that `tesseract` is given",
    _ENGINE_MODE: "the legacy engine would read in place of the network",
    **dict.fromkeys(FILE_ENDINGS, "it names a file that belongs to another model"),
}


class _ScriptSetting(NamedTuple):
    name: str
    value: str
    script: str
    # It is needed if more than this share of the alphabet is in the script.
    share: float


_SCRIPT_SETTINGS = (
    # Without it, `tesseract` prints a space after each character of these scripts.
    _ScriptSetting(
        "preserve_interword_spaces", "1", r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]", 0
    ),
    # Without these, it takes lines with many small marks and few large shapes for noise.
    _ScriptSetting("pageseg_devanagari_split_strategy", "1", r"\p{Devanagari}", 0.2),
    _ScriptSetting("textord_noise_rejrows", "0", r"\p{Arabic}", 0.2),
)

log = logging.getLogger(__name__)


def parse_config(config: bytes) -> dict[str, str]:
    """The settings by name. Like Tesseract, it obeys the last row that names one."""
    return dict(filter(None, map(_setting_in, config.splitlines())))


def _setting_in(row: bytes) -> tuple[str, str] | None:
    if not row.strip() or row.startswith(b"#"):
        return None
    name, *value = row.decode(errors="replace").split(maxsplit=1) or [""]
    return name, "".join(value).strip()


def with_settings(config: bytes, settings: Mapping[str, str]) -> bytes:
    """`config` with these rows at its end, where they override any earlier ones."""
    rows = [*config.splitlines(), *(f"{name} {value}".encode() for name, value in settings.items())]
    return b"".join(row + b"\n" for row in rows)


def overruling_settings(config: bytes) -> dict[str, str]:
    """The settings that make `tesseract` print something else than the network reads."""
    return {
        name: value
        for name, value in parse_config(config).items()
        if name in _DROPPED and (name, value) != (_ENGINE_MODE, _NETWORK_ONLY)
    }


def trained_config(components: Mapping[str, bytes], symbols: Collection[str]) -> bytes:
    """The config with which `tesseract` prints what the network reads, in these `symbols`.

    It is the one among `components`, less the settings that would overrule the network, plus
    those that the script needs. Applying it a second time changes nothing.
    """
    config = components.get("config", b"")
    if unwanted := overruling_settings(config):
        rows = config.splitlines(keepends=True)
        config = b"".join(row for row in rows if (_setting_in(row) or [""])[0] not in unwanted)
    needed = {
        setting.name: setting.value
        for setting in _SCRIPT_SETTINGS
        if sum(bool(regex.match(setting.script, s)) for s in symbols) > setting.share * len(symbols)
    }
    # If the legacy engine's parts are there, `tesseract` gives some words to it by default.
    if not components.keys().isdisjoint(LEGACY_SUFFIXES):
        needed[_ENGINE_MODE] = _NETWORK_ONLY
    present = parse_config(config)
    missing = {name: value for name, value in needed.items() if name not in present}
    return with_settings(config, missing) if missing else config


def with_trained_config(model: Model) -> Model:
    """`model` with its `trained_config`. Every change is logged."""
    old = model.components.get("config", b"")
    new = trained_config(model.components, model.alphabet.readable.values())
    if new == old:
        return model
    for name, value in overruling_settings(old).items():
        log.info("The model's config loses `%s %s`: %s.", name, value, _DROPPED[name])
    for name, value in parse_config(new).items():
        if parse_config(old).get(name) != value:
            log.info("The model's config gets `%s %s`, which `tesseract` needs.", name, value)
    return replace(model, components=with_config(model.components, new))


def with_config(components: Mapping[str, bytes], config: bytes) -> dict[str, bytes]:
    """An empty config is left out, since a .traineddata cannot hold an empty component."""
    others = {suffix: data for suffix, data in components.items() if suffix != "config"}
    return others | {"config": config} if config else others


def note_overruling_settings(model: Model) -> None:
    """For commands that run the network alone, and so do not obey these settings."""
    if settings := overruling_settings(model.components.get("config", b"")):
        log.info(
            "This is what the network reads. `tesseract` may print otherwise, since the model's "
            "config has %s. `eval --pages` obeys that.",
            ", ".join(f"`{name} {value}`" for name, value in settings.items()),
        )
