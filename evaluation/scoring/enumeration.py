"""Exact extremes of the difference, for tasks whose open items can end in few ways."""

import numpy as np

from evaluation.scoring.arrays import Bools, Floats, Ints, spread
from evaluation.scoring.formulas import share
from evaluation.scoring.relaxation import Ranges

MAX_GRADINGS = 4096  # for one task
MAX_CELLS = 10_000_000  # results scored for one verdict; the cheapest tasks go first
CHUNK_CELLS = 100_000


def extremes(ranges: Ranges, plus: Ints, minus: Ints, wanted: Bools) -> tuple[Ints, Floats, Floats]:
    """The wanted tasks that were affordable, and the least and most of their scores for `plus` less `minus`."""
    radix = (ranges.high - ranges.low + 1).astype(np.int64)
    bits = np.bincount(ranges.task, np.log2(radix), ranges.task_count)
    tasks = np.flatnonzero(wanted & (bits <= np.log2(MAX_GRADINGS) + 1e-9))
    gradings = np.rint(2 ** bits[tasks]).astype(np.int64)
    cells = gradings * np.bincount(ranges.of_query)[tasks] * 2 * plus.shape[1]
    cheapest = np.argsort(cells, kind="stable")
    affordable = cheapest[np.cumsum(cells[cheapest]) <= MAX_CELLS]
    tasks, gradings = tasks[affordable], gradings[affordable]
    least, most = np.full(len(tasks), np.inf), np.full(len(tasks), -np.inf)
    if len(tasks):
        numbered = _Gradings(ranges, radix, tasks)
        owner, number = spread(gradings)
        pieces = min(int(cells[affordable].sum()) // CHUNK_CELLS + 1, len(owner))
        for owners, numbers in zip(np.array_split(owner, pieces), np.array_split(number, pieces), strict=True):
            values = numbered.difference(plus, minus, tasks[owners], numbers)
            np.minimum.at(least, owners, values)
            np.maximum.at(most, owners, values)
    return tasks, least, most


class _Gradings:
    """Numbers each task's gradings in mixed radix, with a digit for each of its free items."""

    def __init__(self, ranges: Ranges, radix: Ints, tasks: Ints) -> None:
        self.ranges, count = ranges, ranges.task_count
        free = np.flatnonzero((radix > 1) & np.isin(ranges.task, tasks))
        self.free = free[np.argsort(ranges.task[free], kind="stable")]
        self.free_count = np.bincount(ranges.task[self.free], minlength=count)
        self.query_count = np.bincount(ranges.of_query)
        self.first_free = np.cumsum(self.free_count) - self.free_count
        self.first_query = np.cumsum(self.query_count) - self.query_count
        # The entry added at the end is what NO_RESULT indexes: always grade 0.
        self.low, self.radix = np.append(ranges.low, 0), np.append(radix, 1).astype(np.int32)
        self.stride = np.ones_like(self.radix)
        _, place = spread(self.free_count)
        for digit in range(1, int(self.free_count.max())):
            here = np.flatnonzero(place == digit)
            previous = self.free[here - 1]
            self.stride[self.free[here]] = self.stride[previous] * self.radix[previous]
        self.steps = [
            (grade, rise, np.bincount(ranges.task[(radix == 1) & (ranges.low >= grade)], minlength=count))
            for grade, rise in ranges.formula.steps(np.arange(ranges.formula.top + 1))
        ]

    def difference(self, plus: Ints, minus: Ints, task: Ints, number: Ints) -> Floats:
        """One value for each pair of a task and the number of one of its gradings."""
        formula, number = self.ranges.formula, number.astype(np.int32)
        row, place = spread(self.query_count[task])
        query = self.first_query[task][row] + place
        gained, conceded = (
            formula.total(formula.worth[self._grade(lists[query], number[row, None])]) for lists in (plus, minus)
        )
        total = np.bincount(row, gained - conceded).astype(float, copy=False)
        return share(total, self._ideal(task, number)) if formula.has_ideal else total

    def _grade(self, item: Ints, number: Ints) -> Ints:
        return self.low[item] + number // self.stride[item] % self.radix[item]

    def _ideal(self, task: Ints, number: Ints) -> Floats:
        row, place = spread(self.free_count[task])
        grades = self._grade(self.free[self.first_free[task][row] + place], number[row])
        ideal = np.zeros(len(task))
        for grade, rise, fixed in self.steps:
            reached = fixed[task] + np.bincount(row[grades >= grade], minlength=len(task))
            ideal += rise * self.ranges.formula.capacity(reached)
        return ideal
