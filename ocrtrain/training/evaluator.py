"""Evaluates during a run, and decides which model is the one to keep."""

from ocrtrain.data.corpus import Corpus
from ocrtrain.engines.interface import Engine
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation, score_lines
from ocrtrain.scoring.rates import estimate_difference
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.state import Best


class Evaluator:
    """Takes models as values in memory. Nothing is serialised, so nothing can be lost."""

    def __init__(self, corpus: Corpus, workers: Workers, ranks: Ranks) -> None:
        self._corpus, self._workers, self._ranks = corpus, workers, ranks

    def evaluate(self, model: Model, engine: Engine | None = None) -> Evaluation:
        """An `engine` that is given is left holding the model's weights."""
        if engine:
            engine.load({name: engine.array(matrix) for name, matrix in model.weights.items()})
        count, ranks = len(self._corpus), self._ranks
        share = range(count * ranks.rank // ranks.size, count * (ranks.rank + 1) // ranks.size)
        recogniser = Recogniser(model, self._workers, engine)
        scores = score_lines(recogniser, model.alphabet, self._corpus, share)
        every_score = [score for part in ranks.gather(scores) for score in part]
        return Evaluation(every_score, self._corpus.rejected)


def replaces(best: Best | None, evaluation: Evaluation, is_final: bool) -> bool:
    """The final model has learnt most, so it wins unless it is worse by more than noise."""
    if best is None or evaluation.cer <= best.cer:
        return True
    if not is_final:
        return False
    edits = [score.edits for score in evaluation.scores]
    lengths = [len(score.truth) for score in evaluation.scores]
    return estimate_difference(best.edits, edits, lengths).low <= 0
