"""How long to train on a book, and with what steps.

A model that reads the book well has much to lose. Long steps make it forget the letters and the
badly cut lines that its labels lack, and that costs more than the book can teach it. A model that
reads the book badly needs long steps. The figures were chosen on books that `print` has not seen.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ocrtrain.labelling.labels import LabelKind, LineLabel, count_of
from ocrtrain.network.model import Model

# With fewer true lines than this, each of them counts.
_PLENTY_OF_TRUE_LINES = 200
# The percentage of characters that a start model doubts, if it reads a book well and if badly.
_DOUBT = (1.5, 4.5)
# For those two cases: the share of the optimiser's full step, and of the most samples.
_STEP, _SAMPLE_SHARE = (0.12, 0.5), (0.65, 1.0)
# And the least share of the draws that true lines get.
_TRUE_SHARE = (0.2, 0.4)
# At these doubts, a finished model keeps these shares of its change. See `pulled_back`.
_DOUBT_FOR_PULL, _KEPT_SHARE = (1.5, 2.5), (0.65, 1.0)
_LONGER_STEPS_WITH_PLENTY = 1.7
# Without truth, a model with so little doubt has little to learn, and takes these shares of those.
_DOUBT_WHEN_SURE, _SHARE_WHEN_SURE = (0.3, 0.7), (0.4, 1.0)
# With truth it trains in full, and so forgets more. It keeps only these shares of the usual change.
_KEPT_WITH_TRUTH = (0.65, 1.0)
# Each round's share of the training, by the number of rounds.
ROUND_SHARES = {1: (1.0,), 2: (0.25, 0.75), 3: (0.2, 0.3, 0.5)}
# Reading the book again brings few new labels once this share of its lines has truth. After a good
# start model, it brings none that matter.
_MOSTLY_TRUE = 0.7
# A letter that the start model cannot write is wrong every time, though it is seldom doubted.
# Another form of hyphen or quote is learnt in short steps too.
_DOUBT_OF_UNWRITABLE = 3
# A start model makes about three errors on true lines for each one that it expects.
_DOUBT_OF_ERROR = 0.35
# Samples for each line of the book, and the least and the most in all. More gained nothing.
_SAMPLES_FOR_A_LINE, _LEAST_SAMPLES, _MOST_SAMPLES = 6, 6000, 24_000
# A book that needs only one round has little left to teach, and takes this share of those.
_SHARE_IN_ONE_ROUND = 0.6


class Effort(NamedTuple):
    # In all rounds together.
    samples: int
    step_scale: float
    true_share: float


def is_good_start(start_doubt: float) -> bool:
    return start_doubt < _DOUBT_FOR_PULL[1]


def has_plenty_of_truth(labels: Sequence[LineLabel]) -> bool:
    return count_of(LabelKind.TRUTH, labels) >= _PLENTY_OF_TRUE_LINES


def round_count(labels: Sequence[LineLabel], lines_read: int, start_doubt: float) -> int:
    """From the labels of the first round."""
    true = count_of(LabelKind.TRUTH, labels)
    if has_plenty_of_truth(labels) and true >= _MOSTLY_TRUE * lines_read:
        return 1 if is_good_start(start_doubt) else 2
    if true:
        return 3
    return 2 if start_doubt < np.mean(_DOUBT_WHEN_SURE) else 3


def effort_for(
    start: Model,
    start_doubt: float,
    start_cer: float | None,
    labels: Sequence[LineLabel],
    book_lines: int,
    rounds: int,
) -> Effort:
    """`start_cer` is that of the held-back true lines, if there are any."""
    characters = Counter("".join(label.text for label in labels))
    unwritable = sum(
        n for c, n in characters.items() if c.isalpha() and start.alphabet.speller.missing(c)
    )
    doubt = max(
        start_doubt,
        _DOUBT_OF_ERROR * (start_cer or 0),
        _DOUBT_OF_UNWRITABLE * 100 * unwritable / characters.total(),
    )
    most: float = min(max(_SAMPLES_FOR_A_LINE * book_lines, _LEAST_SAMPLES), _MOST_SAMPLES)
    if not count_of(LabelKind.TRUTH, labels):
        most *= np.interp(doubt, _DOUBT_WHEN_SURE, _SHARE_WHEN_SURE)
    if rounds == 1:
        most *= _SHARE_IN_ONE_ROUND
    longer = _LONGER_STEPS_WITH_PLENTY if has_plenty_of_truth(labels) else 1
    return Effort(
        samples=round(most * np.interp(doubt, _DOUBT, _SAMPLE_SHARE)),
        step_scale=longer * float(np.interp(doubt, _DOUBT, _STEP)),
        true_share=float(np.interp(doubt, _DOUBT, _TRUE_SHARE)),
    )


def pulled_back(
    model: Model, start: Model, start_doubt: float, *, has_truth: bool = False
) -> Model:
    """A weighted mean of an adapted model and a good start, which reads pages better than both.

    What it has forgotten comes back sooner than what it has learnt is lost (Wortsman and others,
    "Robust fine-tuning of zero-shot models", 2022). An output layer with new characters stays.
    """
    kept = np.float32(np.interp(start_doubt, _DOUBT_FOR_PULL, _KEPT_SHARE))
    if has_truth:
        kept *= np.float32(np.interp(start_doubt, _DOUBT_WHEN_SURE, _KEPT_WITH_TRUTH))
    means = {
        name: before + kept * (model.weights[name] - before)
        for name, before in start.as_float().weights.items()
        if before.shape == model.weights[name].shape
    }
    return replace(model, weights={**model.weights, **means})
