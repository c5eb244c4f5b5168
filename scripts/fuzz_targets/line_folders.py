"""The index of a line folder, and the files that the correction page adds to it."""

import json
from pathlib import Path

from fuzz_targets import Target
from ocrtrain.pages.findings import Box, FoundLine, Word
from ocrtrain.pages.folder import LineFolder
from ocrtrain.pages.index import IndexedPage, Place
from ocrtrain.review.replacing import parse_record
from ocrtrain.review.results import load_result

_PAGE, _JOURNAL = "pages/p.json", "journal.jsonl"


def target(name: str, part: str) -> Target:
    def read_folder(path: Path) -> None:
        folder = LineFolder(path.parent)
        (folder.index.root / part).write_bytes(path.read_bytes())
        folder.lines()

    def seeds(path: Path) -> list[bytes]:
        folder, box = LineFolder(path), Box(1, 2, 30, 40)
        place = Place(FoundLine("ab", box, (Word("ab", box, 0.5),)), box)
        page = IndexedPage("p", "p.png", "digest", (50, 60), {"p_1": place, "p_2": place})
        folder.add_page(page, dict.fromkeys(page.lines, b""), b"")
        folder.write_drafts({"p_1": ("ac", 0.9)})
        folder.write_aligned({"p_2": "ad"})
        return [(folder.index.root / part).read_bytes()]

    return Target(name, "input", read_folder, seeds)


_ENTRY = {"status": "typed", "text": "ab", "checked": True}
_REPLACED = {"id": "1", "sought": "a", "new": "b", "before": _ENTRY}
_REPLACEMENT = {"name": "p_1", "replaced": _REPLACED, "after": _ENTRY}
_ROUND = {"number": 1, "true_lines": 30, "held_back": 6, "cer_before": 2.5, "cer_after": None}
_RESULT = {"model": "m", "digest": "0", "made_here": True, "rounds": [_ROUND], "summary": ["a"]}

TARGETS = [
    target("page-index", _PAGE),
    target("journal", _JOURNAL),
    Target(
        "replacements",
        "input",
        lambda path: parse_record(path.read_bytes()),
        lambda _: [json.dumps(_REPLACEMENT).encode()],
    ),
    Target(
        "training-result",
        "input",
        lambda path: load_result(path, path.parent),
        lambda _: [json.dumps(_RESULT).encode()],
    ),
]
