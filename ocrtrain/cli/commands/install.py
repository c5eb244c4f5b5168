import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("install")
@click.argument("model", type=PATH)
@click.option("--name", help="What `tesseract -l` will call it. Default: the file's name.")
@click.option("--tessdata_dir", type=PATH, help="Default: where `tesseract` looks for models.")
@click.option("--replace", is_flag=True, help="Replace a model of that name, and keep a copy.")
def command(model: Path, **options: Any) -> None:
    """Put a model where `tesseract -l NAME` finds it.

    \b
    Example:
      ocrtrain install out/book.traineddata
      tesseract page.png page -l book pdf
    """
    from ocrtrain.jobs.install import install

    done = install(model, **options)
    folder = [] if done.in_default_folder else ["--tessdata-dir", str(options["tessdata_dir"])]
    words = ["tesseract", "page.png", "page", *folder, "-l", done.name, "pdf"]
    usage = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    state = "installed" if done.changed else "this model was installed already"
    click.echo(f"{done.path}: {state}. Use it as in:\n  {usage}")
