"""METS, as OCR-D, Transkribus, eScriptorium and libraries write it: which files make each page."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ocrtrain.data.notices import Notice
from ocrtrain.data.readers.interface import XML_SUFFIXES, Candidate, PageFiles
from ocrtrain.formats.xml_tree import parse_xml
from ocrtrain.images.loading import IMAGE_SUFFIXES
from ocrtrain.runtime.files import read_bytes

SUFFIXES = (".xml",)

_HREFS = ("{http://www.w3.org/1999/xlink}href", "href", "LOCREF")
_TEXT_SUFFIXES = (*XML_SUFFIXES, ".hocr", ".html", ".xhtml")
# The name of a group of files says what they hold. OCR-D's prefix OCR-D- says nothing.
_TRUTH = re.compile(r"(?<![A-Z])(GT|GROUND.?TRUTH)(?![A-Z])", re.IGNORECASE)
_READINGS = re.compile(r"(?<![A-Z])(OCR(?!-D)|FULLTEXT)(?![A-Z])", re.IGNORECASE)


class _File(NamedTuple):
    # Local ones first.
    locations: list[str]
    group: str
    is_image: bool
    is_text: bool


def recognises(file: Candidate) -> bool:
    return file.xml_root == "mets"


def read(path: Path) -> Iterator[PageFiles | Notice]:
    root = parse_xml(read_bytes(path), path)
    files = {
        file.get("ID", ""): _file(file, group.get("USE") or group.get("ID") or "")
        for group in root.iter("fileGrp")
        for file in group.findall("file")
    }
    groups = list(dict.fromkeys(file.group for file in files.values() if file.is_text))
    used = _by_preference(groups)
    if len(groups) > 1:
        message = "Each page's text comes from the first of these file groups that has any"
        yield Notice(f"{path}: {', '.join(used)}", message, logging.INFO)
    by_engine = {group for group in used if _READINGS.search(group) and not _TRUTH.search(group)}
    for names in _pages(root, list(files)):
        page = [files[name] for name in names if name in files]
        texts = [file for file in page if file.is_text]
        chosen = [file for group in used for file in texts if file.group == group]
        yield PageFiles(
            texts=_locations(chosen),
            images=_locations([file for file in page if file.is_image]),
            passed_over=_locations([file for file in texts if file.group not in used]),
            engine_groups={
                location: file.group
                for file in chosen
                if file.group in by_engine
                for location in file.locations
            },
        )


def _file(file: Element, group: str) -> _File:
    given = (place.get(name, "") for place in file.findall("FLocat") for name in _HREFS)
    locations = sorted(filter(None, given), key=lambda href: href.startswith("http"))
    media_type, names = file.get("MIMETYPE", ""), [href.lower() for href in locations]
    return _File(
        locations=locations,
        group=group,
        is_image=media_type.startswith("image/") or any(n.endswith(IMAGE_SUFFIXES) for n in names),
        is_text=any(name.endswith(_TEXT_SUFFIXES) for name in names),
    )


def _locations(files: list[_File]) -> list[str]:
    return [location for file in files for location in file.locations]


def _by_preference(groups: list[str]) -> list[str]:
    """Only the groups of ground truth, if there are any. Later groups of a workflow are better."""
    candidates = [group for group in groups if _TRUTH.search(group)] or groups
    latest_first = candidates[::-1]
    return sorted(latest_first, key=lambda g: (bool(_READINGS.search(g)), "ALTO" in g.upper()))


def _pages(root: Element, all_files: list[str]) -> Iterator[list[str]]:
    """The IDs of each page's files, and then each file that is on no page."""
    maps = root.findall("structMap")
    physical = [m for m in maps if m.get("TYPE", "").upper() == "PHYSICAL"] or maps[:1]
    placed = set()
    for division in (division for found in physical for division in found.iter("div")):
        parts = (part for pointer in division.findall("fptr") for part in pointer.iter())
        names = list(dict.fromkeys(part.get("FILEID", "") for part in parts))
        # The articles and areas of a page point to its file again.
        if names := [name for name in names if name not in placed]:
            placed.update(names)
            yield names
    yield from ([name] for name in all_files if name not in placed)
