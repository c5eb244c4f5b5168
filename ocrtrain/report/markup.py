"""Builds HTML in which every string is text unless it is explicitly markup."""

import html
from collections.abc import Iterable


class Markup(str):
    """HTML that this package built. Anything else is escaped on its way into a page."""


def join(parts: Iterable[object]) -> Markup:
    return Markup("".join(p if isinstance(p, Markup) else html.escape(str(p)) for p in parts))


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """An attribute's name has _ for -, and may end in one to avoid a keyword."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
    )
    return Markup(
        f"<{name}{pairs}>" + ("" if name in ("img", "meta") else f"{join(children)}</{name}>")
    )


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Markup:
    def cell(value: object) -> Markup:
        if isinstance(value, int | float):
            return tag(
                "td", f"{value:,}" if isinstance(value, int) else f"{value:.2f}", class_="number"
            )
        return tag("td", tag("bdi", value))

    head = tag("tr", *(tag("th", heading) for heading in headings))
    return tag("table", head, *(tag("tr", *map(cell, row)) for row in rows))
