"""Comparing the two arms of a controlled test. A unit is one observation, however many searches it made."""

from bisect import bisect
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from evaluation.scoring.arrays import Bools, Floats
from evaluation.scoring.formulas import share
from evaluation.scoring.student import t_quantile

LEVEL = 0.95
FEWEST_UNITS = 30
FEWEST_UNLIKE = 10  # Units in an arm above its least value, and as many below its greatest.
CAP = 99  # The percentile at which counts are cut, so that a few busy units do not decide.
UNEVEN = 0.001  # The split is checked at every reading, so only strong evidence counts.
STEPS = 10**7


@dataclass(frozen=True)
class Effect:
    difference: float
    interval: tuple[float, float]
    p: float


def unit_values(figure: str, searches: Floats, events: Floats) -> Floats:
    if figure == "rate":
        return np.minimum(share(events, searches), 1)
    if figure == "any":
        return (events > 0).astype(float)
    return np.minimum(events, np.percentile(events[events > 0], CAP)) if events.any() else events


def effect(values: Floats, treated: Bools) -> Effect | None:
    """A t-test, or None where the arms are too small or too alike for it to hold."""
    arms = values[~treated], values[treated]
    if any(len(arm) < FEWEST_UNITS for arm in arms):
        return None
    # What each arm would hold if the treatment did nothing. An arm's own count would refuse a real effect.
    rarest = min(np.mean(values > values.min()), np.mean(values < values.max()))
    if rarest * min(map(len, arms)) < FEWEST_UNLIKE:
        return None
    parts = np.array([arm.var(ddof=1) / len(arm) for arm in arms])
    sizes, difference = np.array([len(arm) for arm in arms]), float(arms[1].mean() - arms[0].mean())
    # Welch's error alone is too small when the smaller arm happens to hold none of the few busy units.
    pooled = parts @ (sizes * (sizes - 1)) / (sizes.sum() - 2) * np.sum(1 / sizes)
    if not (error := float(np.sqrt(max(parts.sum(), pooled)))):
        return Effect(difference, (difference, difference), 0.0)
    freedom = parts.sum() ** 2 / np.sum(parts**2 / (sizes - 1))
    reach = t_quantile((1 + LEVEL) / 2, freedom) * error
    below = bisect(range(1, STEPS), abs(difference) / error, key=lambda at: t_quantile(0.5 + at / STEPS / 2, freedom))
    return Effect(difference, (difference - reach, difference + reach), 1 - below / STEPS)


def is_uneven(hits: int, total: int, expected: float) -> bool:
    """Whether `hits` of `total` is too far from the expected share to be chance."""
    spread = np.sqrt(total * expected * (1 - expected))
    return bool(abs(hits - total * expected) - 0.5 > NormalDist().inv_cdf(1 - UNEVEN / 2) * spread)
