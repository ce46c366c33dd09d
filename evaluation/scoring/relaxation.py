"""Upper bounds on one side's score less the other's, per task, that cost no more than sorting the items."""

from dataclasses import dataclass

import numpy as np

from evaluation.scoring.arrays import NO_GRADE, NO_RESULT, Bools, Floats, Ints, at_results
from evaluation.scoring.formulas import Formula, share
from evaluation.scoring.windows import ranks_in


@dataclass(frozen=True)
class Ranges:
    """The grades that each item could end with, under one measure. Every item here is in the ideal, or is 0."""

    formula: Formula
    task: Ints
    low: Ints
    high: Ints
    of_query: Ints
    task_count: int

    def totals(self, grades: Ints, lists: Ints) -> Floats:
        return self.formula.total(self.formula.worth[at_results(grades, lists, NO_GRADE)])

    def by_task(self, per_query: Floats | Bools) -> Floats:
        return np.bincount(self.of_query, per_query, self.task_count).astype(float, copy=False)

    def ideal(self, grades: Ints) -> Floats:
        if not self.formula.has_ideal:
            return np.ones(self.task_count)
        return self.formula.ideal(self.task, grades, self.task_count)


def most(ranges: Ranges, plus: Ints, minus: Ints) -> Floats:
    """The most that each task's scores for the lists `plus` can add up to, less those for the lists `minus`."""
    if ranges.formula.linear:
        return _most_linear(ranges, _pull(ranges, plus) - _pull(ranges, minus))
    if ranges.formula.first_only:
        return ranges.by_task(_most_first_only(ranges, plus, minus))
    return _most_monotone(ranges, plus, minus)


def _pull(ranges: Ranges, lists: Ints) -> Floats:
    """How much a unit of each item's worth adds to its task's totals."""
    filled = lists != NO_RESULT
    discounts = np.broadcast_to(ranges.formula.discounts(lists.shape[1]), lists.shape)
    return np.bincount(lists[filled], discounts[filled], len(ranges.task)).astype(float, copy=False)


def _most_linear(ranges: Ranges, pull: Floats) -> Floats:
    """Maximise a linear total over the ideal, by Dinkelbach's method.

    A ratio can be beaten just when total − ratio × ideal can be positive. Both are sums over the steps of the
    scale, and a step's ideal depends only on how many items reach it, so the best n to lift are those with most
    pull. Choosing each step's items apart is exact for a ratio of 0 or more, and errs on the high side below 0.
    """
    formula, count = ranges.formula, ranges.task_count
    if not formula.has_ideal:
        worth = formula.worth[np.where(pull > 0, ranges.high, ranges.low)]
        return np.bincount(ranges.task, pull * worth, count).astype(float, copy=False)
    free = np.flatnonzero(ranges.low < ranges.high)
    free = free[np.argsort(-pull[free], kind="stable")]
    free = free[np.argsort(ranges.task[free], kind="stable")]
    steps = [_Step(ranges, pull, free, *step) for step in formula.steps(np.concatenate([ranges.low, ranges.high]))]
    ratio = share(np.bincount(ranges.task, pull * formula.worth[ranges.low], count), ranges.ideal(ranges.low))
    while True:
        total, ideal = sum((step.best(ratio) for step in steps), np.zeros((2, count)))
        better = (ideal > 0) & (share(total, ideal) > ratio + 1e-13)
        if not better.any():
            return ratio
        ratio = np.where(better, share(total, ideal), ratio)


class _Step:
    """For one step of the scale, each task's total and ideal when its n free items with most pull reach it."""

    def __init__(self, ranges: Ranges, pull: Floats, free: Ints, grade: int, rise: float) -> None:
        count, sure = ranges.task_count, ranges.low >= grade
        free = free[(ranges.low[free] < grade) & (ranges.high[free] >= grade)]
        options = np.bincount(ranges.task[free], minlength=count) + 1
        self.task = np.repeat(np.arange(count), options)
        self.start = np.cumsum(options) - options
        lifted = np.arange(len(self.task)) - self.start[self.task]
        # One running sum serves all tasks; the wider type keeps a late task from inheriting the others' rounding.
        running = np.zeros(len(lifted), np.longdouble)
        running[lifted > 0] = pull[free]
        running = np.cumsum(running)
        added = (running - running[self.start][self.task]).astype(float)
        self.total = rise * (np.bincount(ranges.task[sure], pull[sure], count)[self.task] + added)
        self.ideal = rise * ranges.formula.capacity(np.bincount(ranges.task[sure], minlength=count)[self.task] + lifted)

    def best(self, ratio: Floats) -> Floats:
        margin = self.total - ratio[self.task] * self.ideal
        winners = np.flatnonzero(margin == np.maximum.reduceat(margin, self.start)[self.task])
        chosen = winners[np.searchsorted(winners, self.start)]
        return np.array([self.total[chosen], self.ideal[chosen]])


def _most_first_only(ranges: Ranges, plus: Ints, minus: Ints) -> Floats:
    """Exact for each query alone: leave every item low, or lift just one of `plus`."""
    formula = ranges.formula
    plus_floor, minus_floor = ranges.totals(ranges.low, plus), ranges.totals(ranges.low, minus)
    by_rank = np.append(0.0, formula.discounts(plus.shape[1]))
    gained = np.maximum(by_rank[1:], plus_floor[:, None])
    conceded = np.maximum(by_rank[ranks_in(minus, plus)], minus_floor[:, None])
    liftable = at_results(ranges.high, plus, NO_GRADE) >= formula.threshold
    return np.maximum(plus_floor - minus_floor, np.where(liftable, gained - conceded, -np.inf).max(axis=1))


def _most_monotone(ranges: Ranges, plus: Ints, minus: Ints) -> Floats:
    """One side high and the other low. Only lists that are the same in both runs cancel."""
    differ = (plus != minus).any(axis=1)
    total = ranges.by_task(differ * (ranges.totals(ranges.high, plus) - ranges.totals(ranges.low, minus)))
    if not ranges.formula.has_ideal:
        return total
    # A positive total needs an acceptable result, which is then in the ideal; and no query scores above 1.
    ideal = np.where(total > 0, np.maximum(ranges.ideal(ranges.low), 1), ranges.ideal(ranges.high))
    return np.minimum(share(total, ideal), ranges.by_task(differ.astype(float)))
