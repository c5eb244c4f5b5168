"""A copy of the folder's lines in memory, which a background thread keeps up to date."""

import threading
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ocrtrain.book.folder import Entry, FolderLine, LineFolder, Status
from ocrtrain.book.index import stamp
from ocrtrain.book.line_files import LineFiles
from ocrtrain.errors import DataError, FileAccessError, OcrtrainError
from ocrtrain.review.order import SAMPLE, is_to_do
from ocrtrain.review.spellings import SpellingCounts
from ocrtrain.review.whole_pages import is_whole_page

# After a scan for changes, the thread rests this many times as long as the scan took.
_REST_PER_SCAN = 10


class _Known(NamedTuple):
    files: LineFiles
    # These change whenever one of the line's texts or its note in the index does.
    stamps: object
    line: FolderLine


def view_of(line: FolderLine) -> str:
    return "todo" if is_to_do(line) else "done" if line.status == Status.TYPED else line.status


class Catalogue:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise FileAccessError(
                f"{path}: {'this is no folder' if path.exists() else 'no such folder'}. Name a "
                "folder of line images. `ocrtrain draft` makes one from pages."
            )
        self.folder = LineFolder(path)
        self.spellings = SpellingCounts()
        # The number of lines in each view.
        self.counts = Counter[str]()
        # How often the text or the status of a known line has changed.
        self.changes = 0
        # For each line that cannot be shown, the reason.
        self.problems: dict[str, str] = {}
        # Set once enough lines are read for the page to open, and once all are read.
        self.sampled, self.complete = threading.Event(), threading.Event()
        self._root = path.resolve()
        # Every image that a scan has found, and the lines among them that could be read.
        self._files: dict[str, LineFiles] = {}
        self._known: dict[str, _Known] = {}
        self._lock = threading.Lock()
        self._wanted = threading.Event()
        self._closed = threading.Event()

    def lines(self) -> list[FolderLine]:
        """The lines that have been read so far, in the order of `LineFolder.scan`."""
        self.sampled.wait()
        with self._lock:
            return [known.line for known in self._known.values()]

    def all_lines(self) -> list[FolderLine]:
        self.look_for_changes()
        self.complete.wait()
        return self.lines()

    def line(self, name: str) -> FolderLine:
        """The line as it is on disk now."""
        return self._refresh(self._files_of(name))

    def image(self, name: str) -> Path:
        """The line's image, even if its text cannot be read."""
        self._require_inside(files := self._files_of(name))
        return files.image

    def save(self, name: str, entry: Entry, *, seen: Entry, checked: bool) -> FolderLine:
        files = self._files_of(name)
        self._require_inside(files)
        self._refresh(files)  # This raises for a line that is left out, with the reason.
        self.folder.save(files, entry, seen=seen, checked=checked)
        return self._refresh(files)

    def require_inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self._root):
            raise FileAccessError(
                f"{path}: it is a link to somewhere outside the folder, so it is not served. "
                "Put a copy in its place."
            )
        return path

    def look_for_changes(self) -> None:
        """Asks the thread for another scan, and returns at once. It scans only when asked."""
        self._wanted.set()

    def watch(self) -> None:
        """The background thread's work. It ends when `close` is called."""
        while not self._closed.is_set():
            start = time.thread_time()
            self.scan(pause_after_sample=True)
            self._closed.wait(max(0.5, _REST_PER_SCAN * (time.thread_time() - start)))
            self._wanted.wait()
            self._wanted.clear()

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()

    def scan(self, *, pause_after_sample: bool = False) -> None:
        problems: dict[str, str] = {}
        present: list[str] = []
        try:
            for files in self.folder.scan():
                if self._closed.is_set():
                    return
                self._files[files.name] = files
                try:
                    self._refresh(files)
                    present.append(files.name)
                except OcrtrainError as error:
                    problems[files.name] = str(error)
                if pause_after_sample and len(present) == SAMPLE and not self.sampled.is_set():
                    self.sampled.set()
                    # Leave the processor to the browser until the page has loaded and asks again.
                    self._wanted.wait()
            with self._lock:
                for name in self._known.keys() - set(present):
                    self._count(self._known[name].line, -1)
                self._known = {name: self._known[name] for name in present}
        except (OcrtrainError, OSError) as error:
            problems[""] = str(error)
        finally:
            self.problems = problems
            self.sampled.set()
            self.complete.set()

    def _files_of(self, name: str) -> LineFiles:
        if name not in self._files:
            self.look_for_changes()
            self.complete.wait()
        files = self._files.get(name)
        if not (files and files.image.exists()):
            raise FileAccessError(f"{name}: its image is not in the folder. Put it back.")
        return files

    def _refresh(self, files: LineFiles) -> FolderLine:
        note = self.folder.index.notes().get(files.name)
        stamps = note, *map(stamp, (files.truth, files.draft, files.aside))
        known = self._known.get(files.name)
        if known and known.stamps == stamps and known.files == files:
            return known.line
        self._require_inside(files)
        line = self.folder.line(files)
        if not line.place and is_whole_page(files.image):
            raise DataError(
                f"{files.image}: this is a whole page, not a line. `ocrtrain draft` cuts pages "
                "into lines."
            )
        with self._lock:
            if old := self._known.get(files.name):
                self._count(old.line, -1)
                self.changes += not line.holds(Entry(old.line.status, old.line.text))
            self._count(line, 1)
            self._known[files.name] = _Known(files, stamps, line)
        return line

    def _count(self, line: FolderLine, times: int) -> None:
        self.counts[view_of(line)] += times
        if line.truth:
            self.spellings.add(line.truth, times)

    def _require_inside(self, files: LineFiles) -> None:
        """Resolving a path is slow, so only links and paths in subfolders are resolved."""
        if "/" in files.name:
            self.require_inside(files.image.parent)
        for path in (files.image, files.truth, files.draft, files.aside):
            if path.is_symlink():
                self.require_inside(path)
