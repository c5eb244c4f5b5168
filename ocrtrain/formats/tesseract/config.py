"""The config component: rows of `name value`, which Tesseract applies when it loads the model."""

import logging
from collections.abc import Collection, Mapping

import regex

# What Tesseract must be told for some scripts, whatever the network has learnt.
_SETTINGS = {
    # Or it prints a space after each character.
    "preserve_interword_spaces 1": r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]",
    # Or it drops whole lines as noise, for having many small marks and few large shapes.
    "pageseg_devanagari_split_strategy 1": r"\p{Devanagari}",
    "textord_noise_rejrows 0": r"\p{Arabic}",
}
# The share of an alphabet from which a script counts as the model's own.
_LEAST_SHARE = 0.2

log = logging.getLogger(__name__)


def config_for(symbols: Collection[str], config: bytes) -> bytes:
    """`config`, with the settings that these symbols need and that it does not mention."""
    for setting, script in _SETTINGS.items():
        count = sum(map(bool, map(regex.compile(script).match, symbols)))
        if count >= _LEAST_SHARE * len(symbols) and setting.split()[0].encode() not in config:
            log.info("The model's config gets `%s`, which Tesseract needs for its script.", setting)
            config = b"".join(row + b"\n" for row in [*config.splitlines(), setting.encode()])
    return config


def with_settings(config: bytes, settings: Mapping[str, str]) -> bytes:
    """Tesseract obeys the last row that names a setting."""
    rows = [*config.splitlines(), *(f"{name} {value}".encode() for name, value in settings.items())]
    return b"".join(row + b"\n" for row in rows)
