"""A measured figure beside its target."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import Any, ClassVar, Literal

LAYOUT = "{:<8}{:<12}{:<48}{:>9}  {:<10}{:<8}{}"
TESTS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge}
TIMES_THE_FLOOR = 10


@dataclass(frozen=True)
class Figure:
    """Without a `test` it has no target."""

    HEADING: ClassVar[str] = LAYOUT.format("row", "database", "what", "measured", "target", "", "from")

    what: str
    value: float
    test: Literal["<=", "<", ">="] | None = None
    target: float = 0
    source: str = ""

    @property
    def met(self) -> bool:
        return not self.test or TESTS[self.test](self.value, self.target)

    def line(self, row: str, database: str) -> str:
        target, result = (f"{self.test} {self.target:g}", "met" if self.met else "MISSED") if self.test else ("", "")
        return LAYOUT.format(row, database, self.what, f"{self.value:.2f}", target, result, self.source)


def seconds_of(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """How long a call takes, and its result."""
    start = perf_counter()
    result = work(*arguments)
    return perf_counter() - start, result


def against_floor(what: str, seconds: dict[str, float], floor: float) -> Iterator[Figure]:
    """The median ratio of some paths' times to the floor's, and each path that misses the target."""
    ratios = {path: seconds[path] / floor for path in sorted(seconds, key=seconds.__getitem__, reverse=True)}
    over = [path for path in ratios if ratios[path] > TIMES_THE_FLOOR]
    yield Figure(f"{what}: median time / floor", median(ratios.values()), "<=", TIMES_THE_FLOOR, f"{len(ratios)} paths")
    yield Figure("those over ten times the floor", len(over), "<=", 0, f"the floor took {1000 * floor:.1f} ms")
    yield from (Figure(f"  {path}"[:47], ratios[path], "<=", TIMES_THE_FLOOR) for path in over)
