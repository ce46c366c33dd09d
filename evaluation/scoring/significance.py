"""Paired tests and intervals over tasks.

The draws depend only on the seed and the number of tasks, so adding a measure to a report moves no other figure.
They are made from a bit generator's raw output, the only stream that NumPy promises to keep from release to release.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evaluation.scoring.arrays import Floats
from evaluation.scoring.student import t_quantile

SEED = 0
PERMUTATIONS = 10_000
RESAMPLES = 10_000
# Resampling is the costly half, and a large pack's interval is narrow enough for fewer draws to place it.
LARGE_PACK, LARGE_PACK_RESAMPLES = 400, 4_000
EXACT_UP_TO = 16  # tasks that differ
FEWEST_TO_DETECT = 6  # five tasks have 32 sign patterns, so p is never below 2/32
POWER = 0.8
CHUNK_CELLS = 125_000  # a chunk's arrays stay in the processor's cache
NOISE = 1e-12


@dataclass(frozen=True)
class Test:
    interval: tuple[float, float]
    p: float
    detectable: float | None  # None with too few tasks to detect anything, or no spread to estimate from


def compare(differences: Floats, weights: Floats, *, level: float = 0.95) -> list[Test]:
    """Test each row of per-task differences. `level` sets the interval, and the test that `detectable` assumes."""
    counted = weights > 0
    rows = np.atleast_2d(differences)[:, counted]
    if not rows.size:
        return [Test((0.0, 0.0), 1.0, None)] * len(rows)
    rows = np.where(np.abs(rows) > NOISE, rows, 0.0)
    weights = weights[counted] / weights.sum()
    terms = rows * weights
    lows, highs = np.quantile(_resampled_means(terms, weights), [(1 - level) / 2, (1 + level) / 2], axis=1)
    return [
        Test((float(low), float(high)), float(p), _detectable(row, weights, level))
        for row, low, high, p in zip(rows, lows, highs, _p_values(terms), strict=True)
    ]


def holm(ps: Sequence[float]) -> list[float]:
    """Correct p values for having compared several candidates, keeping their order."""
    order = np.argsort(ps)
    corrected = np.empty(len(ps))
    corrected[order] = np.maximum.accumulate(np.asarray(ps, float)[order] * np.arange(len(ps), 0, -1))
    return np.minimum(corrected, 1.0).tolist()


def _random_bytes(draws: int, tasks: int, bits: int) -> Iterator[NDArray[np.uint8]]:
    """Chunks of rows, a row per draw, with `bits` for each task. Neither chunk size nor byte order changes a row."""
    generator, size, words = np.random.PCG64(SEED), max(CHUNK_CELLS // tasks, 1), -(-tasks * bits // 64)
    for start in range(0, draws, size):
        yield generator.random_raw((min(size, draws - start), words)).astype("<u8", copy=False).view(np.uint8)


def _resampled_means(terms: Floats, weights: Floats) -> Floats:
    count = len(weights)
    columns = np.vstack([terms, weights]).T
    means = []
    for chunk in _random_bytes(RESAMPLES if count <= LARGE_PACK else LARGE_PACK_RESAMPLES, count, 32):
        size = len(chunk)
        picks = np.multiply(chunk.view("<u4")[:, :count], count, dtype=np.int64)
        picks >>= 32
        picks += np.arange(size)[:, None] * count
        sums = np.bincount(picks.ravel(), minlength=size * count).reshape(size, count).astype(float) @ columns
        means.append(sums[:, :-1] / sums[:, -1:])
    return np.concatenate(means).T


def _p_values(terms: Floats) -> Floats:
    # Sums that are equal on paper differ in their last bits, and a tie counts as extreme.
    bar = np.abs(terms.sum(axis=1)) - 1e-10 * np.abs(terms).sum(axis=1)
    exact = np.count_nonzero(terms, axis=1) <= EXACT_UP_TO
    ps = np.empty(len(terms))
    ps[exact] = [_exact_p(row, least) for row, least in zip(terms[exact], bar[exact], strict=True)]
    if not exact.all():
        ps[~exact] = _sampled_ps(terms[~exact], bar[~exact])
    return ps


def _exact_p(terms: Floats, bar: float) -> float:
    sums = np.zeros(1)
    for term in terms[terms != 0]:
        sums = np.concatenate([sums + term, sums - term])
    return float(np.mean(np.abs(sums) >= bar))


def _sampled_ps(terms: Floats, bar: Floats) -> Floats:
    count = terms.shape[1]
    observed = terms.sum(axis=1)
    extreme = np.zeros(len(terms))
    for chunk in _random_bytes(PERMUTATIONS, count, 1):
        flips = np.unpackbits(chunk, axis=1, count=count)
        extreme += (np.abs(observed - 2 * (flips.astype(float) @ terms.T)) >= bar).sum(axis=0)
    return (extreme + 1) / (PERMUTATIONS + 1)


def _detectable(row: Floats, weights: Floats, level: float) -> float | None:
    effective = 1 / np.sum(weights**2)  # as many equal tasks would give a mean as steady
    if round(effective) < FEWEST_TO_DETECT or np.ptp(row) <= NOISE:
        return None
    error = np.sqrt(np.sum((weights * (row - weights @ row)) ** 2) * effective / (effective - 1))
    return float((t_quantile((1 + level) / 2, effective - 1) + t_quantile(POWER, effective - 1)) * error)
