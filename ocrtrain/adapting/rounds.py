"""Learns a book in rounds: read it, label its lines as well as the model can, train, and measure.

A better model reads better and aligns more of the text, so later rounds have more to learn from.
"""

import functools
import logging
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ocrtrain.adapting.effort import (
    ROUND_SHARES,
    Effort,
    effort_for,
    has_plenty_of_truth,
    is_good_start,
    pulled_back,
    round_count,
)
from ocrtrain.adapting.estimate import doubt_of
from ocrtrain.adapting.options import AdaptOptions
from ocrtrain.adapting.preparing import PreparedBook
from ocrtrain.adapting.state import AdaptState, Verdict
from ocrtrain.adapting.validation import ValidationSet, held_back, is_less_like_the_book
from ocrtrain.book.lines import BookLine
from ocrtrain.book.reading import ReadBook, read_lines
from ocrtrain.data.audit import describe_rejections
from ocrtrain.labelling.alignment import Alignment
from ocrtrain.labelling.book_labels import pseudo_labels, true_labels
from ocrtrain.labelling.e_text import (
    SecondOpinion,
    align_book,
    store_labels,
    with_stored_labels_kept,
)
from ocrtrain.labelling.labels import LabelKind, LineLabel, count_of
from ocrtrain.labelling.respelling import respelt
from ocrtrain.labelling.samples import BookSamples
from ocrtrain.labelling.slips import find_slips
from ocrtrain.language.book_language import OtherText
from ocrtrain.network.model import Model
from ocrtrain.recognition.book_reader import BookReader, dictionary_of
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.language_decoder import DOUBT_OF_SURE_READER
from ocrtrain.runtime.memory import return_freed_memory
from ocrtrain.runtime.progress import Stage, StageReporter
from ocrtrain.runtime.workers import Workers, meanwhile
from ocrtrain.training import events
from ocrtrain.training.fit import fit
from ocrtrain.training.new_characters import with_new_characters
from ocrtrain.training.recipe import usual_recipe
from ocrtrain.training.samples import Samples
from ocrtrain.training.state import Origin

