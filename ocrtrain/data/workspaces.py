"""Finds the files that a METS file lists for its pages."""

import os
from pathlib import Path

from ocrtrain.data.documents import Document
from ocrtrain.data.locator import Locator
from ocrtrain.data.notices import Notice, Notices
from ocrtrain.data.readers import READERS, kind_in_folder
from ocrtrain.data.readers.interface import Candidate, PageFiles

_ABSENT = "A METS file lists these, and they are not here"


def listed_in_mets(mets: Path, locator: Locator, notices: Notices) -> dict[str, Document | None]:
    """Its text files, by their real paths. None is for one that is not to be used."""
    listed: dict[str, Document | None] = {}
    for entry in READERS["METS"].read(mets):
        if isinstance(entry, Notice):
            notices.add(entry)
        elif isinstance(entry, PageFiles):
            if entry.texts and not locator.files(entry.texts, mets):
                notices.add(Notice(f"{mets}: {entry.texts[0]}", _ABSENT))
            listed |= _texts_of_page(entry, mets, locator)
    return listed


def _texts_of_page(page: PageFiles, mets: Path, locator: Locator) -> dict[str, Document | None]:
    listed: dict[str, Document | None] = dict.fromkeys(
        map(os.path.realpath, locator.files(page.passed_over, mets))
    )
    images = tuple(locator.files(page.images, mets))
    groups = {
        path: page.engine_groups.get(name)
        for name in page.texts
        for path in locator.files([name], mets)
    }
    for preference, (path, group) in enumerate(groups.items()):
        if (kind := kind_in_folder(Candidate(path))) and kind not in ("METS", "zip"):
            sign = f"{mets.name} lists it in the group {group}" if group else ""
            document = Document(path, kind, images, preference, engine_sign=sign)
            listed[os.path.realpath(path)] = document
    return listed
