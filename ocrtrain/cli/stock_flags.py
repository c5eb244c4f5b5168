"""Makes a command take all that the stock tool of its name takes."""

import copy
import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import click

log = logging.getLogger(__name__)


class IdleFlag(NamedTuple):
    """A flag of a stock tool that changes nothing here."""

    reason: str
    is_switch: bool = False
    # What happens anyway. Asking for that needs no notice.
    anyway: tuple[str | bool, ...] = ("", "0")


# Most stock tools are linked with the legacy trainer, and so take its flags.
LEGACY_FILES = dict.fromkeys("DFXUO", IdleFlag("it belongs to Tesseract's legacy tools"))


def with_idle_flags(command: click.Command, idle: Mapping[str, IdleFlag]) -> click.Command:
    """A copy that also takes these, unless it has a flag of the same name."""
    known = {name for parameter in command.params for name in parameter.opts}
    extended = copy.copy(command)
    extended.params = command.params + [
        _option(name, flag) for name, flag in idle.items() if f"--{name}" not in known
    ]
    return extended


def _option(name: str, flag: IdleFlag) -> click.Option:
    def notice(_context: click.Context, _option: click.Parameter, value: object) -> None:
        if value is not None and value not in flag.anyway:
            log.info("--%s has no effect: %s.", name, flag.reason)

    spelling = f"--{name}/--no_{name}" if flag.is_switch else f"--{name}"
    return click.Option([spelling], default=None, hidden=True, expose_value=False, callback=notice)


def without_empty_values(command: click.Command, words: Sequence[str]) -> list[str]:
    """To stock, `--eval_listfile ""` is no list. As a path it would be the current folder."""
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
