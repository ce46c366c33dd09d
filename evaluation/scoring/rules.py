"""The settings of a policy, and how they are read."""

import difflib
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from evaluation.scoring.arrays import Items, Tasks
from evaluation.scoring.formulas import Formula
from evaluation.scoring.measures import GAINS, MAX_DEPTH, UNJUDGED, WEIGHTINGS, Measure, Scorer
from workbench.errors import Refused

CHOICES = {"gain": GAINS, "weighting": WEIGHTINGS, "unjudged": UNJUDGED, "critical": ("relative", "absolute")}


def default_threshold(top: int) -> int:
    return 2 if top > 1 else 1


@dataclass(frozen=True)
class Rules:
    headline: str = "nDCG@10"
    tolerance: float = 0.01
    threshold: int = 2
    gain: str = "exp"
    weighting: str = "task"
    unjudged: str = "zero"
    window: int = 10
    critical_depth: int = 3
    critical: str = "relative"
    max_lost: int | None = None

    def __post_init__(self) -> None:
        # No rule may read a result that the window leaves unjudged.
        object.__setattr__(self, "window", max(self.window, self.critical_depth, self.measure.depth or 0))

    @property
    def measure(self) -> Measure:
        return Measure.parse(self.headline)

    @property
    def coverage(self) -> str:
        return f"Success@{self.window}"

    def measures(self, more: Iterable[str] = ()) -> dict[str, Measure]:
        """The headline, the coverage and these others, by name."""
        return {name: Measure.parse(name) for name in (self.headline, self.coverage, *more)}

    def formula(self, top: int) -> Formula:
        """The headline's, on a scale whose best grade is `top`."""
        return self.measure.formula(top, self.threshold, self.gain)

    def scorer(self, items: Items, tasks: Tasks) -> Scorer:
        return Scorer(items, tasks, gain=self.gain, threshold=self.threshold, unjudged=self.unjudged)

    @classmethod
    def parse(cls, mapping: Mapping[str, Any], top: int) -> "Rules":
        """Check a policy's keys, for a scale whose best grade is `top`."""
        settings: dict[str, Any] = {}
        for written, value in mapping.items():
            key = _key(written)
            if key in settings:
                raise Refused(f"The policy sets {key} twice.")
            settings[key] = _setting(key, value, top)
        return cls(**{"threshold": default_threshold(top), **settings})

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def _key(written: str) -> str:
    key, keys = str(written).strip().lower(), list(Rules.__dataclass_fields__)
    if key not in keys:
        close = difflib.get_close_matches(key, keys, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(keys)}."
        raise Refused(f"A policy has no key {written!r}. {hint}")
    return key


def _setting(key: str, value: Any, top: int) -> Any:
    if key == "headline":
        return _headline(value)
    if key in CHOICES:
        if not isinstance(value, str) or value.strip().lower() not in CHOICES[key]:
            raise Refused(f"{key} must be {' or '.join(map(repr, CHOICES[key]))}, not {value!r}.")
        return value.strip().lower()
    if key == "max_lost" and value is None:
        return None
    # The range checks below also refuse NaN and infinity.
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if key == "tolerance":
        if not (is_number and 0 <= value <= sys.float_info.max):
            raise Refused(f"tolerance must be a number that is 0 or more, such as 0.01, not {value!r}.")
        return float(value)
    least, most = {"threshold": (1, top), "max_lost": (0, 10**9)}.get(key, (1, MAX_DEPTH))
    if not (is_number and least <= value <= most and value == int(value)):
        raise Refused(f"{key} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def _headline(value: Any) -> str:
    if not isinstance(value, str):
        raise Refused(f'headline must name a measure, such as "nDCG@10", not {value!r}.')
    try:
        measure = Measure.parse(value)
    except Refused as refusal:
        raise Refused(f"headline: {refusal}") from None
    if measure.own:
        raise Refused(
            f"headline cannot be {measure.name}: your own measures are reported but cannot gate, since a verdict "
            "needs bounds over the open items and must recompute without your code."
        )
    if measure.family == "Judged":
        raise Refused(f"headline cannot be {measure.name}: it measures the judging, not the ranking.")
    if measure.depth is None:
        example = "AP" if measure.family == "bpref" else measure.name
        raise Refused(f"headline needs a depth, as in {example}@10: {measure.name} reads results below any window.")
    return measure.name
