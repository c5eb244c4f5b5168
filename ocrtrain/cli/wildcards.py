"""Expands `*`, `?` and `~` in file names, which the shells of Windows leave to each program.

click would do that to every word, also to a `--pattern`, and would take the brackets of a
`--net_spec` or of a folder's name for a set of letters.
"""

import glob
import itertools
import os
from collections.abc import Sequence

import click

# The values of this flag may be names of fonts as well as files.
_FONT = "font"


def expand_wildcards(command: click.Command, words: Sequence[str]) -> list[str]:
    text_flags = {
        _spelling(flag)
        for option in command.params
        if isinstance(option, click.Option) and not option.is_flag
        if not isinstance(option.type, click.Path) and option.name != _FONT
        for flag in option.opts
    }
    expanded = []
    for before, word in itertools.pairwise(["", *words]):
        name = os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word  # noqa: PTH111
        if before.startswith("-") and _spelling(before) in text_flags:
            expanded.append(name)
        else:
            expanded += _matches(name) or [name]
    return expanded


def _spelling(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_").lower()


def _matches(name: str) -> list[str]:
    if "*" not in name and "?" not in name:
        return []
    return sorted(glob.glob(name.replace("[", "[[]"), recursive=True))  # noqa: PTH207
