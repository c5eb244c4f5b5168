"""The folder's lines in memory, kept in step with the disk, which alone has the truth."""

import threading
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ocrtrain.errors import FileAccessError, OcrtrainError
from ocrtrain.pages.folder import Entry, FolderLine, LineFiles, LineFolder, Status
from ocrtrain.pages.index import stamp
from ocrtrain.review.order import SAMPLE, is_to_do
from ocrtrain.review.usage import Usage

# Looking for changes takes at most one part in this many of the time.
_REST_PER_SCAN = 10


class _Known(NamedTuple):
    files: LineFiles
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
        self.usage = Usage()
        # How many lines each view has, and why some lines are in none.
        self.counts = Counter[str]()
        self.problems: dict[str, str] = {}
        # The first lines have been read, and all of them.
        self.sampled, self.complete = threading.Event(), threading.Event()
        self._root = path.resolve()
        self._known: dict[str, _Known] = {}
        self._lock = threading.Lock()
        self._wanted = threading.Event()
        self._closed = threading.Event()

    def lines(self) -> list[FolderLine]:
        """In the order of `LineFolder.scan`, as they were last seen."""
        self.sampled.wait()
        with self._lock:
            return [known.line for known in self._known.values()]

    def all_lines(self) -> list[FolderLine]:
        self.look_for_changes()
        self.complete.wait()
        return self.lines()

    def line(self, name: str) -> FolderLine:
        """As it is on disk now."""
        return self._refresh(self._files(name))

    def save(self, name: str, entry: Entry, *, seen: Entry) -> FolderLine:
        files = self._files(name)
        self._require_inside(files)
        self.folder.save(files, entry, seen=seen, checked=entry.text == seen.text)
        return self._refresh(files)

    def require_inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self._root):
            raise FileAccessError(
                f"{path}: it is a link to somewhere outside the folder, so it is not served. "
                "Put a copy in its place."
            )
        return path

    def look_for_changes(self) -> None:
        """Returns at once. Nothing is scanned while no page is open."""
        self._wanted.set()

    def watch(self) -> None:
        """Runs until `close`."""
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
                try:
                    self._refresh(files)
                    present.append(files.name)
                except OcrtrainError as error:
                    problems[files.name] = str(error)
                if pause_after_sample and len(present) == SAMPLE and not self.sampled.is_set():
                    self.sampled.set()
                    self._wanted.wait()  # The page comes first.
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

    def _files(self, name: str) -> LineFiles:
        if name not in self._known:
            self.look_for_changes()
            self.complete.wait()
        known = self._known.get(name)
        if not (known and known.files.image.exists()):
            raise FileAccessError(f"{name}: its image is not in the folder. Put it back.")
        return known.files

    def _refresh(self, files: LineFiles) -> FolderLine:
        note = self.folder.index.notes().get(files.name)
        stamps = note, *map(stamp, (files.truth, files.draft, files.aside))
        known = self._known.get(files.name)
        if known and known.stamps == stamps and known.files == files:
            return known.line
        self._require_inside(files)
        line = self.folder.line(files)
        with self._lock:
            if old := self._known.get(files.name):
                self._count(old.line, -1)
            self._count(line, 1)
            self._known[files.name] = _Known(files, stamps, line)
        return line

    def _count(self, line: FolderLine, times: int) -> None:
        self.counts[view_of(line)] += times
        if line.truth:
            self.usage.add(line.truth, times)

    def _require_inside(self, files: LineFiles) -> None:
        """Resolving is slow, so it is done only where a link may be."""
        if "/" in files.name:
            self.require_inside(files.image.parent)
        for path in (files.image, files.truth, files.draft, files.aside):
            if path.is_symlink():
                self.require_inside(path)
