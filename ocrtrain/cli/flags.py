"""Flags written as Tesseract's tools take them, and the options that commands share."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ocrtrain.cli.stock_flags import LEGACY_FLAGS, idle_flags
from ocrtrain.options import Kind, Options
from ocrtrain.training.setup.options import TrainOptions

Function = TypeVar("Function", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)
# These take every word up to the next flag.
_GREEDY = ("--font",)


class Command(click.Command):
    """Accepts flags as the stock tools do: - for _, one dash for two, any case, --flag=true."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {
            _key(name): (name, option)
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for name in (*option.opts, *option.secondary_opts)
            if len(name) > 2
        }
        rewritten: list[str] = []
        last, awaits_value = "", False
        for position, word in enumerate(args):
            flag, equals, value = word.partition("=")
            if word == "--":
                rewritten += args[position:]
                break
            if awaits_value or not (word.startswith("-") and _key(flag) in options):
                more = last in _GREEDY and not awaits_value and not word.startswith("-")
                rewritten += [last, word] if more else [word]
                awaits_value = False
                continue
            last, option = options[_key(flag)]
            awaits_value = not (option.is_flag or equals)
            if not (option.is_flag and equals):
                rewritten.append(last + equals + value)
            elif click.BOOL.convert(value, option, ctx):
                rewritten.append(last)
            else:
                rewritten += (
                    option.opts[:1] if last in option.secondary_opts else option.secondary_opts[:1]
                )
        return super().parse_args(ctx, rewritten)


def _key(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_").lower()


def command(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    return click.command(name, cls=Command)


def declared(options: type[Options], *names: str) -> Callable[[Function], Function]:
    """Adds a flag for each named field of `options`, or for all, with the inherited ones last."""
    own_first = sorted(options.declared(), key=lambda name: name not in options.__annotations__)

    def decorate(function: Function) -> Function:
        for name in reversed(names or own_first):
            function = _flag(options, name)(function)
        return function

    return decorate


def _flag(options: type[Options], name: str) -> Callable[[Function], Function]:
    option, default = options.declared()[name], options.defaults()[name]
    spellings = option.flags or (f"--{name}/--no_{name}" if default is True else f"--{name}",)
    least = option.within[0]
    settings: dict[Kind, dict[str, Any]] = {
        Kind.SWITCH: {"is_flag": True},
        Kind.INTEGER: {"type": int},
        Kind.NUMBER: {"type": click.FloatRange(0) if least == 0 else float},
        Kind.PATH: {"type": PATH},
        Kind.SOURCE: {"type": PATH, "metavar": "SOURCE"},
        Kind.TEXTS: {"multiple": True},
        Kind.NAMES: {"multiple": True},
        Kind.FEATURES: {"callback": _features},
    }
    metavar = option.metavar or "|".join(option.choices) or None
    common = {"default": default, "help": option.help, "metavar": metavar}
    return click.option(*spellings, name, **common | settings.get(option.kind, {}))


def _features(_: click.Context, __: click.Parameter, value: str | None) -> dict[str, int]:
    features = {}
    for word in (value or "").replace(",", " ").split():
        if not (match := re.fullmatch(r"([+-]?)(\w{4})(?:=(\d{1,3}))?", word, re.ASCII)):
            raise click.BadParameter(f"{word!r} is not like smcp, -liga or salt=2.")
        features[match[2]] = int(match[3] or match[1] != "-")
    return features


legacy_flags = idle_flags(LEGACY_FLAGS)
threads = declared(TrainOptions, "threads")
char_map = declared(TrainOptions, "char_map")
accept_engine_output = declared(TrainOptions, "accept_engine_output")
max_image_mb = declared(TrainOptions, "max_image_mb")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
as_tesseract = click.option(
    "--as_tesseract",
    metavar="VERSION",
    help="Pad images with the noise of this release, such as 5.3.0. Default: 5.5.1 and later.",
)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))
