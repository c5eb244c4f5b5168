"""Brings the index of a line folder from version 1 to version 2.

Pages of version 1 can be read as they are. What that version lacks is a record of which drafts a
program wrote, and without it no draft would ever be renewed.
"""

import logging

from ocrtrain.book.folder import FolderLine, LineFolder
from ocrtrain.book.index import stamp
from ocrtrain.book.inputs import BookInputs

# Version 1 wrote its journal first and its drafts afterwards, and took less than this many seconds
# for each draft.
_SECONDS_FOR_DRAFT = 0.01

log = logging.getLogger(__name__)


def upgrade(folder: LineFolder) -> None:
    """Call it before anything else is written. It does nothing to a folder of version 2."""
    index = folder.index
    if index.inputs() is not None:
        return
    with index.locked():
        lines, notes = folder.lines(), index.notes()
        journal = stamp(index.journal)
        written_until = journal[0] + 1e9 * (1 + _SECONDS_FOR_DRAFT * len(lines)) if journal else 0

        def is_a_programs(line: FolderLine) -> bool:
            if "confidence" not in notes.get(line.name, {}):  # It was never read a second time.
                return line.place is not None and line.place.line.text == line.draft
            changed = stamp(folder.files_of(line.name).draft)
            return changed is not None and changed[0] <= written_until

        unknown = [line for line in lines if line.draft_is_kept]
        known = {line.name: {"drafts": [line.draft]} for line in unknown if is_a_programs(line)}
        index.note(known)
        index.write_inputs(BookInputs())
    if kept := [line.name for line in unknown if line.name not in known]:
        log.info(
            "%s: %s drafts, such as %s, may be a person's work, so they stay as they are. Rename "
            "one to .gt.txt to have it learnt, or delete it to have it read again.",
            folder.path,
            f"{len(kept):,}",
            kept[0],
        )
