"""One self-contained page that works offline and can run no script."""

import html
import importlib.resources
from collections.abc import Iterable
from pathlib import Path

from ocrtrain.report.markup import Markup, tag
from ocrtrain.runtime.files import read_start, write_bytes

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def write_page(path: Path, title: str, sections: Iterable[Markup]) -> None:
    style = importlib.resources.files("ocrtrain.report").joinpath("style.css").read_text("utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        tag("style", Markup(style)),
    )
    page = tag("html", head, tag("body", tag("h1", title), *sections), lang="en")
    own = path.is_file() and html.escape(_POLICY).encode() in read_start(path)
    write_bytes(path, f"<!doctype html>\n{page}\n".encode(errors="backslashreplace"), own=own)
