"""The learning curves as inline SVG. That takes a millisecond; matplotlib takes a second."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ocrtrain.report.markup import Markup, tag

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 900, 300, 55, 870, 25, 265
_TICKS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
_MOST_POINTS = 500


def learning_curves(
    history: Sequence[Mapping[str, Any]],
    chosen_at: int,
    start_cer: float | None,
    measure: str = "eval CER",
) -> Markup:
    training = [(row["lines"], row["bcer"]) for row in history if row["kind"] == "train"]
    evaluation = [(row["lines"], row["cer"]) for row in history if row["kind"] == "eval"]
    if start_cer is not None:
        evaluation.insert(0, (0, start_cer))
    last = max([1, *(lines for lines, _ in training + evaluation)])
    rates = [rate for _, rate in training + evaluation] or [100]
    low = max((tick for tick in _TICKS[:-1] if tick <= min(rates)), default=_TICKS[0])
    high = min((tick for tick in _TICKS if tick >= max(rates) and tick > low), default=100)

    def x(lines: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * lines / last, 1)

    def y(rate: float) -> float:
        share = math.log(min(max(rate, low), high) / low) / math.log(high / low)
        return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

    def curve(points: list[tuple[int, float]], kind: str) -> Markup:
        thinned = points[:: len(points) // _MOST_POINTS + 1] + points[-1:]
        return tag("polyline", points=" ".join(f"{x(a)},{y(b)}" for a, b in thinned), class_=kind)

    parts = []
    for tick in (tick for tick in _TICKS if low <= tick <= high):
        parts.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(tick), y2=y(tick)))
        parts.append(tag("text", f"{tick:g} %", x=_LEFT - 8, y=y(tick) + 4, text_anchor="end"))
    for lines in (round(last * quarter / 4) for quarter in range(5)):
        parts.append(tag("text", f"{lines:,}", x=x(lines), y=_BOTTOM + 18, text_anchor="middle"))
    parts += [
        tag("text", "lines trained on", x=x(last / 2), y=_HEIGHT - 2, text_anchor="middle"),
        tag("text", measure, x=_LEFT, y=12, class_="eval"),
        tag(
            "text",
            "training BCER (augmented lines)",
            x=_RIGHT,
            y=12,
            text_anchor="end",
            class_="train",
        ),
        curve(training, "train"),
        curve(evaluation, "eval"),
    ]
    for lines, rate in evaluation:
        if lines == chosen_at > 0:
            parts.append(tag("circle", cx=x(lines), cy=y(rate), r=6))
            side = "end" if lines > last / 2 else "start"
            parts.append(
                tag(
                    "text",
                    "chosen model",
                    x=x(lines),
                    y=y(rate) - 12,
                    text_anchor=side,
                    class_="eval",
                )
            )
    return tag(
        "svg", *parts, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label="Learning curves"
    )
