"""Comparing a record's figures with those worked out again. Wording is left out, since it changes between releases."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose
from typing import Any

from evaluation.portable.tables import Row

# The keys of a report that a bundle of version 1 vouches for.
REPORT_FIGURES = (
    *("verdict", "reasons", "rules", "headline", "coverage", "measures", "bounds", "open", "window_items"),
    *("not_in_snapshot", "standing_failures", "lost", "missing", "policy", "groups", "mean_of_groups", "critical"),
    *("risks", "no_results", "diversity", "overlap", "tasks"),
)
WORDING = {"message", "definition", "cause", "recorded"}
# How far resampled figures may lie apart: a p-value, and an end of an interval as a share of its width.
P_NOISE, INTERVAL_NOISE = 0.02, 0.05


@dataclass(frozen=True)
class Difference:
    figure: str
    recorded: Any
    found: Any
    is_noise: bool = False  # Another way of drawing the resamples would explain it.

    def __str__(self) -> str:
        return f"{self.figure} is recorded as {str(self.recorded)[:80]}, but works out as {str(self.found)[:80]}"


def differences(recorded: Any, found: Any, figure: str) -> Iterator[Difference]:
    """A key that only one side has is passed over: releases add to a report, and signing adds to a record."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        for key in (key for key in found if key in recorded and key not in WORDING):
            for each in differences(recorded[key], found[key], f"{figure}.{key}"):
                yield Difference(each.figure, each.recorded, each.found, each.is_noise or _is_noise(key, each, found))
    elif isinstance(recorded, list) and isinstance(found, list | tuple):
        if len(recorded) != len(found):
            yield Difference(f"the length of {figure}", len(recorded), len(found))
        for at, (one, other) in enumerate(zip(recorded, found, strict=False)):
            label = other.get("task") or at if isinstance(other, dict) else at
            yield from differences(one, other, f"{figure}[{label}]")
    elif recorded != found and not _close(recorded, found, 1e-9):
        yield Difference(figure, recorded, found)


def _is_noise(key: str, difference: Difference, scores: Row) -> bool:
    if key == "interval":
        low, high = scores[key]
        return _close(difference.recorded, difference.found, INTERVAL_NOISE * (high - low))
    return key == "p" and _close(difference.recorded, difference.found, P_NOISE)


def _close(recorded: Any, found: Any, within: float) -> bool:
    return isinstance(recorded, float) and isinstance(found, float) and isclose(recorded, found, abs_tol=within)
