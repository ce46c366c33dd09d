"""A measured figure beside its target."""

import operator
from dataclasses import dataclass
from typing import ClassVar, Literal

LAYOUT = "{:<8}{:<12}{:<48}{:>9}  {:<10}{:<8}{}"
TESTS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge}


@dataclass(frozen=True)
class Figure:
    HEADING: ClassVar[str] = LAYOUT.format("row", "database", "what", "measured", "target", "", "from")

    what: str
    value: float
    test: Literal["<=", "<", ">="]
    target: float
    source: str = ""

    @property
    def met(self) -> bool:
        return TESTS[self.test](self.value, self.target)

    def line(self, row: str, database: str) -> str:
        target, result = f"{self.test} {self.target:g}", "met" if self.met else "MISSED"
        return LAYOUT.format(row, database, self.what, f"{self.value:.2f}", target, result, self.source)
