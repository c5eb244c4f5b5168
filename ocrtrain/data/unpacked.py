"""The temporary folder that stands in for a zip file."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path

from ocrtrain.runtime.files import writing_errors


class Unpacked:
    """The folder is deleted with this object."""

    def __init__(self, archive: Path) -> None:
        self.archive = archive
        with writing_errors(Path(tempfile.gettempdir())):
            parent = Path(tempfile.mkdtemp(prefix="ocrtrain-")).resolve()
            weakref.finalize(self, shutil.rmtree, parent, ignore_errors=True)
            # Images are also sought in the folder above a page file. So the zip file is unpacked
            # one level down, and that search stays in the temporary folder.
            self.folder = parent / archive.name
            self.folder.mkdir()

    def holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.folder)


def shown(text: str, archives: Iterable[Unpacked]) -> str:
    """`text` with each zip file's name in place of its temporary folder."""
    for unpacked in archives:
        text = text.replace(str(unpacked.folder), str(unpacked.archive))
    return text
