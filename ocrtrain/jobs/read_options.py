"""The options of `read`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocrtrain.errors import UsageError
from ocrtrain.options import Kind, Options, option, same_as
from ocrtrain.runtime.files import PathLike
from ocrtrain.training.setup.options import TrainOptions


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    output: PathLike = option(
        Kind.NAME, "The book goes to BASE.txt, BASE.pdf and so on.", metavar="BASE"
    )
    model: PathLike = option(
        Kind.NAME,
        "A file or an installed language, or A+B for two scripts. Default: print.",
        default="print",
        metavar="MODEL",
    )
    format: Sequence[str] = option(
        Kind.TEXTS,
        "txt, pdf, alto, page or hocr. May be repeated. Default: txt.",
        default=("txt",),
        metavar="FORMAT",
    )
    reflow: bool = option(
        Kind.SWITCH, "Give the text as paragraphs, and not as printed lines.", default=False
    )
    lines: PathLike | None = option(
        Kind.PATH, "The line folder with your corrections. Default: the one beside the model."
    )
    page_range: str | None = option(
        Kind.TEXT, "Such as 1-20,25,40-. Default: every page.", metavar="RANGE"
    )
    psm: int | None = option(
        Kind.INTEGER,
        "Tesseract's page segmentation mode, 3 to 6. Default: the line folder's, or 3.",
        within=(3, 7),
    )
    threads: int | None = same_as(TrainOptions, "threads")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.output:
            raise UsageError(
                "Give --output, the start of the names of the results, such as out/book."
            )
        if not self.format:
            raise UsageError("Give at least one --format, such as txt.")
        require_text_for_reflow(self.format, reflow=self.reflow)


def require_text_for_reflow(formats: Sequence[str], *, reflow: bool) -> None:
    if reflow and "txt" not in formats:
        raise UsageError("--reflow is for plain text. Add --format txt.")
