"""An existing text, and drafts that are aligned to it."""

import textwrap
from pathlib import Path

from fuzz_targets import Target
from ocrtrain.labelling.alignment import align, load_reference
from ocrtrain.runtime.files import read_text

SEED = """[Illustration: A mill] The _old_ miller--who kept his sluices[1] shut--was mend-
ing the wheel [Pg 4] when the flood came down the valley, and took the bridge.

[Footnote 1: Of oak.] 山中有一座古老的寺庙。 שלום עולם, voͤr ſich"""


def align_to_text(path: Path) -> None:
    """The drafts are the file's own rows and pieces, so that they are found."""
    reference, text = load_reference(path), read_text(path)
    reference.words()
    for lines in (text.splitlines(), textwrap.wrap(text[:2000], 25)):
        align([[(str(number), line) for number, line in enumerate(lines)]], reference).notices()


TARGETS = [
    Target(
        "existing_text", "book.txt", align_to_text, lambda _: [SEED.encode(), SEED.encode("utf-16")]
    )
]
