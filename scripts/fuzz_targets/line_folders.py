"""The index of a line folder, and the files that the correction page adds to it."""

import json
from pathlib import Path

from fuzz_targets import Target
from ocrtrain.book.folder import AlignedLabel, LineFolder, NewDraft
from ocrtrain.book.inputs import BookInputs
from ocrtrain.book.own_files import is_own
from ocrtrain.book.scan_files import note_scan_files, scan_files
from ocrtrain.book.stored_page import StoredPage
from ocrtrain.layout.page import Box, Page, Region, TextLine
from ocrtrain.review.replacing import parse_record
from ocrtrain.review.results import load_result

_PAGE, _JOURNAL, _INPUTS = "pages/p.json", "journal.jsonl", "inputs.json"
_LINE_1 = [
    ["ab", [1, 2, 30, 40], [["ab", [1, 2, 30, 40], 0.5]], [9, 9], 7, 2, 0, 0],
    [1, 2, 30, 40],
]
_PAGE_1 = {
    "version": 1,
    "source": "p.png",
    "digest": "0",
    "size": [50, 60],
    "lines": {"p_1": _LINE_1},
}


def target(name: str, part: str) -> Target:
    def read_folder(path: Path) -> None:
        folder = LineFolder(path.parent)
        (folder.index.root / part).write_bytes(path.read_bytes())
        folder.lines()
        folder.index.inputs()
        scan_files(folder.index)

    def seeds(path: Path) -> list[bytes]:
        folder, box = LineFolder(path), Box(1, 2, 30, 40)
        lines = tuple(TextLine(name=name, outline=box.corners()) for name in ("p_1", "p_2"))
        page = Page(size=(50, 60), regions=(Region(lines=lines),))
        crops = {line.name: box for line in lines}
        folder.index.write_page(
            StoredPage(name="p", source="p.png", digest="0", psm=3, page=page, crops=crops)
        )
        folder.index.write_inputs(BookInputs(start_models=["print"], char_map={"a": "b"}))
        note_scan_files(folder.index, [(Path("p.png"), "p")])
        for name in crops:
            folder.files_of(name).image.touch()
        folder.write_drafts({"p_1": NewDraft("ac", 0.9, [1])})
        folder.write_aligned({"p_2": AlignedLabel("ad", 2)})
        return [
            (folder.index.root / part).read_bytes(),
            *[json.dumps(_PAGE_1).encode()] * (part == _PAGE),
        ]

    return Target(name, "input", read_folder, seeds)


_ENTRY = {"status": "typed", "text": "ab", "checked": True}
_REPLACED = {"id": "1", "sought": "a", "new": "b", "before": _ENTRY}
_REPLACEMENT = {"name": "p_1", "replaced": _REPLACED, "after": _ENTRY}
_ROUND = {"number": 1, "true_lines": 30, "held_back": 6, "cer_before": 2.5, "cer_after": None}
_RESULT = {"model": "m", "digest": "0", "made_here": True, "rounds": [_ROUND], "summary": ["a"]}

TARGETS = [
    target("page-index", _PAGE),
    target("journal", _JOURNAL),
    target("folder-inputs", _INPUTS),
    target("scan-files", "scans.json"),
    Target(
        "own-files",
        ".out.written",
        lambda path: is_own(path.with_name("out")),
        lambda _: [b'["0"]'],
    ),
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
