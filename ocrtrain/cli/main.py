"""The `ocrtrain` command: finds the subcommand, and turns failures into messages and statuses."""

import atexit
import contextlib
import faulthandler
import gc
import importlib
import io
import logging
import os
import pkgutil
import sys
from typing import Any

import click

from ocrtrain.cli import commands
from ocrtrain.cli.wildcards import expand_wildcards
from ocrtrain.errors import OcrtrainError, UsageError
from ocrtrain.version import __version__

COMMANDS = tuple(module.name for module in pkgutil.iter_modules(commands.__path__))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = ("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()
        # A progress bar must be lifted out of the way.
        if bars := sys.modules.get("tqdm"):
            bars.tqdm.write(message, sys.stderr)
        else:
            click.echo(message, err=True)


class _Failure(click.ClickException):
    pass


class _BadUsage(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and os.name == "nt":
            words = expand_wildcards(command, words)
        return name, command, words

    def invoke(self, ctx: click.Context) -> Any:
        log, handler = logging.getLogger("ocrtrain"), _Notices()
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        try:
            return super().invoke(ctx)
        except OcrtrainError as error:
            raise (_BadUsage if isinstance(error, UsageError) else _Failure)(str(error)) from error
        except MemoryError as error:
            raise _Failure(
                "Out of memory. Lower --max_image_MB or --threads, or allow more."
            ) from error
        except ImportError as error:
            raise _Failure(
                f"A library cannot be loaded: {error}. Run `ocrtrain doctor`."
            ) from error
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects.
        except OSError as error:
            raise _Failure(
                f"{error}. Check the path, the permissions and the free space."
            ) from error
        finally:
            log.removeHandler(handler)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def cli() -> None:
    """Train text-line recognisers that stock Tesseract runs.

    \b
    Example:
      ocrtrain train --train_listfile my-lines --model_output out/mymodel
      tesseract page.png stdout --tessdata-dir out -l mymodel
    """


def main() -> None:
    # Our threads use BLAS one call each. Its own pool would only reserve memory for every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Helper processes must not import modules from the current folder either.
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        faulthandler.enable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows pipes default to a legacy code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # numba makes millions of objects as it loads and compiles. Most stay, so collect seldom.
    gc.set_threshold(10_000, 10, 100)
    # Python's last garbage collection would spend a quarter of a second on numba's objects.
    atexit.register(gc.freeze)
    cli(prog_name="ocrtrain", windows_expand_args=False)
