"""Flags written as Tesseract's tools take them, and the options that commands share."""

import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)
# These take every word up to the next flag.
_GREEDY = ("--font",)

log = logging.getLogger(__name__)


class Command(click.Command):
    """Takes - for _, one dash for two, any case, and --flag=true."""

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


def without_effect(
    reasons: Mapping[str, str], switches: tuple[str, ...] = ()
) -> Callable[[Function], Function]:
    """Accept these flags of Tesseract's, and say why they do nothing here."""

    def notice(_: click.Context, option: click.Parameter, value: object) -> None:
        if value not in (None, False, "0", ""):
            log.info("--%s has no effect: %s.", option.name, reasons[str(option.name)])

    def decorate(function: Function) -> Function:
        for name in reasons:
            settings: dict[str, Any] = {"is_flag": True} if name in switches else {}
            function = click.option(
                f"--{name}", hidden=True, expose_value=False, callback=notice, **settings
            )(function)
        return function

    return decorate


# Every stock training tool accepts these.
legacy_flags = without_effect(
    dict.fromkeys(
        (
            *("debug_level", "load_images", "configfile", "output_trainer", "test_ch", "fonts_dir"),
            *(
                "fontconfig_tmpdir",
                "clusterconfig_min_samples_fraction",
                "clusterconfig_max_illegal",
            ),
            *("clusterconfig_independence", "clusterconfig_confidence"),
        ),
        "it belongs to Tesseract's legacy tools",
    )
)
threads = click.option("--threads", type=int, help="Default: every CPU that this process may use.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
char_map = click.option(
    "--char_map", type=PATH, help="Rows of FROM TO: replacements made in every text."
)
max_image_mb = click.option(
    "--max_image_MB", type=click.FloatRange(0), help="Memory for decoded images. Default: 250."
)
as_tesseract = click.option(
    "--as_tesseract",
    metavar="VERSION",
    help="Pad images with the noise of this release, such as 5.3.0. Default: 5.5.1 and later.",
)
font = click.option(
    "--font", multiple=True, metavar="PATH_OR_NAME...", help="Files, folders, families or styles."
)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))
