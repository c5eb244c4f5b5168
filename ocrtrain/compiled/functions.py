"""Elementary functions for kernels. Those of vectors are good to about one part in a million."""

import math
from typing import Any

import numpy as np

from ocrtrain.compiled.jit import inlined
from ocrtrain.compiled.simd import Vector, exponent, floor, power_of_two, where_greater

_LN2 = math.log(2)
_SQRT2 = math.sqrt(2)


@inlined
def to_byte(x: Any) -> Any:
    """A number truncated and limited to 0 to 255, in a form that LLVM vectorises."""
    whole: Any = np.int32(x)
    return min(max(whole, 0), 255)


@inlined
def maximum(a: Vector, b: Vector) -> Vector:
    return where_greater(a, b, a, b)


@inlined
def clip(x: Vector, limit: float) -> Vector:
    """Limit x to ±limit. NaN stays NaN, so that a diverged run is noticed."""
    x = where_greater(x, limit, limit, x)
    return where_greater(-limit, x, -limit, x)


@inlined
def tanh(x: Vector) -> Vector:
    """The minimax fraction of degrees 7 and 6, cut just before it reaches 1."""
    x = clip(x, 6.9)
    s = x * x
    above = ((0.027749265 * s + 15.935561) * s + 857.51093) * s + 6963.0359
    below = ((s + 147.10264) * s + 3178.4381) * s + 6963.0629
    return x * above / below


@inlined
def logistic(x: Vector) -> Vector:
    return 0.5 * tanh(0.5 * x) + 0.5


@inlined
def exp(x: Vector) -> Vector:
    """Split off a power of two; a short Taylor series covers what is left."""
    x = clip(x, 80.0)
    n = floor(x * (1 / _LN2) + 0.5)
    r = x - n * _LN2
    series = (((r * (1 / 720) + 1 / 120) * r + 1 / 24) * r + 1 / 6) * r + 0.5
    return ((series * r + 1.0) * r + 1.0) * power_of_two(n)


@inlined
def log(x: Vector) -> Vector:
    """Split off a power of two; the series of 2 artanh((m - 1) / (m + 1)) covers the rest."""
    n = exponent(x * _SQRT2)
    m = x * power_of_two(0.0 - n)
    z = (m - 1.0) / (m + 1.0)
    s = z * z
    return z * (((s * (2 / 7) + 2 / 5) * s + 2 / 3) * s + 2.0) + n * _LN2
