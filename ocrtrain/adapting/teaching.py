"""Trains a model on lessons, with the loop of `train` but none of its files."""

import threading
from collections.abc import Callable, Sequence

from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.line import Line
from ocrtrain.formats.tesseract.dictionaries import renumber_dawgs
from ocrtrain.labelling.labels import LineLabel
from ocrtrain.labelling.samples import BookSamples
from ocrtrain.network import surgery
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.recoding import extended
from ocrtrain.training import events
from ocrtrain.training.loop import Loop
from ocrtrain.training.optim.schedule import Schedule
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.setup.lines import RunLines
from ocrtrain.training.setup.new_characters import look_alikes
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.plan import RunPlan
from ocrtrain.training.setup.recipe import choose_recipe
from ocrtrain.training.state import Origin, Position, RunRecord, RunState

_LINES_FOR_LOOK_ALIKES = 120


def _with_characters(
    model: Model, new: set[str], lessons: Sequence[LineLabel], workers: Workers
) -> Model:
    examples = [lesson for lesson in lessons if not new.isdisjoint(lesson.text)]
    examples = examples[:_LINES_FOR_LOOK_ALIKES]
    readings = Recogniser(model, workers).read(lesson.line.view for lesson in examples)
    pairs = ((lesson.text, r.text) for lesson, r in zip(examples, readings, strict=True))
    alphabet = extended(model.alphabet, new)
    return Model(
        network=surgery.with_classes(model.network, alphabet.classes),
        weights=surgery.weights_for(model, alphabet, look_alikes(pairs, new)),
        alphabet=alphabet,
        components=renumber_dawgs(
            model.components, model.alphabet.symbols, alphabet.symbols, "The start model"
        ),
    )


def teach(
    model: Model,
    lessons: Sequence[LineLabel],
    *,
    samples: int,
    learning_rate: float,
    seed: int,
    device: str,
    workers: Workers,
    on_progress: Callable[[int], None],
) -> Model:
    new = set().union(*(model.alphabet.speller.missing(lesson.text) for lesson in lessons))
    model = _with_characters(model, new, lessons, workers)
    # The loop evaluates once, at the end, so this line chooses nothing.
    first = next(lesson for lesson in lessons if lesson.text)
    probe = [Line(first.line.image(), first.text, first.line.name)]
    options = TrainOptions(
        train_listfile=probe,
        max_iterations=samples,
        eval_interval=samples,
        seed=seed,
        device=device,
        learning_rate=learning_rate,
    )
    lines = RunLines(None, load_corpus(probe, workers), BookSamples(lessons))
    origin = Origin(fine_tuning=True, new_characters=sorted(new))
    schedule = Schedule()
    schedule.set_limit(samples, 0)
    plan = RunPlan(
        options=options,
        model=model,
        lines=lines,
        recipe=choose_recipe(options, origin, model, lines),
        threads=workers.count,
        state=RunState(origin, Position(schedule=schedule), RunRecord()),
    )

    def listen(event: events.LoopEvent) -> None:
        if isinstance(event, events.Trained):
            on_progress(event.lines)

    return Loop(plan, workers, Ranks(), listen).run(threading.Event()).model
