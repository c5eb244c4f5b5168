"""The parts of a report."""

import base64
import functools
import importlib.metadata
import io
import platform
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import regex
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.data.corpus import Corpus
from ocrtrain.data.line import Rejection
from ocrtrain.errors import OcrtrainError
from ocrtrain.report.markup import Markup, table, tag
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.scoring.rates import differences
from ocrtrain.text.bidi import bidi_class
from ocrtrain.text.normalise import unicode_name
from ocrtrain.text.order import base_level
from ocrtrain.version import __version__

_ROWS, _WORST_LINES, _REJECTIONS = 15, 20, 200
_THUMBNAIL = 2400, 48


def section(title: str, *content: object) -> Markup:
    return tag("section", tag("h2", title), *content)


def headline(evaluation: Evaluation, extra: Mapping[str, str], measure: str = "CER") -> Markup:
    low, high = evaluation.cer_interval
    figures = {
        f"{measure} (95 %: {low:.2f} to {high:.2f})": f"{evaluation.cer:.2f} %",
        **extra,
        "word errors": f"{evaluation.wer:.2f} %",
        "lines without an error": f"{evaluation.line_accuracy:.1f} %",
        "lines scored": f"{evaluation.lines:,}",
    }
    return key_figures(figures)


def key_figures(figures: Mapping[str, str]) -> Markup:
    boxes = (
        tag("div", tag("b", value), tag("span", label, class_="label"))
        for label, value in figures.items()
    )
    return tag("div", *boxes, class_="figures")


def _visible(text: str) -> str:
    return ("◌" * (bidi_class(text[0]) == "NSM") + text.replace(" ", "␣")) if text else "(nothing)"


def errors(evaluation: Evaluation, in_training: Mapping[str, int] | None) -> Markup:
    confusions = [(_visible(a), _visible(b), n) for a, b, n in evaluation.confusions(_ROWS)]
    seen, missed = Counter[str](), Counter[str]()
    for score in evaluation.scores:
        seen.update(score.truth)
        missed.update("".join(a for a, b in differences(score.truth, score.reading) if a != b))
    headings = ["Character", "Name", "Missed", "Of", "%"] + ["In training"] * bool(in_training)
    characters = [
        [_visible(c), unicode_name(c), n, seen[c], 100 * n / seen[c]]
        + ([in_training.get(c, 0)] if in_training else [])
        for c, n in missed.most_common(_ROWS)
    ]
    groups = sorted(
        ((g.cer, name, g.lines) for name, g in evaluation.by_group().items()), reverse=True
    )
    parts = [
        section("Commonest confusions", table(["Truth", "Read as", "Times"], confusions)),
        section("Most often missed", table(headings, characters)),
        section(
            "By font or source"
            + f" (the worst {2 * _ROWS} of {len(groups):,})" * (len(groups) > 2 * _ROWS),
            table(
                ["Font or source", "Lines", "CER %"],
                [(n, k, cer) for cer, n, k in groups[: 2 * _ROWS]],
            ),
        ),
    ]
    return tag("div", *parts, class_="columns")


def worst_lines(evaluation: Evaluation, corpus: Corpus) -> Markup:
    worst = sorted(enumerate(evaluation.scores), key=lambda item: -item[1].edits)[:_WORST_LINES]
    figures = [
        line_figure(corpus, index, s.reading, f"{s.edits} edits") for index, s in worst if s.edits
    ]
    return section("Worst lines", *figures, "" if figures else "Every line is read correctly.")


def line_figure(corpus: Corpus, index: int, reading: str, remark: str) -> Markup:
    line = corpus.line(index)
    image = functools.partial(corpus.pixels, index)
    return comparison(image, {"truth": line.text, "reading": reading}, line.source, remark)


def comparison(
    image: Callable[[], Pixels], texts: Mapping[str, str], source: str, remark: str
) -> Markup:
    """A line's image above its texts, which are given by their captions.

    Differences are marked: in the first text those from the last, and in each other text those from
    the first.
    """
    first, *_, last = texts.values()
    direction = "rtl" if base_level(first) else "ltr"
    rows = []
    for number, (label, text) in enumerate(texts.items()):
        marked = _marked(first, text, side=1) if number else _marked(first, last, side=0)
        kind = "reading" if number else "truth"
        rows += [
            tag("span", label, class_="label"),
            tag("div", *marked, class_=f"text {kind}", dir=direction),
        ]
    caption = tag("figcaption", tag("bdi", source), f" · {remark}")
    return tag("figure", caption, _picture(image), *rows)


def _marked(first: str, second: str, side: int) -> list[str]:
    # Marks go around whole graphemes, since a tag inside one would break its shaping.
    pieces = differences(regex.findall(r"\X", first), regex.findall(r"\X", second))
    return [piece[side] if piece[0] == piece[1] else tag("mark", piece[side]) for piece in pieces]


def _picture(pixels: Callable[[], Pixels]) -> Markup:
    try:
        image, file = Image.fromarray(pixels()).convert("L"), io.BytesIO()
    except OcrtrainError as error:
        return tag("figcaption", error)
    image.thumbnail(_THUMBNAIL)
    image.save(file, "PNG", compress_level=3)
    return tag(
        "img",
        src=f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}",
        alt="The line",
    )


def rejections(rejected: Sequence[Rejection], listed_by: str = "ocrtrain check") -> Markup:
    if not rejected:
        return section("Left out", "Nothing.")
    counts = table(["Reason", "Count"], Counter(r.reason for r in rejected).most_common())
    more = f"And {len(rejected) - _REJECTIONS:,} more; {listed_by} lists them all."
    listed = table(["Source", "Why"], [(r.source, r.explanation()) for r in rejected[:_REJECTIONS]])
    return section("Left out", counts, listed, more * (len(rejected) > _REJECTIONS))


def provenance(command: str, options: Mapping[str, object]) -> Markup:
    versions = [f"ocrtrain {__version__}", f"Python {platform.python_version()}"]
    for package in ("numpy", "numba", "pillow"):
        try:
            versions.append(f"{package} {importlib.metadata.version(package)}")
        except importlib.metadata.PackageNotFoundError:
            versions.append(f"no {package}")
    flags = table(
        ["Option", "Value"], [(f"--{name}", str(value)) for name, value in options.items()]
    )
    return section(
        "Command and versions",
        tag("code", f"ocrtrain {command}"),
        flags,
        tag("p", ", ".join(versions)),
    )
