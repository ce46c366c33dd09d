"""Packing a ranked list into one value, and finding the list for each of the pack's queries."""

import sys
from array import array
from collections.abc import Iterable, Sequence

from judging.models import Run, Task
from workbench import bulk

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


def requests_of(tasks: Iterable[Task]) -> list[tuple[int, str]]:
    """The task and request of every query, in the pack's order."""
    return [(task.pk, task.request(query)) for task in tasks for query in task.queries]


def matching(run: Run, requests: list[tuple[int, str]], value: str = "destinations") -> list:
    """One value of the run's list for each request, or None where the run has no such list."""
    found: dict[tuple[int | None, str], object] = {}
    for batch in bulk.batches({request for _, request in requests}):
        for request, task, each in (
            run.lists.filter(request__in=batch).order_by("-id").values_list("request", "task", value)
        ):
            found[task, request] = found[None, request] = each
    return [found.get((task, request), found.get((None, request))) for task, request in requests]
