"""The index of a line folder."""

from pathlib import Path

from fuzz_targets import Target
from ocrtrain.pages.findings import Box, FoundLine, Word
from ocrtrain.pages.folder import LineFolder
from ocrtrain.pages.index import IndexedPage, Place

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


TARGETS = [target("page-index", _PAGE), target("journal", _JOURNAL)]
