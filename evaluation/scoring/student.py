"""Student's t. SciPy would cost every process its start-up time and memory for these two numbers."""

from functools import lru_cache
from math import cos, pi, sin, sqrt, tan
from statistics import NormalDist


def t_quantile(chance: float, freedom: float) -> float:
    """The Cornish-Fisher series: instant for any freedom, and within 1% at 0.975 from 5 degrees up.

    Signed bundles hold figures made with it, which must recompute, so it cannot be made more exact.
    """
    z = NormalDist().inv_cdf(chance)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


@lru_cache(maxsize=4096)
def t_reach(doubt: float, freedom: int) -> float:
    """What t exceeds, either way, with this chance. It is exact, and its cost grows with the freedom.

    It is for the far tails that a thousand tasks over a few days call for, where the series falls far short.
    """
    low, high = 0.0, pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        odd = freedom % 2
        term, total = cos(angle) ** odd, 0.0
        for power in range(odd, freedom - 1, 2):
            total += term
            term *= cos(angle) ** 2 * (power + 1) / (power + 2)
        within = (angle + sin(angle) * total) * 2 / pi if odd else sin(angle) * total
        low, high = (angle, high) if 1 - within > doubt else (low, angle)
    return sqrt(freedom) * tan(high)
