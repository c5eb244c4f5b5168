"""A page as the index of a line folder stores it. docs/formats.md describes the JSON."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ocrtrain.errors import FormatError, NewerFormatError
from ocrtrain.layout.page import Box, Flow, Page, Points, Region, RegionKind, TextLine

# The version of the whole index, not only of its pages.
VERSION = 2
# Two special values of `psm`: for a page whose lines are being replaced, and for a page of version
# 1, which did not record its mode.
UNFINISHED, UNKNOWN_PSM = -1, 0


class Place(NamedTuple):
    """A line on its page."""

    line: TextLine
    # What the line's image shows of the page.
    crop: Box


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredPage:
    name: str
    # The scan's name for messages, and a digest of its pixels, by which it is known again.
    source: str
    digest: str
    # The page segmentation mode with which its lines were found.
    psm: int
    # Its lines have the names of their files.
    page: Page
    crops: Mapping[str, Box]

    @functools.cached_property
    def places(self) -> dict[str, Place]:
        """By line name, in reading order."""
        return {line.name: Place(line, self.crops[line.name]) for line in self.page.lines}


def page_json(stored: StoredPage) -> bytes:
    page = stored.page
    regions = [
        {"kind": region.kind, "lines": [_line_fields(stored.places[x.name]) for x in region.lines]}
        for region in page.regions
    ]
    fields = {
        "version": VERSION,
        "source": stored.source,
        "digest": stored.digest,
        "psm": stored.psm,
        "size": page.size,
        "resolution": page.resolution,
        "quarter_turns": page.quarter_turns,
        "regions": regions,
    }
    return json.dumps(fields).encode()


def _line_fields(place: Place) -> dict[str, Any]:
    line = place.line
    return {
        "name": line.name,
        "crop": place.crop,
        "outline": line.outline.round(1).tolist(),
        "baseline": line.baseline.round(1).tolist(),
        "ascent": round(float(line.ascent), 1),
        "descent": round(float(line.descent), 1),
        "angle": line.angle,
        "flow": line.flow and line.flow.name.lower(),
        "word_groups": line.word_groups,
        "drop_capital": line.is_drop_capital,
    }


def require_known_version(fields: Mapping[str, Any], path: object) -> None:
    if fields["version"] > VERSION:
        raise NewerFormatError(
            f"{path}: it has version {fields['version']} of the line folder's index, and this "
            f"release reads up to version {VERSION}. Upgrade ocrtrain."
        )


def parse_page(data: bytes, name: str, path: object) -> StoredPage:
    try:
        fields = json.loads(data)
        require_known_version(fields, path)
        if fields["version"] == 1:
            blocks = [(RegionKind.TEXT, [_place_of_1(*each) for each in fields["lines"].items()])]
        else:
            blocks = [
                (RegionKind(region["kind"]), list(map(_place, region["lines"])))
                for region in fields["regions"]
            ]
        width, height = fields["size"]
        page = Page(
            size=(int(width), int(height)),
            regions=tuple(
                Region(kind=kind, lines=tuple(place.line for place in places))
                for kind, places in blocks
                if places
            ),
            resolution=int(fields.get("resolution") or 0) or None,
            quarter_turns=int(fields.get("quarter_turns", 0)),
        )
        return StoredPage(
            name=name,
            source=str(fields["source"]),
            digest=str(fields["digest"]),
            psm=int(fields.get("psm", UNKNOWN_PSM)),
            page=page,
            crops={line.name: crop for _, places in blocks for line, crop in places},
        )
    except (ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError) as e:
        raise FormatError(
            f"{path}: it is damaged ({e!r}). Delete it: the page's lines and texts stay usable."
        ) from e


def _place(fields: Mapping[str, Any]) -> Place:
    line = TextLine(
        name=_plain_name(fields["name"]),
        outline=_points(fields["outline"], least=2),
        baseline=_points(fields["baseline"], least=0),
        ascent=_length(fields["ascent"]),
        descent=_length(fields["descent"]),
        angle=float(fields["angle"]),
        flow=fields["flow"] and Flow[fields["flow"].upper()],
        word_groups=tuple(map(_box, fields["word_groups"])),
        is_drop_capital=bool(fields["drop_capital"]),
    )
    return Place(line, _box(fields["crop"]))


def _place_of_1(name: str, stored: list[Any]) -> Place:
    """Parses a line of version 1. That has the boxes of words, but not of groups of words."""
    (text, ink, words, (left, right), ascent, descent, vertical, upward), crop = stored
    box = _box(ink)
    characters = sum(len(word) for word, _, _ in words)
    line = TextLine(
        name=_plain_name(name),
        outline=box.corners(),
        text=str(text),
        confidence=sum(len(word) * float(sure) for word, _, sure in words) / max(1, characters),
    )
    if vertical:
        angle, flow = (90, Flow.UPWARDS) if upward else (-90, Flow.DOWNWARDS)
        return Place(replace(line, angle=angle, flow=flow), _box(crop))
    baseline = _points([(box.left, left), (box.right, right)], least=2)
    line = replace(line, baseline=baseline, ascent=_length(ascent), descent=_length(descent))
    return Place(line, _box(crop))


def _plain_name(name: str) -> str:
    """A line's files are written under this name, so it must not lead out of the folder."""
    if "/" in name or "\\" in name or ":" in name or "\0" in name or not name:
        raise ValueError(f"{name!r} is no name of a line")
    return name


def _length(value: float) -> float:
    if not abs(float(value)) < 2**16:
        raise ValueError(f"{value} is off any page")
    return float(value)


def _box(values: list[int]) -> Box:
    return Box(*(int(_length(value)) for value in values))


def _points(rows: list[Any], least: int) -> Points:
    if len(rows) < least:
        raise ValueError("there are too few points")
    return np.array([(_length(x), _length(y)) for x, y in rows], np.float64).reshape(-1, 2)
