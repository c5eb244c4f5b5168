"""Reading and writing binary fields. The reader checks every length before it allocates.

A layout is a named tuple whose fields have the types below. It is declared once, and both
`ByteReader.fields` and `Writer.fields` follow it.
"""

import functools
import struct
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from ocrtrain.errors import FormatError

COPY_AGAIN = "Copy or make the file again."

# Each carries its code in `struct`.
Int8 = Annotated[int, "b"]
Int16 = Annotated[int, "h"]
Int32 = Annotated[int, "i"]
UInt8 = Annotated[int, "B"]
UInt32 = Annotated[int, "I"]
UInt64 = Annotated[int, "Q"]
Float32 = Annotated[float, "f"]

Layout = TypeVar("Layout", bound=NamedTuple)


@functools.cache
def packing(layout: type, order: str = "<") -> struct.Struct:
    """`order` is "<" or ">", so there is no padding between the fields."""
    kinds = get_type_hints(layout, include_extras=True).values()
    return struct.Struct(order + "".join(kind.__metadata__[0] for kind in kinds))


def pack_fields(fields: NamedTuple, order: str = "<") -> bytes:
    return packing(type(fields), order).pack(*fields)


def unpack_fields(layout: type[Layout], data: bytes, order: str, offset: int = 0) -> Layout:
    return layout._make(packing(layout, order).unpack_from(data, offset))


class ByteReader:
    def __init__(
        self, data: bytes, name: object, order: str = "<", advice: str = COPY_AGAIN
    ) -> None:
        """A message starts with `name`, which is the file and part, and ends with `advice`."""
        if not data:
            raise FormatError(f"{name}: it is empty. {advice}")
        self.data, self.name, self.order = data, name, order
        self._advice = advice
        self.offset = 0

    @property
    def remaining(self) -> int:
        return len(self.data) - self.offset

    def fail(self, problem: str) -> NoReturn:
        raise FormatError(f"{self.name}: {problem} (at byte {self.offset:,}). {self._advice}")

    def skip(self, count: int, what: str) -> int:
        """Step over `count` bytes, and return where they start."""
        if not 0 <= count <= self.remaining:
            self.fail(
                f"cut short or damaged: {what} needs {count:,} bytes, {self.remaining:,} are left"
            )
        self.offset += count
        return self.offset - count

    def fields(self, layout: type[Layout], what: str) -> Layout:
        start = self.skip(packing(layout).size, what)
        return unpack_fields(layout, self.data, self.order, start)

    def count(self, what: str) -> int:
        """The unsigned 32 bits that stand before every list and string."""
        start = self.skip(4, what)
        return int(struct.unpack_from(f"{self.order}I", self.data, start)[0])

    def array(self, dtype: str, count: int, what: str) -> NDArray[Any]:
        kind = np.dtype(self.order + dtype)
        return np.frombuffer(self.data, kind, count, self.skip(count * kind.itemsize, what))

    def vector(self, dtype: str, what: str) -> NDArray[Any]:
        return self.array(dtype, self.count(f"the length of {what}"), what)

    def blob(self, what: str) -> bytes:
        start = self.skip(self.count(f"the length of {what}"), what)
        return self.data[start : self.offset]

    def text(self, what: str) -> str:
        try:
            return self.blob(what).decode()
        except UnicodeDecodeError:
            self.fail(f"{what} is not UTF-8")

    def expect_end(self) -> None:
        if self.remaining:
            self.fail(f"{self.remaining:,} unexpected bytes follow its end")


class Writer:
    def __init__(self, order: str = "<") -> None:
        self.order = order
        self._parts: list[bytes] = []

    def raw(self, data: bytes) -> None:
        self._parts.append(data)

    def fields(self, fields: NamedTuple) -> None:
        self.raw(pack_fields(fields, self.order))

    def count(self, count: int) -> None:
        self.raw(struct.pack(f"{self.order}I", count))

    def array(self, dtype: str, values: Any) -> None:
        self.raw(np.asarray(values).astype(self.order + dtype).tobytes())

    def vector(self, dtype: str, values: Any) -> None:
        self.count(len(values))
        self.array(dtype, values)

    def blob(self, data: bytes) -> None:
        self.count(len(data))
        self.raw(data)

    def text(self, text: str) -> None:
        self.blob(text.encode(errors="backslashreplace"))

    def result(self) -> bytes:
        return b"".join(self._parts)
