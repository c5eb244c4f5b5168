"""BASE.report.html for an adaptation: what came of it, and lines before and after."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ocrtrain.adapting.outcome import Adaptation
from ocrtrain.adapting.rounds import Rounds
from ocrtrain.adapting.state import AdaptState
from ocrtrain.book.lines import BookLine
from ocrtrain.network.model import Model
from ocrtrain.report import sections
from ocrtrain.report.markup import Markup, tag
from ocrtrain.report.page import write_page

_MOST_SAMPLES = 20


class ComparedLine(NamedTuple):
    line: BookLine
    truth: str | None
    before: str
    after: str


def compared_lines(rounds: Rounds, model: Model, state: AdaptState) -> list[ComparedLine]:
    """Held-back true lines if there are any, or else lines from all over the book."""
    book, validation = rounds.book, state.validation
    if validation and validation.is_truth:
        lines = [line for line in book.lines if line.name in validation.texts][:_MOST_SAMPLES]
        truths, before, after = validation.texts, validation.before, state.after
    else:
        lines = list(book.lines[:: math.ceil(len(book.lines) / _MOST_SAMPLES)])
        truths, names = {}, {line.name for line in lines}
        before, after = (
            rounds.as_eval_reads(models, names) for models in (book.start.models, [model])
        )
    return [
        ComparedLine(line, truths.get(line.name), before[line.name], after[line.name])
        for line in lines
    ]


def write_report(
    result: Adaptation,
    samples: Sequence[ComparedLine],
    notices: Sequence[str],
    options: Mapping[str, str],
) -> None:
    figures = {
        "lines that a person wrote": f"{result.typed_lines:,}",
        "lines aligned to the text": f"{result.aligned_lines:,}",
        "sure readings": f"{result.guessed_lines:,}",
    }
    if result.cer_before is not None and result.cer_after is not None:
        rates = {"CER before": result.cer_before, "CER after": result.cer_after}
        figures = {label: f"{rate:.2f} %" for label, rate in rates.items()} | figures
    parts = [
        sections.key_figures(figures),
        sections.section("Result", *_paragraphs(result.summary())),
    ]
    if notices:
        parts.append(sections.section("The text", *_paragraphs(notices)))
    if result.failed_pages:
        parts.append(sections.section("Pages left out", *_paragraphs(result.failed_pages)))
    if samples:
        parts.append(sections.section("Lines before and after", *map(_figure, samples)))
    parts.append(sections.provenance("adapt", options))
    write_page(result.report, result.traineddata.name, parts)


def _paragraphs(texts: Sequence[str]) -> list[Markup]:
    """What stands between backticks is a command."""
    return [
        tag("p", *(tag("code", part) if n % 2 else part for n, part in enumerate(text.split("`"))))
        for text in texts
    ]


def _figure(sample: ComparedLine) -> Markup:
    if sample.truth is None:
        texts, remark = {"after": sample.after, "before": sample.before}, "no truth"
    else:
        texts = {"truth": sample.truth, "before": sample.before, "after": sample.after}
        remark = "held back"
    return sections.comparison(sample.line.image, texts, sample.line.name, remark)
