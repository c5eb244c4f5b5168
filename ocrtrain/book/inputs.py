"""What a line folder was last made from, besides its pages."""

import dataclasses
import json
from dataclasses import dataclass, field

from ocrtrain.book.stored_page import VERSION, require_known_version
from ocrtrain.errors import FormatError


@dataclass(frozen=True, kw_only=True)
class BookInputs:
    # The models that read it first: absolute paths, or `print`.
    start_models: list[str] = field(default_factory=list)
    # Where the e-text came from, and the pages that it is for. Its copy is in the index.
    text: str = ""
    text_pages: list[str] = field(default_factory=list)
    # The replacements of --char_map.
    char_map: dict[str, str] = field(default_factory=dict)
    # The options of the last run. They are only for people to read.
    options: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> bytes:
        return json.dumps({"version": VERSION} | dataclasses.asdict(self), indent=1).encode()


def parse_inputs(data: bytes, path: object) -> BookInputs:
    try:
        fields = json.loads(data)
        require_known_version(fields, path)
        return BookInputs(
            start_models=list(map(str, fields["start_models"])),
            text=str(fields["text"]),
            text_pages=list(map(str, fields["text_pages"])),
            char_map={old: str(new) for old, new in fields["char_map"].items() if old},
            options={name: str(value) for name, value in fields["options"].items()},
        )
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise FormatError(
            f"{path}: it is damaged ({error!r}). Delete it, and give `adapt` its options again."
        ) from error
