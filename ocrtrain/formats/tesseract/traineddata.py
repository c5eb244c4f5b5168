"""The .traineddata container: a slot count, an offset per slot, and the components."""

import io
import itertools
import logging
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from ocrtrain.errors import FormatError
from ocrtrain.formats.binary import COPY_AGAIN, ByteReader, Writer
from ocrtrain.runtime.files import MAX_WHOLE_FILE_BYTES, read_bytes

LEGACY_SUFFIXES = (
    "unicharset",
    "unicharambigs",
    "inttemp",
    "pffmtable",
    "normproto",
    "punc-dawg",
    "word-dawg",
    "number-dawg",
    "freq-dawg",
    "fixed-length-dawgs",
    "cube-unicharset",
    "cube-word-dawg",
    "shapetable",
    "bigram-dawg",
    "unambig-dawg",
    "params-model",
)
DAWG_SUFFIXES = ("lstm-punc-dawg", "lstm-word-dawg", "lstm-number-dawg")
# In the order of the slots.
SUFFIXES = (
    "config",
    *LEGACY_SUFFIXES,
    "lstm",
    *DAWG_SUFFIXES,
    "lstm-unicharset",
    "lstm-recoder",
    "version",
)
# If the count of slots is larger than this, Tesseract takes the file to be in the other byte order.
_MAX_SLOTS = 1000
_MAX_COMPRESSION = 200

log = logging.getLogger(__name__)


def suffix_of(slot: int) -> str:
    """Slots that a later Tesseract may add are called slot-24 and so on, and pass through."""
    return SUFFIXES[slot] if slot < len(SUFFIXES) else f"slot-{slot}"


def is_component(suffix: str) -> bool:
    unknown = re.fullmatch(r"slot-([1-9][0-9]{1,2})", suffix)
    return int(unknown[1]) >= len(SUFFIXES) if unknown else suffix in SUFFIXES


def slot_of(suffix: str) -> int:
    return SUFFIXES.index(suffix) if suffix in SUFFIXES else int(suffix.removeprefix("slot-"))


def looks_like_traineddata(start: bytes) -> bool:
    for order in ("little", "big"):
        count = int.from_bytes(start[:4], order)
        first = int.from_bytes(start[4:12], order, signed=True)
        if 1 <= count <= _MAX_SLOTS and first in (-1, 4 + 8 * count):
            return True
    return start.startswith(b"PK\x03\x04")


@dataclass(frozen=True)
class Traineddata:
    components: dict[str, bytes] = field(default_factory=dict)
    # The byte order of the header and of every number inside the components.
    order: str = "<"
    slots: int = len(SUFFIXES)

    def layout(self) -> list[tuple[str, int]]:
        """Suffix and offset of each component, in file order."""
        present = sorted(self.components, key=slot_of)
        sizes = (len(self.components[suffix]) for suffix in present)
        offsets = itertools.accumulate(sizes, initial=4 + 8 * self._slot_count())
        return list(zip(present, offsets, strict=False))

    def _slot_count(self) -> int:
        return max([self.slots, *(slot_of(suffix) + 1 for suffix in self.components)])

    def to_bytes(self) -> bytes:
        offsets, writer = dict(self.layout()), Writer(self.order)
        writer.vector("i8", [offsets.get(suffix_of(i), -1) for i in range(self._slot_count())])
        for suffix in offsets:
            writer.raw(self.components[suffix])
        return writer.result()


def read_traineddata(path: Path) -> Traineddata:
    return parse_traineddata(read_bytes(path), path)


def parse_traineddata(data: bytes, name: object) -> Traineddata:
    if data.startswith(b"PK"):
        return _parse_zip(data, name)
    order = ">" if int.from_bytes(data[:4], "little") > _MAX_SLOTS else "<"
    reader = ByteReader(data, name, order)
    count = reader.count("the slot count")
    if not 1 <= count <= _MAX_SLOTS:
        raise FormatError(
            f"{name}: it is not a .traineddata file. `ocrtrain info` may say what it is."
        )
    offsets = reader.array("i8", count, "the table of components").tolist()
    present = [(suffix_of(slot), offset) for slot, offset in enumerate(offsets) if offset != -1]
    if not present:
        reader.fail("it holds no components")
    components = {}
    for (suffix, start), (_, end) in itertools.pairwise([*present, ("", len(data))]):
        if start != reader.offset or start >= len(data):
            reader.fail(f"cut short or damaged: the {suffix} component should start at {start:,}")
        reader.skip(end - start, f"the {suffix} component")
        components[suffix] = data[start:end]
    return Traineddata(components, order, count)


def _parse_zip(data: bytes, name: object) -> Traineddata:
    """A member's name picks its slot and is never used as a path."""
    components: dict[str, bytes] = {}
    allowance = min(MAX_WHOLE_FILE_BYTES, _MAX_COMPRESSION * len(data))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                suffix = member.filename.rpartition(".")[2]
                if not is_component(suffix) or member.filename.startswith("__MACOSX/"):
                    if not member.is_dir():
                        log.warning(
                            "%s: %r is no component and is left out.", name, member.filename
                        )
                    continue
                if suffix in components:
                    raise ValueError(f"two members end in .{suffix}")
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("only stored and deflated members are read")
                if (allowance := allowance - member.file_size) < 0:
                    raise ValueError("it unpacks to far more than a model would")
                with archive.open(member) as file:
                    components[suffix] = file.read(member.file_size)
    except Exception as error:  # zipfile and zlib raise many kinds.
        raise FormatError(
            f"{name}: the zip archive cannot be read ({error}). {COPY_AGAIN}"
        ) from error
    if not components:
        raise FormatError(f"{name}: the zip archive holds no Tesseract components. Check the path.")
    return Traineddata(components)
