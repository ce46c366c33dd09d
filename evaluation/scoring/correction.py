"""Prediction-powered inference: a model's scores for every task, corrected by people's for a random sample of them.

The tasks are the whole population, so the interval is for the headline that judging all of them would give.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evaluation.scoring.arrays import Bools, Floats
from evaluation.scoring.significance import NOISE
from evaluation.scoring.student import t_quantile

LEVEL = 0.95
FEWEST = 10  # tasks left to chance; docs/models.md has the coverage that was measured
FEWEST_FOR_SPREAD = 4


@dataclass(frozen=True)
class Sample:
    """One entry per task."""

    drawn: Bools
    certain: Bools  # it weighs so much that any lot would have drawn it


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float]
    reliance: float  # the weight of the model's scores, from 0 to 1: lambda in PPI++


def lots(seed: int, names: Sequence[str]) -> Floats:
    """A number from 0 to 1 for each task, which no change to the other tasks moves."""
    digests = (hashlib.sha256(f"{seed}:{name}".encode()).digest() for name in names)
    return np.array([int.from_bytes(digest[:6]) + 0.5 for digest in digests]) / 2**48


def draw(lot: Floats, weights: Floats, size: int) -> Sample:
    """The tasks with the least lot / weight (priority sampling), so a larger sample holds every smaller one.

    A task's chance follows its weight, or one busy task left out could carry the headline away from any interval.
    The sample grows past `size` where that would leave fewer than FEWEST tasks to chance.
    """
    counted = weights > 0
    turn = np.divide(lot, weights, out=np.full(len(lot), np.inf), where=counted)
    for cut in np.sort(turn[counted])[size:]:
        drawn = turn < cut
        certain = drawn & (weights * cut >= 1)
        if (drawn & ~certain).sum() >= FEWEST:
            return Sample(drawn, certain)
    return Sample(counted, counted)


def estimate(
    human: Floats, model: Floats, weights: Floats, sample: Sample, limits: tuple[float, float], moves: Bools
) -> Estimate:
    """Estimate `weights @ human`, reading `human` only in the sample. With a constant model it is the sample's own.

    A task's score lies within `limits`, and is known to be 0 where `moves` is false.
    """
    seen, rest = sample.drawn & moves, ~sample.certain & moves
    chosen, judged, unseen = seen & rest, weights[seen] @ human[seen], weights[moves & ~seen].sum()
    least, most = (float(judged + unseen * limit) for limit in limits)
    size, weight = int(chosen.sum()), weights[rest].sum()
    if size < FEWEST_FOR_SPREAD or not unseen:
        guess = judged + unseen * (human[chosen].mean() if size else 0.0)
        return Estimate(float(guess), (least, most), 0.0)

    # The chances of these tasks follow their weights, so their plain mean estimates the weighted one.
    scores, offsets = human[chosen], model[chosen] - weights[rest] @ model[rest] / weight
    terms = np.array([np.ones(size), offsets, scores, offsets**2, offsets * scores, scores**2])
    totals = terms.sum(axis=1, keepdims=True)
    (mean,), (reliance,) = _corrected(totals)
    # The jackknife tunes the reliance again without each task, so the interval allows for having tuned it.
    without, _ = _corrected(totals - terms)
    left_out = 1 - np.minimum(size * weights[chosen] / weight, 1)  # the finite-population correction
    variance = (size - 1) / size * left_out @ (without - without.mean()) ** 2
    variance += max(left_out.mean(), unseen / weight) * _unseen_spread(scores, limits) / size
    value = judged - weights[chosen] @ scores + weight * mean
    # Scores pile up near a limit, so Student's t falls short. This is the Edgeworth term for a skewness of about 1.
    reach = t_quantile((1 + LEVEL) / 2, size - 1) * (1 + 1 / size) * weight * np.sqrt(variance)
    value = float(np.clip(value, least, most))
    return Estimate(value, (max(float(value - reach), least), min(float(value + reach), most)), float(reliance))


def _corrected(sums: Floats) -> tuple[Floats, Floats]:
    """For each column of sums, the corrected mean and the reliance on the model that makes it steadiest."""
    size = sums[0]
    model, human, model_squared, product, human_squared = sums[1:] / size
    spread, together, own = model_squared - model**2, product - model * human, human_squared - human**2
    usable = (spread > NOISE) & (together > NOISE)
    spread, together = np.where(usable, spread, 1), np.where(usable, together, 1)
    slope = together / spread
    # A slope is shrunk by its own noise, so that luck in a small sample lends a useless model little weight.
    noise = np.maximum(own - slope * together, 0) / spread / (size - 2)
    reliance = np.where(usable, np.clip(slope - noise / slope, 0, 1), 0)
    return human - reliance * model, reliance


def _unseen_spread(scores: Floats, limits: tuple[float, float]) -> float:
    """Variance that the sample may have missed. If every task succeeded, that does not show that none fails.

    It is that of two more tasks as far off as a score can be, and fades quickly as fewer of the scores are alike.
    """
    alike = np.unique(scores.round(9), return_counts=True)[1].max() / len(scores)
    return float(2 * (limits[1] * alike) ** 2 / len(scores))
