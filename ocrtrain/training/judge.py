"""Evaluates during a run, and decides which model is the one to keep."""

from ocrtrain.data.corpus import Corpus
from ocrtrain.engines.interface import Engine
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation, score_lines
from ocrtrain.scoring.rates import estimate_difference
from ocrtrain.training.state import Best
from ocrtrain.training.team import Team


class Judge:
    """Takes models as values in memory. Nothing is serialised, so nothing can be lost."""

    def __init__(self, corpus: Corpus, engine: Engine, workers: Workers, team: Team) -> None:
        self.corpus, self._engine, self._workers, self._team = corpus, engine, workers, team

    def default_interval(self) -> int:
        """Reading a line costs a third of training on it, so this spends about 3 % of the time."""
        return max(500, -(-len(self.corpus) // 10) * 100)

    def evaluate(self, model: Model) -> Evaluation:
        """For a model with the run's network. Leaves the engine holding its weights."""
        self._engine.load({name: self._engine.array(w) for name, w in model.weights.items()})
        return self._score(model, self._engine)

    def evaluate_other(self, model: Model) -> Evaluation:
        return self._score(model, None)

    def _score(self, model: Model, engine: Engine | None) -> Evaluation:
        count, team = len(self.corpus), self._team
        share = range(count * team.rank // team.size, count * (team.rank + 1) // team.size)
        scores = score_lines(
            Recogniser(model, self._workers, engine), model.alphabet, self.corpus, share
        )
        return Evaluation(
            [score for part in team.gather(scores) for score in part], self.corpus.rejected
        )


def replaces(best: Best | None, evaluation: Evaluation, is_final: bool) -> bool:
    """The final model has learnt most, so it wins unless it is worse by more than noise."""
    if best is None or evaluation.cer <= best.cer:
        return True
    if not is_final:
        return False
    edits, lengths = zip(*((s.edits, len(s.truth)) for s in evaluation.scores), strict=True)
    return estimate_difference(best.edits, edits, lengths).low <= 0
