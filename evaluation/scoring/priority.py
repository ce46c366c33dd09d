"""Which open items to judge first.

Nothing here knows which run an item favours: swapping the two runs gives the same weights.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evaluation.scoring.arrays import NO_GRADE, NO_RESULT, Bools, Floats, Ints, Items, Lists, Tasks, at_results, spread
from evaluation.scoring.bounds import bound
from evaluation.scoring.chances import Chances, standings
from evaluation.scoring.formulas import Formula, share
from evaluation.scoring.measures import task_weights
from evaluation.scoring.rules import Rules
from evaluation.scoring.windows import pair_of_windows

SHARED = 0.02  # An item that stands alike in both runs still moves the ideal, or hides the results below it.
# Between these shares of the windows graded, the aim moves from a sharper forecast to narrower bounds.
TURN = 0.3, 0.5
ALIKE = 0.6  # A batch's lightest items weigh about this much of its heaviest.
LARGEST_BATCH = 6
LEAST = 1e-6
DIGITS = 9  # Rounding error must not tell the runs apart.


def weigh(
    rules: Rules, items: Items, tasks: Tasks, baseline: Lists, candidate: Lists, suggested: Sequence[Ints] = ()
) -> Floats:
    """How much each item's grade can move the difference. Above 0 for just the open items in the two windows."""
    height = standings(items, tasks, baseline, rules.window) + standings(items, tasks, candidate, rules.window)
    chances = Chances(items, len(tasks.critical), height, np.zeros(len(height)), suggested)
    weights, swaying = np.zeros(len(items.task)), _Swaying(items, tasks, baseline, candidate, chances)
    weights[chances.open] = LEAST + swaying.under(rules)
    if rules.max_lost is not None:
        weights[chances.open] += swaying.under(replace(rules, headline=rules.coverage))
    return weights.round(DIGITS)


class _Swaying:
    def __init__(self, items: Items, tasks: Tasks, baseline: Lists, candidate: Lists, chances: Chances) -> None:
        self.items, self.tasks, self.runs = items, tasks, (baseline, candidate)
        self.open, self.likely = chances.open, chances.likely()
        graded = items.grade[chances.height > 0] != NO_GRADE
        self.turned = np.interp(graded.sum() / max(len(graded), 1), TURN, [0, 1])

    def under(self, rules: Rules) -> Floats:
        """For each open item: how far it moves its task's score, times how much that task counts."""
        items, task = self.items, self.items.task[self.open]
        formula = rules.formula(items.top)
        worth, expected = formula.worth[:-1], formula.worth[items.grade]
        expected[self.open] = worth @ self.likely
        doubt = np.sqrt(np.maximum(worth**2 @ self.likely - expected[self.open] ** 2, 0))
        windows = pair_of_windows(*self.runs, formula.depth or rules.window)
        before, after = (_pull(formula, expected, shown)[self.open] for shown in windows)
        pull = np.abs(after - before) + SHARED * (after + before)

        span = bound(rules, items, self.tasks, *self.runs).difference
        width = (span.best - span.worst).round(DIGITS)
        likely_move = doubt / (self._ideals(formula) * np.bincount(self.tasks.of_query))[task]
        possible_move = share(width, np.bincount(task, pull, len(width)))[task]
        counts = (width > 0) * task_weights(self.tasks, rules.weighting) * len(width)
        return pull * likely_move ** (1 - self.turned) * possible_move**self.turned * counts[task]

    def _ideals(self, formula: Formula) -> Floats:
        """What each task's totals are likely to be divided by."""
        items, ideal = self.items, np.zeros(len(self.tasks.critical))
        if not formula.has_ideal:
            return ideal + 1
        for grade, rise in formula.steps(np.arange(items.top + 1)):
            reaches = (items.in_ideal & (items.grade >= grade)).astype(float)
            reaches[self.open] = self.likely[grade:].sum(axis=0)
            reached = np.bincount(items.task, reaches, len(ideal))
            counts = np.arange(int(reached.max()) + 2)
            ideal += rise * np.interp(reached, counts, formula.capacity(counts))
        return np.maximum(ideal, formula.worth[items.top] / 2)


def _pull(formula: Formula, expected: Floats, shown: Ints) -> Floats:
    """About how much a unit of each item's worth adds to a run's totals."""
    pull = np.tile(formula.discounts(shown.shape[1]), (len(shown), 1))
    if formula.first_only or formula.family == "ERR":  # A result counts only if the reader gets that far.
        pull[:, 1:] *= np.cumprod(1 - at_results(expected, shown, 0)[:, :-1], axis=1)
    filled = shown != NO_RESULT
    return np.bincount(shown[filled], pull[filled], len(expected)).astype(float, copy=False)


def in_order(weights: Floats, task: Ints, urgency: Ints | Bools) -> tuple[Ints, Ints]:
    """The items that have a weight, most useful first, and the number of each one's batch.

    A batch holds items of one task that weigh about the same, and two or more while there are two. A task of higher
    `urgency` comes before all those of lower.
    """
    chosen = np.flatnonzero(weights > 0)
    chosen = chosen[np.lexsort((-weights[chosen], task[chosen]))]
    weights, task = weights[chosen], task[chosen]
    at, (_, place) = np.arange(len(chosen)), spread(np.bincount(task))
    band = (np.log(weights[at - place % 2] / weights[at - place]) / np.log(ALIKE)).astype(int)
    _, place = spread(np.bincount(np.cumsum((place == 0) | (band != band[at - 1]))))
    batch = np.cumsum(place % LARGEST_BATCH == 0) - 1
    usual = share(np.bincount(batch, weights), np.bincount(batch)).round(DIGITS)
    order = np.lexsort((batch, -usual[batch], -urgency[task].astype(int)))
    return chosen[order], np.cumsum(np.diff(batch[order], prepend=-1) != 0) - 1
