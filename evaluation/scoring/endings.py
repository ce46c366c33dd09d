"""The policy's rules, applied to many complete gradings at once."""

import numpy as np

from evaluation.scoring.arrays import NO_GRADE, Bools, Floats, Ints, Items, Lists, Tasks
from evaluation.scoring.formulas import share
from evaluation.scoring.measures import task_weights
from evaluation.scoring.rules import Rules
from evaluation.scoring.windows import pair_of_windows


class Endings:
    """A grading is a column of grades for the `varying` items. The others keep the grades in force."""

    def __init__(self, rules: Rules, items: Items, tasks: Tasks, baseline: Lists, candidate: Lists, varying: Ints):
        self.rules, self.tasks, self.task = rules, tasks, items.task[varying]
        self.formula = rules.formula(items.top)
        self.weights = (task_weights(tasks, rules.weighting) / np.bincount(tasks.of_query))[tasks.of_query]
        fixed = items.in_ideal.copy()
        fixed[varying] = False
        self.steps = [
            (grade, rise, np.bincount(items.task[fixed & (items.grade >= grade)], minlength=len(tasks.critical)))
            for grade, rise in self.formula.steps(np.arange(items.top + 1))
        ]
        # A result's grade is in a row of the gradings, or in one of the rows after them, which hold one grade each.
        rows = np.append(items.grade, NO_GRADE).astype(np.int64) - NO_GRADE + len(varying)
        rows[varying] = np.arange(len(varying))
        self.rows = [rows[shown] for shown in pair_of_windows(baseline, candidate, rules.window)]

    def outcomes(self, grades: Ints) -> tuple[Floats, Bools]:
        """For each grading, the difference in the headline and whether the critical and coverage rules pass."""
        many, rules, tasks = grades.shape[1], self.rules, self.tasks
        constants = np.repeat(np.arange(NO_GRADE, self.formula.top + 1, dtype=grades.dtype)[:, None], many, axis=1)
        table = np.vstack([grades, constants]).T
        before, after = (table[:, rows] for rows in self.rows)  # By grading, query and rank.
        change = self._totals(after) - self._totals(before)
        if self.formula.has_ideal:
            change = share(change, self._ideals(grades)[:, tasks.of_query])

        critical = tasks.critical[tasks.of_query]
        had, has = (self._answered(each[:, critical, : rules.critical_depth]) for each in (before, after))
        passes = ~(~has & (had | (rules.critical == "absolute"))).any(axis=1)
        passes &= (after >= rules.threshold).any(axis=(1, 2))
        if rules.max_lost is not None:
            firsts = np.flatnonzero(np.diff(tasks.of_query, prepend=-1))
            had, has = (np.logical_or.reduceat(self._answered(each), firsts, axis=1) for each in (before, after))
            passes &= (had & ~has).sum(axis=1) <= rules.max_lost
        return change @ self.weights, np.asarray(passes)

    def _answered(self, grades: Ints) -> Bools:
        return np.asarray((grades >= self.rules.threshold).any(axis=2))

    def _totals(self, grades: Ints) -> Floats:
        worth = self.formula.worth.take(grades[..., : self.formula.depth])
        return self.formula.total(worth.reshape(-1, worth.shape[2])).reshape(worth.shape[:2])

    def _ideals(self, grades: Ints) -> Floats:
        order = np.argsort(self.task, kind="stable")
        present, firsts = np.unique(self.task[order], return_index=True)
        ideals, grades = np.zeros((grades.shape[1], len(self.tasks.critical))), grades[order].T
        for grade, rise, fixed in self.steps:
            reached = np.tile(fixed, (len(grades), 1))
            reached[:, present] += np.add.reduceat(grades >= grade, firsts, axis=1, dtype=np.int32)
            ideals += rise * self.formula.capacity(reached)
        return ideals
