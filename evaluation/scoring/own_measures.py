"""Measures that an operator has written in Python, and named in WORKBENCH_MEASURES."""

import inspect
import os
import pkgutil
import re
import reprlib
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

import numpy as np

from evaluation.scoring.arrays import Floats
from workbench.errors import Refused

SETTING = "WORKBENCH_MEASURES"
ENTRY = re.compile(r"(?P<name>[A-Za-z]\w*)\s*=\s*(?P<target>[\w.]+:[\w.]+)", re.ASCII)
LARGEST = 1e100  # The square of a larger score could overflow.


@dataclass(frozen=True, slots=True)
class Ranking:
    """What a measure is told of one query."""

    grades: tuple[int | None, ...]  # In rank order and cut to the depth. None has no grade, and a repeat is 0.
    known: tuple[int, ...]  # Every grade in the task's ideal, best first.
    depth: int | None
    threshold: int
    top: int


@dataclass(frozen=True)
class OwnMeasure:
    name: str
    target: str

    def load(self) -> Callable[[Ranking], object]:
        try:
            function = pkgutil.resolve_name(self.target)
        except (Exception, SystemExit) as error:
            raise Refused(f"{SETTING} names {self.target}, which cannot be loaded: {_described(error)}.") from error
        if not callable(function):
            raise Refused(f"{SETTING} names {self.target}, which is not a function.")
        return function

    @property
    def definition(self) -> str:
        summary = " ".join((inspect.getdoc(self.load()) or "").partition("\n\n")[0].split())
        return f"{summary} It comes from {self.target}, and no rule reads it.".lstrip()

    def values(self, rankings: Iterable[Ranking]) -> Floats:
        function = self.load()
        return np.array([self._value(function, ranking) for ranking in rankings], float)

    def _value(self, function: Callable[[Ranking], object], ranking: Ranking) -> float:
        try:
            value = function(ranking)
        except (Exception, SystemExit) as error:  # An exit status would pass for a verdict.
            frame = traceback.extract_tb(error.__traceback__)[1:][-1:]
            place = "".join(f" ({Path(each.filename).name}, line {each.lineno})" for each in frame)
            raise self._failure(f"raised {_described(error)}{place}", ranking) from error
        if not isinstance(value, Real | np.bool_) or not -LARGEST <= _widened(value) <= LARGEST:
            raise self._failure(f"must return a finite number, but returned {reprlib.repr(value)}", ranking)
        return float(value)

    def _failure(self, what: str, ranking: Ranking) -> Refused:
        grades = reprlib.repr(list(ranking.grades))
        return Refused(f"The measure {self.name} ({self.target}) {what}, given the grades {grades}.")


def declared() -> dict[str, OwnMeasure]:
    """The well-formed entries, by their name in lower case. Nothing is imported until it is used."""
    entries = filter(None, map(ENTRY.fullmatch, _entries()))
    return {entry["name"].lower(): OwnMeasure(entry["name"], entry["target"]) for entry in entries}


def check_setting() -> None:
    if bad := next((entry for entry in _entries() if not ENTRY.fullmatch(entry)), None):
        raise Refused(f"{SETTING} holds {bad!r}. Write each measure as name=module:function, with commas between.")


def _entries() -> list[str]:
    return [entry.strip() for entry in os.environ.get(SETTING, "").split(",") if entry.strip()]


def _widened(value: Real | np.bool_) -> float:
    try:
        return float(value)
    except OverflowError:
        return np.inf


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
