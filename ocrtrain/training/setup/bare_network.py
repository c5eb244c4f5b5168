"""Checks the alphabet that is given for a bare network: an .lstm or a checkpoint of Tesseract's.

Any alphabet of the right size fits such a network. With a wrong one it reads nonsense, and
fine-tuning spends itself on learning the outputs anew. But a network also reads nonsense in a
script or a hand that is new to it, and that is a good reason to fine-tune.
"""

import logging
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from ocrtrain.errors import MismatchError
from ocrtrain.formats.tesseract.lstm import parse_lstm
from ocrtrain.formats.tesseract.traineddata import read_traineddata
from ocrtrain.network.layers import output_layer
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.text.order import to_visual

_NONSENSE_CER = 50
# The output weights of two models have at least this cosine if one was trained from the other.
_RELATED = 0.5
# The share of the characters that a swap of letters must put right, to show that they are swapped.
_SWAPPED_SHARE = 0.4

log = logging.getLogger(__name__)


def require_own_alphabet(
    model: Model, evaluation: Evaluation, alphabet_file: PathLike, *, is_assumed: bool
) -> None:
    """`is_assumed` means that the user did not name this file as the network's origin."""
    if evaluation.cer <= _NONSENSE_CER or _holds_a_relative(Path(alphabet_file), model):
        return
    start = f"With the alphabet of {alphabet_file}, the start model reads these lines as nonsense"
    fix = "Give the model that the network came from with --old_traineddata."
    if _letters_are_swapped(evaluation):
        raise MismatchError(
            f"{start}: it tells the letters apart, but writes other ones for them. {fix}"
        )
    if is_assumed:
        raise MismatchError(
            f"{start} (CER {evaluation.cer:.0f} %). {fix} If that is {alphabet_file}, and the "
            "lines are in a script or hand that is new to it, name it there too."
        )
    log.info("The start model cannot read these lines yet, so its alphabet cannot be checked.")


def _holds_a_relative(path: Path, model: Model) -> bool:
    """Whether the file has this very network, or one that it was trained from."""
    if not (data := read_traineddata(path).components.get("lstm")):
        return False
    other = parse_lstm(data, f"{path} (lstm)")
    ours = model.weights[output_layer(model.network)[0]]
    theirs = other.weights[output_layer(other.network)[0]]
    if ours.shape != theirs.shape:
        return False
    # What all outputs have in common says nothing about their order.
    ours, theirs = (matrix - matrix.mean(axis=1, keepdims=True) for matrix in (ours, theirs))
    return bool(np.vdot(ours, theirs) > _RELATED * np.linalg.norm(ours) * np.linalg.norm(theirs))


def _letters_are_swapped(evaluation: Evaluation) -> bool:
    """Whether the readings are the truth in a cipher, with one wrong letter for each right one."""
    stands_for: defaultdict[str, Counter[str]] = defaultdict(Counter)
    letters = 0
    for score in evaluation.scores:
        # The space has the same code in every alphabet, so the words can be paired.
        true_words, words_read = to_visual(score.truth).split(), to_visual(score.reading).split()
        letters += sum(map(len, true_words))
        for true, read in zip(true_words, words_read, strict=False):
            for wanted, found in zip(true, read, strict=True) if len(true) == len(read) else ():
                if wanted != found:
                    stands_for[found][wanted] += 1
    # Each pair's first occurrence is not counted, since any two letters can meet once.
    explained = sum(counts.most_common(1)[0][1] - 1 for counts in stands_for.values())
    return explained >= _SWAPPED_SHARE * letters
