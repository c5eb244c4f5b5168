"""Makes a command accept all the flags of the stock tool that it stands in for."""

import copy
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)


class IdleFlag(NamedTuple):
    """A flag of a stock tool that changes nothing here."""

    reason: str
    is_switch: bool = False
    # Values that ask for what ocrtrain does anyway. Giving one of them causes no notice.
    anyway: tuple[str | bool, ...] = ("", "0", False)


_FOR_LEGACY_TOOLS = IdleFlag("it belongs to Tesseract's legacy tools")
# The stock tools are linked with the legacy trainer, and so accept its flags.
LEGACY_FLAGS = dict.fromkeys(
    (
        "debug_level",
        "load_images",
        "configfile",
        "output_trainer",
        "test_ch",
        "fonts_dir",
        "fontconfig_tmpdir",
        "clusterconfig_min_samples_fraction",
        "clusterconfig_max_illegal",
        "clusterconfig_independence",
        "clusterconfig_confidence",
    ),
    _FOR_LEGACY_TOOLS,
)
# The legacy trainer's flags of one letter, which name files. Only the launchers of `shims` accept
# them.
LEGACY_FILES = dict.fromkeys("DFXUO", _FOR_LEGACY_TOOLS)


def idle_flags(idle: Mapping[str, IdleFlag]) -> Callable[[Function], Function]:
    """A decorator that makes a command accept these flags, and say why they do nothing."""

    def decorate(function: Function) -> Function:
        for name, flag in idle.items():
            function = click.option(_spelling(name, flag), **_settings(name, flag))(function)
        return function

    return decorate


def with_idle_flags(command: click.Command, idle: Mapping[str, IdleFlag]) -> click.Command:
    """A copy of `command` that also accepts those of these flags that it does not have."""
    known = {name for parameter in command.params for name in parameter.opts}
    extended = copy.copy(command)
    extended.params = list(command.params)
    return idle_flags({name: idle[name] for name in idle if f"--{name}" not in known})(extended)


def _spelling(name: str, flag: IdleFlag) -> str:
    return f"--{name}/--no_{name}" if flag.is_switch else f"--{name}"


def _settings(name: str, flag: IdleFlag) -> dict[str, Any]:
    def notice(_context: click.Context, _option: click.Parameter, value: object) -> None:
        if value is not None and value not in flag.anyway:
            log.info("--%s has no effect: %s.", name, flag.reason)

    return {"default": None, "hidden": True, "expose_value": False, "callback": notice}


def without_empty_values(command: click.Command, words: Sequence[str]) -> list[str]:
    """Drops flags with an empty value, which the stock tools take as not given.

    Here `--eval_listfile ""` would be a path, and name the current folder.
    """
    takes_a_value = {
        name.lstrip("-")
        for option in command.params
        if isinstance(option, click.Option) and not option.is_flag
        for name in option.opts
    }

    def is_flag(word: str) -> bool:
        return word.startswith("-") and word.lstrip("-") in takes_a_value

    kept: list[str] = []
    for word in words:
        if not word and kept and is_flag(kept[-1]):
            kept.pop()
        elif not (word.endswith("=") and is_flag(word[:-1])):
            kept.append(word)
    return kept
