"""The files that `read` writes. They replace nothing but what it wrote before."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ocrtrain.book.own_files import is_own, note_as_own
from ocrtrain.errors import FileAccessError, UsageError
from ocrtrain.publishing import FORMATS, BookWriter, WriterOptions
from ocrtrain.runtime.files import PathLike, same_file, writing_errors


class BookFiles:
    def __init__(self, base: PathLike, formats: Sequence[str], flag: str = "--output") -> None:
        """`flag` is the one that gave `base`."""
        self._flag, self.base = flag, Path(base)
        if unknown := [name for name in formats if name not in FORMATS]:
            raise UsageError(f"--format must be one of {', '.join(FORMATS)}, not {unknown[0]!r}.")
        if os.fspath(base).endswith(("/", os.sep)) or self.base.name in ("", ".."):
            raise UsageError(f"{flag} is the start of file names, such as {Path(base, 'book')}.")
        if self.base.suffix.lower()[1:] in formats:
            self.base = self.base.with_suffix("")
        self.paths = {name: self.base.with_name(f"{self.base.name}.{name}") for name in formats}

    def require_free(self, inputs: Iterable[Path]) -> None:
        inputs = list(inputs)
        for path in filter(os.path.lexists, self.paths.values()):
            if any(
                same_file(path, each) or same_file(path, each.resolve().parent) for each in inputs
            ):
                raise UsageError(
                    f"{path}: it is an input, and would be overwritten. Name another {self._flag}."
                )
            if path.is_symlink() or not is_own(path):
                raise FileAccessError(
                    f"{path}: it exists, and ocrtrain did not write it, or it has been changed "
                    f"since. Move it away, or name another {self._flag}."
                )

    @contextlib.contextmanager
    def writers(self, options: WriterOptions) -> Iterator[list[BookWriter]]:
        """Each output is written aside, and takes its place only when all are complete."""
        asides = {
            name: path.with_name(f".{path.name}.partial") for name, path in self.paths.items()
        }
        try:
            with contextlib.ExitStack() as stack:
                for aside in asides.values():
                    _remove(aside)
                yield [stack.enter_context(FORMATS[name](asides[name], options)) for name in asides]
            self.require_free(())  # A long book leaves time for somebody to write there.
            for name, path in self.paths.items():
                note_as_own(asides[name], path)
                _remove(path)
                with writing_errors(path):
                    asides[name].replace(path)
        finally:
            for aside in asides.values():
                _remove(aside)


def _remove(path: Path) -> None:
    with writing_errors(path):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
