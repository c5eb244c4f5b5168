"""The options of a training run. docs/command-line.md says more of each."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ocrtrain.errors import UsageError
from ocrtrain.options import Kind, option
from ocrtrain.rendering.options import PHOTO, TEXT_AND_FONTS, SharedOptions
from ocrtrain.runtime.files import PathLike

if TYPE_CHECKING:
    from ocrtrain.data.sources import Source

# Parts of a run's identity. Checkpoints store them by these names.
TRAINING_LINES, EVAL_LINES = "the training lines", "the eval lines"
START_MODEL, GIVEN_ALPHABET, NETWORK = "--continue_from", "the given alphabet", "--net_spec"


def require_device(name: str) -> None:
    if not re.fullmatch(r"cpu|torch-cpu|mps|cuda(:\d+)?", name):
        raise UsageError(f"--device must be cpu, cuda, cuda:N, mps or torch-cpu, not {name!r}.")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(SharedOptions):
    """None stands for "not given", or for a default that depends on the run."""

    train_listfile: "Source | None" = option(
        Kind.SOURCE,
        "The lines: a folder, list, .records, .lstmf or XML.",
        is_input=True,
        identity=TRAINING_LINES,
    )
    model_output: PathLike = option(
        Kind.NAME, "The start of the names of all results.", default="lstmtrain", metavar="BASE"
    )
    eval_listfile: "Source | None" = option(
        Kind.SOURCE, "Lines by which the best model is chosen.", is_input=True, identity=EVAL_LINES
    )
    holdout: bool = option(
        Kind.SWITCH,
        "Without --eval_listfile, set 5 % of the lines aside.",
        default=True,
        identity=EVAL_LINES,
    )
    char_map: PathLike | None = option(
        Kind.PATH,
        "Rows of FROM TO: replacements made in every text.",
        is_input=True,
        identity=TRAINING_LINES,
    )
    accept_engine_output: bool = option(
        Kind.SWITCH,
        "Take an OCR engine's own hOCR, ALTO, PAGE or text files as truth.",
        default=False,
        identity=TRAINING_LINES,
    )
    keep_mismatches: bool = option(
        Kind.SWITCH, "Train on lines whose text cannot be their image's, too.", default=False
    )
    max_image_mb: float | None = option(
        Kind.NUMBER,
        "Memory for decoded images. Default: 250.",
        flags=("--max_image_MB",),
        within=(0, math.inf),
    )
    rehearse: bool = option(
        Kind.SWITCH,
        "Mix in rendered lines of the start model's own language.",
        default=False,
        identity=TEXT_AND_FONTS,
    )
    rendered_share: float | None = option(
        Kind.NUMBER, "The share of rendered lines among real ones."
    )

    teacher: PathLike | None = option(
        Kind.PATH,
        "A model whose readings stand in for the texts that lines lack.",
        metavar="MODEL",
        is_input=True,
        identity="--teacher",
    )

    # The model to start from
    continue_from: PathLike | None = option(
        Kind.PATH,
        "A .traineddata, .lstm, checkpoint or installed language to fine-tune.",
        metavar="MODEL",
        is_input=True,
        identity=START_MODEL,
    )
    old_traineddata: PathLike | None = option(
        Kind.PATH,
        "The alphabet of an .lstm or stock checkpoint.",
        is_input=True,
        only_at_start=True,
    )
    traineddata: PathLike | None = option(
        Kind.PATH,
        "The alphabet to train towards, with its dictionaries.",
        is_input=True,
        identity=GIVEN_ALPHABET,
    )
    unicharset: PathLike | None = option(
        Kind.PATH,
        "The same, as a bare unicharset.",
        flags=("-U", "--U", "--unicharset"),
        is_input=True,
        identity=GIVEN_ALPHABET,
    )
    script_dir: PathLike | None = option(
        Kind.PATH, "The folder of radical-stroke.txt, for coding Han.", only_at_start=True
    )
    wordlist: PathLike | None = option(
        Kind.PATH, "Words to add to the model's dictionary.", is_input=True, identity="--wordlist"
    )
    replace_words: bool = option(
        Kind.SWITCH, "Make --wordlist the whole dictionary.", default=False, only_at_start=True
    )
    net_spec: str | None = option(
        Kind.TEXT, "tiny, small, default (tesstrain's), large, or VGSL.", identity=NETWORK
    )
    append_index: int | None = option(
        Kind.INTEGER,
        "Keep the layers up to this one, and put --net_spec on top.",
        identity="--append_index",
    )
    freeze_index: int | None = option(Kind.INTEGER, "Leave the layers up to this one unchanged.")
    random_start: bool = option(
        Kind.SWITCH,
        "Start a new network from random weights, not from those that come with ocrtrain.",
        default=False,
        only_at_start=True,
    )
    weight_range: float | None = option(
        Kind.NUMBER,
        "Start uniform in this range. Default: scaled to each layer.",
        within=(1e-6, 10),
        only_at_start=True,
    )
    as_int: bool = option(
        Kind.SWITCH,
        "Train for Tesseract's 8-bit arithmetic, and write an int model.",
        flags=("--int",),
        default=False,
        identity="--int",
    )

    # How long
    max_iterations: int = option(
        Kind.INTEGER, "Lines to train on. 0: until no better. -n: n passes.", default=0
    )
    target_error_rate: float | None = option(
        Kind.NUMBER, "Stop when the eval CER, in percent, is this low.", within=(-math.inf, 100)
    )
    eval_interval: int | None = option(
        Kind.INTEGER, "Lines between evaluations.", within=(1, math.inf)
    )

    # The recipe
    learning_rate: float | None = option(
        Kind.NUMBER, "Default: 0.002 from scratch, 0.0001 to fine-tune.", within=(1e-12, 1)
    )
    momentum: float | None = option(Kind.NUMBER, "Default: 0.85.", within=(0, 1))
    adam_beta: float | None = option(Kind.NUMBER, "Default: 0.99.", within=(0, 1))
    batch_size: int | None = option(
        Kind.INTEGER, "Lines per update. Default: 4 to 32, by the run.", within=(1, 1e6)
    )
    augment: bool = option(Kind.SWITCH, "Vary the images at random.", default=True)
    exact_gradients: bool = option(
        Kind.SWITCH, "Do not sample the small ones. Slower.", default=False
    )
    sequential_training: bool = option(Kind.SWITCH, "Take the lines in order.", default=False)
    randomly_rotate: bool = option(Kind.SWITCH, "Turn half the lines upside down.", default=False)

    # Where
    device: str = option(Kind.TEXT, "cpu, cuda, cuda:N, mps or torch-cpu.", default="cpu")
    bf16: bool = option(Kind.SWITCH, "Train in bfloat16 on a torch device.", default=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_device(self.device)
        if contradiction := next(self._contradictions(), None):
            raise UsageError(contradiction)

    @property
    def renders(self) -> bool:
        return self.composes or self.rehearse

    @property
    def composes(self) -> bool:
        return bool(self.text or self.lang or self.pattern)

    def _contradictions(self) -> Iterator[str]:
        has_lines, share = self.train_listfile is not None, self.rendered_share
        if not (has_lines or self.composes):
            yield (
                "There is nothing to train on. Give --train_listfile, --text or --lang, "
                "or else --pattern."
            )
        if self.teacher and not has_lines:
            yield "--teacher needs --train_listfile, with line images for it to read."
        if self.degradation == PHOTO and not (self.renders or self.augment):
            yield "--degradation photo is a way to augment these lines. Leave out --no_augment."
        if self.append_index is not None and not (self.continue_from and self.net_spec):
            yield "--append_index needs --continue_from for the old layers, --net_spec for the new."
        if self.freeze_index is not None and not self.continue_from:
            yield "--freeze_index needs --continue_from: frozen layers must be trained ones."
        if self.rehearse and not self.continue_from:
            yield "--rehearse needs --continue_from, the model whose alphabet is rehearsed."
        if self.old_traineddata and not self.continue_from:
            yield "--old_traineddata describes --continue_from, which is not given."
        if self.replace_words and not self.wordlist:
            yield "--replace_words needs --wordlist."
        if self.traineddata and self.unicharset:
            yield "Give the alphabet by --traineddata or -U, not both."
        if (self.font or self.vertical or share is not None) and not self.renders:
            yield (
                "--font, --vertical and --rendered_share need --text, --lang, --pattern "
                "or --rehearse."
            )
        if share is not None and not (has_lines and 0 < share < 1):
            yield (
                "--rendered_share must lie between 0 and 1, "
                "and needs --train_listfile for the rest."
            )
        if self.max_iterations < 0 and not has_lines:
            yield "A negative --max_iterations counts passes, and needs --train_listfile."
        if self.bf16 and self.device == "cpu":
            yield "--bf16 needs --device cuda or torch-cpu."
