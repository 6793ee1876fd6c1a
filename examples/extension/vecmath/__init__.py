"""A dot product on the GPU."""

from array import array
from collections.abc import Iterable

from vecmath import _native


def dot(x: Iterable[float], y: Iterable[float]) -> float:
    return float(_native.dot(array("f", x), array("f", y)))
