import click

from ocrtrain.cli import flags
from ocrtrain.errors import OcrtrainError


@flags.command("doctor")
def command() -> None:
    """Check engines, libraries, fonts and limits. The status is 1 if something is wrong.

    \b
    Example:
      ocrtrain doctor
    """
    from ocrtrain.jobs.doctor import diagnose

    faults = 0
    for subject, text, remedy in diagnose():
        faults += bool(remedy)
        click.echo(
            f"FAULT {subject}: {text}\n      {remedy}" if remedy else f"ok    {subject}: {text}"
        )
    if faults:
        raise OcrtrainError(f"Faults found: {faults}. What to do stands under each.")
