"""Annotations that also tell numba an argument's type, for kernels that are compiled once."""

from typing import Annotated

import numpy as np

from ocrtrain.arrays import Floats, Integers, Pixels

# All are contiguous and hold float32 or int64, unless they say otherwise.
Row = Annotated[Floats, "f4[::1]"]
Matrix = Annotated[Floats, "f4[:, ::1]"]
Stack = Annotated[Floats, "f4[:, :, ::1]"]
Indices = Annotated[Integers, "i8[::1]"]
Table = Annotated[Integers, "i8[:, ::1]"]
NewGreys = Annotated[Pixels, "u1[:, ::1]"]
# Any part of a matrix, or its transpose.
View = Annotated[Floats, "f4[:, :]"]
# These two may be read-only.
Given = Annotated[Floats, "Array(f4, 2, 'A', readonly=True)"]
Greys = Annotated[Pixels, "Array(u1, 2, 'C', readonly=True)"]

PLAIN_TYPES = {None: "none", bool: "b1", int: "i8", float: "f8", np.float32: "f4"}
