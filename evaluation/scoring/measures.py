"""Measures by name, and their values for each query and task."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluation.scoring import own_measures
from evaluation.scoring.arrays import NO_GRADE, NO_RESULT, Floats, Ints, Items, Lists, Tasks, at_results
from evaluation.scoring.formulas import Formula, bpref_total, share
from evaluation.scoring.own_measures import OwnMeasure, Ranking
from workbench.errors import Refused

MAX_DEPTH = 10_000
MOST_MEASURES = 12  # That a page or a call may ask for.
PERSISTENCE = 0.8
GAINS = ("exp", "linear")
WEIGHTINGS = ("task", "query", "volume")
UNJUDGED = ("zero", "condensed")

DEFINITIONS = {
    "nDCG": "The sum of gain / log2(rank + 1) over {span}, divided by that sum for the task's best grades in order.",
    "nDCG_exp": "nDCG over {span}, with a gain of 2^grade − 1 whatever gain the other measures use.",
    "RR": "1 / the rank of the first acceptable result in {span}, or 0 if there is none.",
    "P": "The number of acceptable results in {span}, divided by {depth} even for a shorter list.",
    "Success": "1 if there is an acceptable result in {span}, otherwise 0.",
    "Judged": "The share of the results returned in {span} that have a grade in force.",
    "R": "The share of the task's known acceptable destinations that are in {span}.",
    "AP": "The sum of the precision at each acceptable result in {span}, divided by the number known for the task.",
    "bpref": "How seldom results graded unacceptable stand above acceptable ones in {span}, ignoring ungraded results.",
    "DCG": "The sum of gain / log2(rank + 1) over {span}.",
    "ERR": "The expected 1 / rank at which a reader of {span} stops, with chance (2^grade − 1) / 2^top at each result.",
    "RBP": "The share of acceptable results seen by a reader of {span} who goes on with chance {persistence}.",
}
NEED_DEPTH = ("P", "Success", "Judged", "R")
SPELLINGS = {family.lower(): family for family in DEFINITIONS} | {
    "mrr": "RR",
    "map": "AP",
    "precision": "P",
    "recall": "R",
}
NAME = re.compile(r"(?P<family>[a-z0-9_]+)(?:\((?:p=)?(?P<persistence>[0-9]*\.?[0-9]+)\))?(?:@(?P<depth>[0-9]{1,12}))?")
EXAMPLES = "nDCG@10, RR@10, P@10, Success@10, Judged@10, R@100, AP, bpref, DCG@10, ERR@10 or RBP(p=0.8)"


@dataclass(frozen=True)
class Measure:
    family: str
    depth: int | None = None
    persistence: float = PERSISTENCE
    own: OwnMeasure | None = None

    @classmethod
    def parse(cls, name: str) -> "Measure":
        parts = NAME.fullmatch(name.strip().lower())
        declared = own_measures.declared()
        spellings = SPELLINGS | {spelling: each.name for spelling, each in declared.items()}
        if not parts or parts["family"] not in spellings:
            own_measures.check_setting()
            close = difflib.get_close_matches(re.split("[^a-z]", name.strip().lower())[0], spellings, n=1)
            hint = f" Did you mean {spellings[close[0]]}?" if close else ""
            raise Refused(f"{name!r} is not a measure.{hint} Write one like {EXAMPLES}.")
        family, own = spellings[parts["family"]], declared.get(parts["family"])
        if own and parts["family"] in SPELLINGS:
            raise Refused(f"{own_measures.SETTING} names a measure {family}, as a built-in one is. Rename it.")
        depth = int(parts["depth"]) if parts["depth"] else None
        persistence = float(parts["persistence"] or PERSISTENCE)
        if depth is None and family in NEED_DEPTH:
            raise Refused(f"{family} needs a depth, as in {family}@10.")
        if depth is not None and family == "bpref":
            raise Refused("bpref takes no depth: it reads the whole list.")
        if depth is not None and not 1 <= depth <= MAX_DEPTH:
            raise Refused(f"The depth in {name!r} must be from 1 to {MAX_DEPTH:,}.")
        if parts["persistence"] and family != "RBP":
            raise Refused(f"{family} takes no setting in brackets; only RBP does.")
        if not 0 < persistence < 1:
            raise Refused(f"The persistence in {name!r} must be above 0 and below 1.")
        return cls(family, depth, persistence, own)

    @property
    def name(self) -> str:
        setting = "" if self.persistence == PERSISTENCE else f"(p={np.format_float_positional(self.persistence)})"
        return self.family + setting + (f"@{self.depth}" if self.depth else "")

    @property
    def definition(self) -> str:
        if self.own:
            return self.own.definition
        span = f"the top {self.depth}" if self.depth else "the whole list"
        return DEFINITIONS[self.family].format(span=span, depth=self.depth, persistence=self.persistence)

    def formula(self, top: int, threshold: int, gain: str) -> Formula:
        family, gain = ("nDCG", "exp") if self.family == "nDCG_exp" else (self.family, gain)
        return Formula(family, self.depth, self.persistence, top, threshold, gain)


class Scorer:
    """Scores any number of runs on one set of grades, and so on one ideal."""

    def __init__(self, items: Items, tasks: Tasks, *, gain: str = "exp", threshold: int, unjudged: str = "zero"):
        self.items, self.tasks = items, tasks
        self.gain, self.threshold, self.unjudged = gain, threshold, unjudged
        # A measure with an ideal sees only the grades in it, so nothing outside it can lift a score above 1.
        self._ideal_grades = items.grade if items.in_ideal.all() else np.where(items.in_ideal, items.grade, NO_GRADE)
        self._ideals: dict[Formula, Floats] = {}
        self._last: tuple[Lists, Ints, Ints] | None = None

    def per_query(self, measure: Measure, lists: Lists) -> Floats:
        if measure.own:
            return measure.own.values(self._rankings(lists, measure.depth))
        if measure.family == "Judged":
            item = lists.item[:, : measure.depth]
            judged = at_results(self.items.grade, item, NO_GRADE) != NO_GRADE
            return share(judged.sum(axis=1), (item != NO_RESULT).sum(axis=1))
        formula = measure.formula(self.items.top, self.threshold, self.gain)
        known = self._ideal_grades if formula.has_ideal else self.items.grade
        grades = self._grades(lists, known)[:, : measure.depth]
        if measure.family == "bpref":
            total = self._bpref(grades)
        else:
            total = formula.total(formula.worth.take(grades) if formula.graded else grades >= self.threshold)
        if not formula.has_ideal:
            return total
        if formula not in self._ideals:
            self._ideals[formula] = formula.ideal(self.items.task, known, len(self.tasks.critical))
        # The ideal is summed in another order, so a perfect list can come out one bit above it.
        return np.minimum(share(total, self._ideals[formula][self.tasks.of_query]), 1.0)

    def per_task(self, per_query: Floats) -> Floats:
        return task_means(self.tasks, per_query)

    def _grades(self, lists: Lists, known: Ints) -> Ints:
        """The grade that earns at each rank. A run's measures come one after another, so the last answer is kept."""
        last = self._last
        if last is None or last[0] is not lists or last[1] is not known:
            last = self._last = lists, known, at_results(known, self._earners(lists), NO_GRADE)
        return last[2]

    def _earners(self, lists: Lists) -> Ints:
        """The item that earns at each scored rank."""
        if self.unjudged == "zero":
            return np.where(lists.repeat, NO_RESULT, lists.item) if lists.repeat.any() else lists.item
        left_out = (at_results(self.items.grade, lists.item, NO_GRADE) == NO_GRADE) & ~lists.repeat
        order = np.argsort(left_out, axis=1, kind="stable")
        return np.take_along_axis(np.where(lists.repeat, NO_RESULT, lists.item), order, axis=1)

    def _rankings(self, lists: Lists, depth: int | None) -> Iterator[Ranking]:
        graded = np.flatnonzero(self._ideal_grades != NO_GRADE)
        graded = graded[np.lexsort((-self.items.grade[graded], self.items.task[graded]))]
        ends = np.cumsum(np.bincount(self.items.task[graded], minlength=len(self.tasks.critical)))
        known = [tuple(each.tolist()) for each in np.split(self.items.grade[graded], ends[:-1])]
        grades = np.where(lists.repeat, 0, at_results(self.items.grade, lists.item, NO_GRADE))
        kept = lists.item != NO_RESULT if self.unjudged == "zero" else grades != NO_GRADE
        for row, keep, task in zip(grades, kept, self.tasks.of_query.tolist(), strict=True):
            shown = tuple(None if grade == NO_GRADE else grade for grade in row[keep][:depth].tolist())
            yield Ranking(shown, known[task], depth, self.threshold, self.items.top)

    def _bpref(self, grades: Ints) -> Floats:
        known, count = self._ideal_grades, len(self.tasks.critical)
        judged = np.bincount(self.items.task[known != NO_GRADE], minlength=count)[self.tasks.of_query]
        good = np.bincount(self.items.task[known >= self.threshold], minlength=count)[self.tasks.of_query]
        acceptable = grades >= self.threshold
        return bpref_total(acceptable, (grades != NO_GRADE) & ~acceptable, good, judged - good)


def task_means(tasks: Tasks, per_query: Floats) -> Floats:
    return share(np.bincount(tasks.of_query, per_query), np.bincount(tasks.of_query))


def weight_of(weighting: str, queries: Any, volume: Any) -> Any:
    """How much a task counts, given how many queries and how much volume it has. Arrays will do too."""
    return {"task": 1, "query": queries, "volume": volume}[weighting]


def task_weights(tasks: Tasks, weighting: str) -> Floats:
    """Each task's share of the headline."""
    weights = np.ones(len(tasks.critical)) * weight_of(weighting, np.bincount(tasks.of_query), tasks.volume)
    if len(weights) and not weights.any():
        raise Refused('Tasks are weighted by volume, but none has a volume. Add volumes, or set weighting = "task".')
    return weights / weights.sum()
