"""The options of a training run. docs/command-line.md says what each one does."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields

from ocrtrain.data.sources import Source
from ocrtrain.errors import UsageError
from ocrtrain.runtime.files import PathLike


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    model_output: PathLike
    # Lines
    train_listfile: Source | None = None
    eval_listfile: Source | None = None
    holdout: bool = True
    char_map: PathLike | None = None
    max_image_mb: float | None = None
    # Lines rendered on the way
    text: PathLike | None = None
    lang: str | None = None
    font: Sequence[PathLike] = ()
    rehearse: bool = False
    rendered_share: float | None = None
    vertical: bool = False
    # The model to start from
    net_spec: str | None = None
    continue_from: PathLike | None = None
    old_traineddata: PathLike | None = None
    traineddata: PathLike | None = None
    unicharset: PathLike | None = None
    script_dir: PathLike | None = None
    wordlist: PathLike | None = None
    append_index: int | None = None
    freeze_index: int | None = None
    weight_range: float | None = None
    # How long
    max_iterations: int = 0
    target_error_rate: float | None = None
    eval_interval: int | None = None
    # The recipe. None stands for a default that depends on the run.
    learning_rate: float | None = None
    momentum: float | None = None
    adam_beta: float | None = None
    batch_size: int | None = None
    augment: bool = True
    exact_gradients: bool = False
    sequential_training: bool = False
    randomly_rotate: bool = False
    seed: int = 0
    # Where
    device: str = "cpu"
    bf16: bool = False
    threads: int | None = None

    def __post_init__(self) -> None:
        for name, least, beyond in (
            ("learning_rate", 1e-12, 1),
            ("momentum", 0, 1),
            ("adam_beta", 0, 1),
            ("weight_range", 1e-6, 10),
            ("batch_size", 1, 1e6),
            ("eval_interval", 1, math.inf),
            ("max_image_mb", 0, math.inf),
            ("target_error_rate", -math.inf, 100),
            ("seed", 0, 2**63),
        ):
            if (value := getattr(self, name)) is not None and not least <= value < beyond:
                raise UsageError(
                    f"--{name} must be at least {least:g} and below {beyond:g}, not {value}."
                )
        if not re.fullmatch(r"cpu|torch-cpu|mps|cuda(:\d+)?", self.device):
            raise UsageError(
                f"--device must be cpu, cuda, cuda:N, mps or torch-cpu, not {self.device!r}."
            )
        for broken, message in self._contradictions():
            if broken:
                raise UsageError(message)

    @property
    def renders(self) -> bool:
        return bool(self.text or self.lang or self.rehearse)

    def described(self) -> dict[str, str]:
        """The options that differ from their defaults, for people."""

        def show(value: object) -> str:
            if not isinstance(value, list | tuple):
                return str(value)
            return f"{len(value)} items" if len(value) > 20 else " ".join(map(show, value))

        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: show(value) for field, value in values if value != field.default}

    def _contradictions(self) -> list[tuple[object, str]]:
        appends, share = self.append_index is not None, self.rendered_share
        return [
            (self.train_listfile is None and not (self.text or self.lang),
             "There is nothing to train on. Give --train_listfile, --text or --lang."),
            (appends and not (self.continue_from and self.net_spec),
             "--append_index needs --continue_from for the old layers, --net_spec for the new."),
            (self.freeze_index is not None and not self.continue_from,
             "--freeze_index needs --continue_from: frozen layers must be trained ones."),
            (self.rehearse and not self.continue_from,
             "--rehearse needs --continue_from, the model whose alphabet is rehearsed."),
            (self.old_traineddata and not self.continue_from,
             "--old_traineddata describes --continue_from, which is not given."),
            (self.traineddata and self.unicharset,
             "Give the alphabet by --traineddata or -U, not both."),
            ((self.font or self.vertical or share is not None) and not self.renders,
             "--font, --vertical and --rendered_share need --text, --lang or --rehearse."),
            (share is not None and (self.train_listfile is None or not 0 < share < 1),
             "--rendered_share must lie between 0 and 1, and needs --train_listfile for the rest."),
            (self.max_iterations < 0 and self.train_listfile is None,
             "A negative --max_iterations counts passes, and needs --train_listfile."),
            (self.bf16 and self.device == "cpu", "--bf16 needs --device cuda or torch-cpu."),
        ]  # fmt: skip
