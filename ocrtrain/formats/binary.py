"""Reading and writing binary fields. The reader checks every length before it allocates."""

import struct
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ocrtrain.errors import FormatError

COPY_AGAIN = "Copy or make the file again."


class Reader:
    def __init__(self, data: bytes, name: object, order: str = "<") -> None:
        """`name` is the file and part for messages. `order` is "<" or ">", as in `struct`."""
        if not data:
            raise FormatError(f"{name}: it is empty. {COPY_AGAIN}")
        self.data, self.name, self.order = data, name, order
        self.offset = 0

    @property
    def remaining(self) -> int:
        return len(self.data) - self.offset

    def fail(self, problem: str) -> NoReturn:
        raise FormatError(f"{self.name}: {problem} (at byte {self.offset:,}). {COPY_AGAIN}")

    def skip(self, count: int, what: str) -> int:
        """Step over `count` bytes, and return where they start."""
        if not 0 <= count <= self.remaining:
            self.fail(
                f"cut short or damaged: {what} needs {count:,} bytes, {self.remaining:,} are left"
            )
        self.offset += count
        return self.offset - count

    def fields(self, layout: str, what: str) -> tuple[Any, ...]:
        layout = self.order + layout
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout), what))

    def integer(self, code: str, what: str) -> int:
        return int(self.fields(code, what)[0])

    def array(self, dtype: str, count: int, what: str) -> NDArray[Any]:
        kind = np.dtype(self.order + dtype)
        return np.frombuffer(self.data, kind, count, self.skip(count * kind.itemsize, what))

    def vector(self, dtype: str, what: str) -> NDArray[Any]:
        return self.array(dtype, self.integer("I", f"the length of {what}"), what)

    def blob(self, what: str) -> bytes:
        start = self.skip(self.integer("I", f"the length of {what}"), what)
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

    def fields(self, layout: str, *values: float) -> None:
        self.raw(struct.pack(self.order + layout, *values))

    def array(self, dtype: str, values: Any) -> None:
        self.raw(np.asarray(values).astype(self.order + dtype).tobytes())

    def vector(self, dtype: str, values: Any) -> None:
        self.fields("I", len(values))
        self.array(dtype, values)

    def blob(self, data: bytes) -> None:
        self.fields("I", len(data))
        self.raw(data)

    def text(self, text: str) -> None:
        self.blob(text.encode(errors="backslashreplace"))

    def result(self) -> bytes:
        return b"".join(self._parts)
