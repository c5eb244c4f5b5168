"""The recoder: a count, then for each unichar id a flag and its codes. Also its Han table."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ocrtrain.errors import FormatError
from ocrtrain.formats.binary import ByteReader, Int8, UInt32, Writer
from ocrtrain.runtime.files import read_text
from ocrtrain.text.alphabet import MAX_CODE_LENGTH, Code

log = logging.getLogger(__name__)


class _EntryHeader(NamedTuple):
    """The codes follow, as 32-bit integers."""

    self_normalised: Int8
    length: UInt32


def parse_recoder(data: bytes, name: object) -> tuple[Code, ...]:
    # The count is a small number, so the byte order is the one in which it comes out smaller.
    big_endian = int.from_bytes(data[:4], "big") < int.from_bytes(data[:4], "little")
    reader = ByteReader(data, name, ">" if big_endian else "<")
    codes = read_codes(reader)
    reader.expect_end()
    return codes


def read_codes(reader: ByteReader) -> tuple[Code, ...]:
    codes = []
    for _ in range(reader.count("the recoder's size")):
        length = reader.fields(_EntryHeader, "a recoder entry").length
        if length > MAX_CODE_LENGTH:
            reader.fail(f"a recoder entry claims {length} codes; the most is {MAX_CODE_LENGTH}")
        codes.append(tuple(reader.array("i4", length, "a recoder entry").tolist()))
    return tuple(codes)


def recoder_to_bytes(codes: Sequence[Code], order: str = "<") -> bytes:
    writer = Writer(order)
    writer.count(len(codes))
    for code in codes:
        writer.fields(_EntryHeader(self_normalised=1, length=len(code)))
        writer.array("i4", code)
    return writer.result()


def read_radical_table(script_dir: Path | None) -> dict[str, list[int]] | None:
    """radical-stroke.txt has a decimal code point and one to four small numbers per row."""
    if script_dir is None:
        return None
    path = script_dir / "radical-stroke.txt"
    if not path.exists():
        log.info("%s is absent. Any Han characters are coded by their order in Unicode.", path)
        return None
    table = {}
    for number, row in enumerate(read_text(path).splitlines(), 1):
        if row.strip() and not row.startswith("#"):
            try:
                point, first, *rest = map(int, row.split())
                table[chr(point)] = [first, *rest]
            except (ValueError, OverflowError) as error:
                raise FormatError(
                    f"{path}, row {number}: expected a code point and its numbers. "
                    "Get the file again."
                ) from error
    return table
