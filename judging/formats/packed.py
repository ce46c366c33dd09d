"""A ranked list as one value: destination numbers as little-endian 64-bit integers, negated for a repeat."""

import sys
from array import array
from collections.abc import Iterable, Sequence

WIDTH = 8  # Bytes per destination.


def pack_list(destinations: Iterable[int]) -> bytes:
    seen: set[int] = set()
    packed = array("q")
    for destination in destinations:
        packed.append(-destination if destination in seen else destination)
        seen.add(destination)
    return _little_endian(packed).tobytes()


def unpack_list(packed: bytes, depth: int | None = None) -> Sequence[int]:
    return _little_endian(array("q", packed[: depth and depth * WIDTH]))


def _little_endian(numbers: array) -> array:
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
