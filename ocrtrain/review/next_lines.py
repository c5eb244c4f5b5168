"""`review --next`: the order of the To do view, for people who correct lines in an editor."""

import logging
from pathlib import Path

from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.order import most_useful_first
from ocrtrain.review.whole_pages import require_not_pages

log = logging.getLogger(__name__)


def next_lines(path: Path, count: int) -> list[Path]:
    """The images of the lines that are most worth correcting."""
    catalogue = Catalogue(path)
    require_not_pages(catalogue.folder, None)
    catalogue.scan()
    for problem in dict.fromkeys(catalogue.problems.values()):
        log.warning("Left out: %s", problem)
    lines = most_useful_first(catalogue.lines())
    if len(lines) < count:
        log.info("%s: %d lines are left to correct.", path, len(lines))
    return [line.image for line in lines[:count]]
