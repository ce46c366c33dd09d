"""The arithmetic of each measure, shared by scoring and by the bounds.

A score is the `total` of what a list's results are `worth`, for some measures over the task's `ideal`. Neither
the total nor the ideal ever falls when a grade rises, which is what the bounds rely on.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.scoring.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Formula:
    family: str
    depth: int | None
    persistence: float
    top: int
    threshold: int
    gain: str

    @property
    def graded(self) -> bool:
        """Whether grades matter beyond being acceptable or not."""
        return self.family in ("nDCG", "DCG", "ERR")

    @property
    def has_ideal(self) -> bool:
        return self.family in ("nDCG", "R", "AP", "bpref")

    @property
    def linear(self) -> bool:
        """Whether the total is a plain sum of worth times discount."""
        return self.family in ("nDCG", "DCG", "P", "R", "RBP")

    @property
    def first_only(self) -> bool:
        """Whether only the first acceptable result counts."""
        return self.family in ("RR", "Success")

    @cached_property
    def worth(self) -> Floats:
        """What a result is worth, indexed by grade. NO_GRADE indexes the 0 at the end."""
        grades = np.arange(self.top + 1.0)
        if not self.graded:
            values = (grades >= self.threshold).astype(float)
        elif self.family == "ERR":
            values = (2**grades - 1) / 2.0**self.top
        else:
            values = 2**grades - 1 if self.gain == "exp" else grades
        return np.append(values, 0.0)

    def discounts(self, width: int) -> Floats:
        rank = np.arange(1.0, width + 1)
        match self.family:
            case "nDCG" | "DCG":
                return 1 / np.log2(rank + 1)
            case "RR" | "ERR" | "AP":
                return 1 / rank
            case "RBP":
                return (1 - self.persistence) * self.persistence ** (rank - 1)
            case "P":
                return np.full(width, 1 / (self.depth or 1))
        return np.ones(width)

    def total(self, worth: Floats | Bools) -> Floats:
        """One number for each row of results, which are already cut to the depth."""
        if worth.dtype == bool and worth.size and (self.first_only or self.family == "R"):
            if self.family == "R":
                return np.count_nonzero(worth, axis=1).astype(float)
            return worth.any(axis=1) * self.discounts(worth.shape[1])[worth.argmax(axis=1)]
        terms = worth * self.discounts(worth.shape[1])
        if self.first_only:
            return terms.max(axis=1, initial=0.0)
        if self.family == "ERR":
            terms[:, 1:] *= np.cumprod(1 - worth[:, :-1], axis=1)
        elif self.family == "AP":
            terms *= np.cumsum(worth, axis=1)
        return terms.sum(axis=1)

    def perfect(self, depth: int) -> float:
        """The score of a list that has the best grade at every rank."""
        return 1.0 if self.has_ideal else float(self.total(np.full((1, depth), self.worth[self.top]))[0])

    def capacity(self, counts: Ints) -> Floats:
        """The best total that so many results of worth 1 can make, for a measure that has an ideal."""
        if self.family != "nDCG":
            return counts.astype(float)
        width = self.depth or int(counts.max(initial=0))
        return np.append(0.0, np.cumsum(self.discounts(width)))[np.minimum(counts, width)]

    def steps(self, grades: Ints) -> list[tuple[int, float]]:
        """Each of these grades that is worth more than the one below it, and by how much."""
        present = np.flatnonzero(np.bincount(np.maximum(grades, 0))[1:]) + 1
        rises = np.diff(self.worth[present], prepend=0.0)
        return [(int(grade), float(rise)) for grade, rise in zip(present, rises, strict=True) if rise > 0]

    def ideal(self, task: Ints, grades: Ints, task_count: int) -> Floats:
        """Each task's ideal. Summing it step by step of worth spares a sort of the grades."""
        ideal = np.zeros(task_count)
        for grade, rise in self.steps(grades):
            ideal += rise * self.capacity(np.bincount(task.take(np.flatnonzero(grades >= grade)), minlength=task_count))
        return ideal


def share(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    """Divide, giving 0 where the whole is 0."""
    return np.divide(part, whole, out=np.zeros(np.broadcast(part, whole).shape), where=whole > 0)


def bpref_total(acceptable: Bools, rejected: Bools, known_acceptable: Ints, known_rejected: Ints) -> Floats:
    """As trec_eval has it: each acceptable result loses a share for the rejected results above it."""
    above = np.minimum(np.cumsum(rejected, axis=1), known_acceptable[:, None])
    penalty = share(above, np.minimum(known_acceptable, known_rejected)[:, None])
    return (acceptable * (1 - penalty)).sum(axis=1)
