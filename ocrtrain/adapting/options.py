"""The options of `adapt`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ocrtrain.errors import UsageError
from ocrtrain.jobs.read_options import ReadOptions, require_text_for_reflow
from ocrtrain.options import Kind, Options, option, same_as
from ocrtrain.runtime.files import PathLike
from ocrtrain.training.setup.options import TrainOptions, require_device

if TYPE_CHECKING:
    from ocrtrain.data.sources import Source


@dataclass(frozen=True, kw_only=True)
class AdaptOptions(Options):
    model: Sequence[PathLike] = option(
        Kind.NAMES,
        "The start: a file, print, an installed language, or A+B for two scripts. Of several, the "
        "best is taken. Default: the best of print and the installed ones.",
        default=(),
        metavar="MODEL",
    )
    model_output: PathLike = option(
        Kind.NAME, "Lines go to BASE.lines, and the model to BASE.traineddata.", metavar="BASE"
    )
    text: PathLike | None = option(
        Kind.PATH, "The book's text, or a folder of texts. It becomes ground truth.", is_input=True
    )
    text_layer: bool = option(
        Kind.SWITCH, "Take that text from the PDF. It may be old OCR.", default=False
    )
    train_listfile: "Source | None" = option(
        Kind.SOURCE, "True lines of this book, besides those in BASE.lines.", is_input=True
    )
    char_map: PathLike | None = option(
        Kind.PATH,
        "Rows of FROM TO: what the model is to write instead, such as s for ſ.",
        is_input=True,
    )
    format: Sequence[str] = option(
        Kind.TEXTS,
        "Also write the book, as `read` does: txt, pdf, alto, page or hocr. May be repeated.",
        default=(),
        metavar="FORMAT",
    )
    reflow: bool = same_as(ReadOptions, "reflow")
    accept_engine_output: bool = same_as(TrainOptions, "accept_engine_output")
    page_range: str | None = option(
        Kind.TEXT, "Such as 1-20,25,40-. Default: every page.", metavar="RANGE"
    )
    psm: int = option(
        Kind.INTEGER, "Tesseract's page segmentation mode, 3 to 6.", default=3, within=(3, 7)
    )
    max_iterations: int | None = option(
        Kind.INTEGER,
        "Lines and pieces of lines to train on. Default: 3,900 to 24,000, by the book.",
        within=(24, math.inf),
    )
    seed: int = same_as(TrainOptions, "seed")
    device: str = same_as(TrainOptions, "device")
    threads: int | None = same_as(TrainOptions, "threads")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_device(self.device)
        require_text_for_reflow(self.format, reflow=self.reflow)
        if not self.model_output:
            raise UsageError("Give --model_output, the start of the names of all results.")
        if self.text is not None and self.text_layer:
            raise UsageError("Give --text or --text_layer, not both.")
