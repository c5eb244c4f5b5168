"""From a scan to its lines in reading order."""

from ocrtrain.layout.page import Page
from ocrtrain.pages.scans import Page as Scan
from ocrtrain.segmenting.finder import LineFinder


def segment(finder: LineFinder, scan: Scan, name: object) -> Page:
    """Several threads may call this at once. `name` is for error messages."""
    return finder.find(scan, name)
