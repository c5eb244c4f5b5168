"""Scores a model on the eval lines during a run. Each rank reads its share of them."""

from ocrtrain.data.corpus import Corpus
from ocrtrain.engines.interface import Engine
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation, score_lines
from ocrtrain.training.ranks import Ranks


class Evaluator:
    """Takes models as values in memory, so evaluation never depends on a file."""

    def __init__(self, corpus: Corpus, workers: Workers, ranks: Ranks) -> None:
        self._corpus, self._workers, self._ranks = corpus, workers, ranks

    def evaluate(self, model: Model, engine: Engine | None = None) -> Evaluation:
        """An `engine` that is given is left holding the weights, unless the model is an int one."""
        engine = None if model.is_int else engine
        if engine:
            engine.load({name: engine.array(matrix) for name, matrix in model.weights.items()})
        count, ranks = len(self._corpus), self._ranks
        share = range(count * ranks.rank // ranks.size, count * (ranks.rank + 1) // ranks.size)
        recogniser = Recogniser(model, self._workers, engine)
        scores = score_lines(recogniser, model.alphabet, self._corpus, share)
        every_score = [score for part in ranks.gather(scores) for score in part]
        return Evaluation(every_score, self._corpus.rejected)