# A round reads so many of a long book's lines, on pages that change from round to round.
_MOST_LINES_READ = 4000
# From this many true lines on, their conventions count. The first round learns the start model's
# readings only if they are good, and can be respelt to agree.
_TRUE_LINES_TO_LEAD = 5
# In points of CER on the held-back true lines: what pulling a model back may cost.
_MOST_LOSS = 0.25

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rounds:
    """What stays the same from round to round."""

    options: AdaptOptions
    book: PreparedBook
    workers: Workers
    progress: StageReporter

    def next_round(self, model: Model, state: AdaptState) -> tuple[Model, AdaptState]:
        number = state.rounds
        models = [model] if number else self.book.start.models
        stage = f"{_title(state)}: reading" if number else "Reading with the start model"
        read, alignment = self.read(models, self._lines_of_round(number), stage, state)
        with meanwhile(lambda: self.store(alignment, None if number else read)):
            if number:
                return self._after_reading(model, state, read, alignment)
            state = _with_first_look(state, read, alignment)
            return self._after_reading(_main_model(models, read), state, read, alignment)

    def _after_reading(
        self, model: Model, state: AdaptState, read: ReadBook, alignment: Alignment | None
    ) -> tuple[Model, AdaptState]:
        labels = self._labels(read, alignment, state)
        if state.rounds == 0:
            if self._has_nothing_to_learn(read, labels):
                return model, replace(state, verdict=Verdict.SURE)
            count = round_count(labels, len(read.lines), state.start_doubt or 0)
            state = replace(state, round_count=count)
        model, state = self._learn(model, state, read, labels)
        return (
            self._pulled_back(model, state) if state.verdict == Verdict.LEARNT else (model, state)
        )

    def _has_nothing_to_learn(self, read: ReadBook, labels: Sequence[LineLabel]) -> bool:
        """A sure reader gains nothing from its own readings, and would learn to tidy misprints."""
        book = self.book
        has_task = self.options.max_iterations or book.character_map or book.start.models[1:]
        has_truth = count_of(LabelKind.TRUTH, labels)
        return read.weighing_doubt <= DOUBT_OF_SURE_READER and not (has_task or has_truth)

    def _pulled_back(self, model: Model, state: AdaptState) -> tuple[Model, AdaptState]:
        """Unless it has hardly moved, or might lose a script or a convention that it was taught."""
        start, *others = self.book.start.models
        if state.rounds < min(2, state.round_count) or others or self.book.character_map:
            return model, state
        validation = state.validation
        if state.true_labels and not (validation and validation.is_truth):
            return model, state
        pulled = pulled_back(model, start, state.start_doubt or 0, has_truth=state.true_labels > 0)
        if not (state.true_labels and validation):
            return pulled, state
        after = self.as_eval_reads([pulled], validation.texts)
        loss = (validation.cer(after) or 0) - (validation.cer(state.after) or 0)
        if loss > _MOST_LOSS:
            return model, state
        # Lines that were learnt show whether a convention is lost, but give no error rate.
        return pulled, state if state.learnt_held_back else replace(state, after=after)

    def read(
        self, models: Sequence[Model], lines: Sequence[BookLine], stage: str, state: AdaptState
    ) -> tuple[ReadBook, Alignment | None]:
        book, alignment = self.book, None
        reader, doubt = BookReader(models, self.workers), state.weighing_doubt
        read = read_lines(lines, reader, self._other_text, self.progress, stage, doubt)
        if book.reference:
            pages = book.record.text_pages or None
            if models is book.start.models:
                second = SecondOpinion(self.workers, self.progress)
                alignment = align_book(read, book.reference, pages, second)
            else:
                alignment = align_book(read, book.reference, pages)
                alignment = with_stored_labels_kept(alignment, book.folder)
        return read, alignment

    def store(self, alignment: Alignment | None, read: ReadBook | None) -> None:
        """The labels that the e-text gives, then the record of this run's inputs, then drafts."""
        book = self.book
        if alignment:
            store_labels(book.folder, alignment)
        book.folder.index.write_inputs(book.record, book.reference.rows if book.reference else None)
        if read:
            book.folder.write_drafts(read.drafts())

    @functools.cached_property
    def _other_text(self) -> OtherText:
        reference = self.book.reference
        return OtherText(reference.text if reference else "", dictionary_of(self.book.start.models))

    def _lines_of_round(self, number: int) -> Sequence[BookLine]:
        if len(self.book.lines) <= _MOST_LINES_READ:
            return self.book.lines
        pages = list(dict.fromkeys(line.page or line.name for line in self.book.lines))
        order = np.random.default_rng([self.options.seed, number]).permutation(len(pages))
        chosen = {
            pages[at] for at in order[: len(pages) * _MOST_LINES_READ // len(self.book.lines)]
        }
        return [
            line for line in self.book.lines if line.is_typed or (line.page or line.name) in chosen
        ]

    def _labels(
        self, book: ReadBook, alignment: Alignment | None, state: AdaptState
    ) -> list[LineLabel]:
        true = true_labels(
            book, alignment.lines if alignment else {}, state.slips, self.book.character_map
        )
        leads = state.rounds == 0 and len(true) >= _TRUE_LINES_TO_LEAD
        if leads and (has_plenty_of_truth(true) or not is_good_start(state.start_doubt or 0)):
            return true
        pseudo = pseudo_labels(book, true, self.book.character_map)
        return true + ((respelt(pseudo, true, book) or []) if leads else pseudo)

    def _learn(
        self, model: Model, state: AdaptState, book: ReadBook, labels: Sequence[LineLabel]
    ) -> tuple[Model, AdaptState]:
        """If the round does harm, the model stays as it was and the verdict is final."""
        number, is_last = state.rounds, state.rounds + 1 == state.round_count
        validation = state.validation or self._validation_set(labels)
        learns_all = is_last and validation.is_truth and not has_plenty_of_truth(labels)
        taught = [
            label for label in labels if learns_all or label.line.name not in validation.texts
        ]
        if not any(label.text for label in taught):
            return model, replace(state, verdict=Verdict.LEARNT if number else Verdict.TOO_POOR)
        start, lines = self.book.start.models[0], len(self.book.lines)
        start_cer = validation.cer(validation.before)
        effort = effort_for(
            start, state.start_doubt or 0, start_cer, labels, lines, state.round_count
        )
        student = self._trained(model, taught, state, effort)
        state = replace(state, validation=validation)
        after = self.as_eval_reads([student], validation.texts) if validation.is_truth else {}
        # The first round is short, and may not suffice to learn another convention.
        is_relearning = self.book.character_map or student.alphabet.classes > model.alphabet.classes
        if (number or not is_relearning) and self._is_worse(student, validation, after, book):
            log.warning("%s made the held-back lines read worse, and is undone.", _title(state))
            has_gained = number and not (state.after and validation.has_more_errors(state.after))
            return model, replace(state, verdict=Verdict.LEARNT if has_gained else Verdict.WORSE)
        return student, replace(
            state,
            verdict=Verdict.LEARNT if is_last else Verdict.LEARNING,
            rounds=number + 1,
            after=state.after if learns_all else after,
            learnt_held_back=learns_all,
            true_labels=count_of(LabelKind.TRUTH, labels),
            pseudo_labels=count_of(LabelKind.PSEUDO_LABEL, labels),
        )

    def as_eval_reads(self, models: Sequence[Model], names: Container[str]) -> dict[str, str]:
        """From the lines' images as they are stored, and without the language model."""
        readings = self._read_alone(models, names, straightened=False).items()
        mapping = self.book.character_map
        return {
            name: mapping.apply_to_reading(r.text) if mapping else r.text for name, r in readings
        }

    def _read_alone(
        self, models: Sequence[Model], names: Container[str], *, straightened: bool
    ) -> dict[str, Reading]:
        lines, reader = (
            [line for line in self.book.lines if line.name in names],
            BookReader(models, self.workers),
        )
        outputs = reader.outputs([line.view if straightened else line.image for line in lines])
        return {line.name: reader.read_alone(own) for line, own in zip(lines, outputs, strict=True)}

    def _validation_set(self, labels: Sequence[LineLabel]) -> ValidationSet:
        texts, is_truth = held_back(labels)
        return ValidationSet(
            texts, self.as_eval_reads(self.book.start.models, texts) if is_truth else {}, is_truth
        )

    def _is_worse(
        self, student: Model, validation: ValidationSet, after: Mapping[str, str], book: ReadBook
    ) -> bool:
        if validation.is_truth:
            return validation.has_more_errors(after)
        return is_less_like_the_book(
            book, self._read_alone([student], validation.texts, straightened=True)
        )

    def _trained(
        self, model: Model, labels: Sequence[LineLabel], state: AdaptState, effort: Effort
    ) -> Model:
        share = ROUND_SHARES[state.round_count][state.rounds]
        samples = round(share * (self.options.max_iterations or effort.samples))
        stage = f"{_title(state)}: training"
        texts = [label.text for label in labels]
        model, new = with_new_characters(
            model, texts, lambda n: labels[n].line.view(), self.workers
        )
        recipe = replace(
            usual_recipe(model, Origin(fine_tuning=True, new_characters=sorted(new))),
            limit=samples,
            step_scale=effort.step_scale,
            seed=max(ROUND_SHARES) * self.options.seed + state.rounds,
            device=self.options.device,
        )

        def listen(event: events.LoopEvent) -> None:
            if isinstance(event, events.Trained):
                self.progress(Stage(stage, event.lines, samples, "lines"))

        drawn = Samples(generator=BookSamples(labels, effort.true_share), generator_renders=False)
        return_freed_memory()
        ended = fit(model, drawn, recipe, self.workers, listener=listen)
        typed = {label.line.name for label in labels if label.line.is_typed}
        if wrong := [each for each in ended.mismatches if each.source in typed]:
            log.warning("Typed lines that were not learnt:%s", describe_rejections(wrong))
        return ended.model


def _title(state: AdaptState) -> str:
    return f"Round {state.rounds + 1} of {state.round_count}"


def _main_model(models: Sequence[Model], read: ReadBook) -> Model:
    """Of several start models, the one that can write most of the book learns the rest."""
    characters = Counter("".join(line.draft.text for line in read.lines))

    def writable(model: Model) -> int:
        return sum(count for c, count in characters.items() if c in model.alphabet.speller.ids)

    return max(models, key=writable).as_float()


def _with_first_look(state: AdaptState, read: ReadBook, alignment: Alignment | None) -> AdaptState:
    """Only the start model can tell these, since later ones have learnt the labels."""
    return replace(
        state,
        slips={name: sorted(words) for name, words in find_slips(read).items()},
        conventions=[list(each) for each in alignment.conventions] if alignment else [],
        start_doubt=doubt_of(read),
        weighing_doubt=read.weighing_doubt,
    )
