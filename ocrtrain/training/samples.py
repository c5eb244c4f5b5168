"""What a model is trained on, and what it is scored on."""

import enum
from dataclasses import dataclass

from ocrtrain.data.corpus import Corpus
from ocrtrain.data.line import Rejection
from ocrtrain.data.stream import LineMaker


class EvalKind(enum.Enum):
    """What a run is scored on. The value is what messages call its CER."""

    HELD_OUT = "eval CER"
    TRAINING = "CER on the training lines"
    TEACHER = "difference from the teacher"


@dataclass(frozen=True, kw_only=True)
class Samples:
    """Training draws from stored lines, from a generator, or from both."""

    training: Corpus | None = None
    generator: LineMaker | None = None
    # False if the generator cuts its lines from scans, whose texts may be wrong.
    generator_renders: bool = True
    # The best model is chosen by these lines. Without them, the last model is taken.
    evaluation: Corpus | None = None
    kind: EvalKind = EvalKind.HELD_OUT
    # The user has named the eval lines. All of them count then, so that `eval` gives the same CER.
    evaluation_is_given: bool = False
    # Lines that were left out before training began.
    rejected: tuple[Rejection, ...] = ()
