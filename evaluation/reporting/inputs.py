"""Everything that a report is worked out from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from evaluation.scoring.arrays import NO_GRADE, Bools, Ints, Items, Lists, State, Tasks, items_at

# The columns of `Inputs.rows`. `highest` is NO_GRADE outside a dispute; `held` says the snapshot has the document.
TASK, DESTINATION, STATE, GRADE, HIGHEST, FLAGGED, GONE, HELD = range(8)


@dataclass(frozen=True)
class TaskFacts:
    case_id: str
    queries: list[str]
    acceptance: str
    reader: dict[str, str]
    groups: list[str]
    critical: bool
    holdout: bool
    volume: float


@dataclass(frozen=True)
class RunFacts:
    name: str
    settings: dict[str, Any]
    destinations: Ints  # A row per query and a column per rank: 0 past the list's end, negated for a repeat.
    missing: Bools
    misleading: Bools  # For each result, whether the snippet that this run showed is flagged.

    @classmethod
    def of(cls, name: str, settings: dict[str, Any], lists: Sequence[bytes | None]) -> "RunFacts":
        """From a packed list for each query, or None where there is none."""
        width = max((len(packed) for packed in lists if packed), default=0)
        padded = b"".join([(packed or b"").ljust(width, b"\0") for packed in lists])
        destinations = np.frombuffer(padded, "<i8").reshape(len(lists), width // 8)
        missing = np.array([each is None for each in lists], bool)
        return cls(name, settings, destinations, missing, np.zeros(destinations.shape, bool))

    def results(self, query: int) -> list[int]:
        row = self.destinations[query]
        return np.abs(row[row != 0]).tolist()

    def only(self, queries: Bools) -> "RunFacts":
        kept = {name: getattr(self, name)[queries] for name in ("destinations", "missing", "misleading")}
        return replace(self, **kept)


@dataclass(frozen=True)
class Named:
    doc: str
    anchor: str

    def __str__(self) -> str:
        return f"{self.doc}#{self.anchor}" if self.anchor else self.doc


@dataclass(frozen=True)
class Inputs:
    top: int
    task_facts: list[TaskFacts]
    rows: Ints  # One per item.
    runs: list[RunFacts]
    name: Callable[[Iterable[int]], dict[int, Named]]  # Looks destinations up, since most are never named.
    # Only diagnoses read these. One destination stands for each page, and its other sections map to it.
    same_page: dict[int, int] = field(default_factory=dict)
    # Task, destination and grade of what was graded on content that this snapshot lacks.
    former: Ints = field(default_factory=lambda: np.zeros((0, 3), np.int64))

    @cached_property
    def queries(self) -> list[str]:
        return [query for task in self.task_facts for query in task.queries]

    @cached_property
    def tasks(self) -> Tasks:
        facts = self.task_facts
        return Tasks(
            of_query=np.repeat(np.arange(len(facts)), np.array([len(task.queries) for task in facts], int)),
            critical=np.array([task.critical for task in facts], bool),
            volume=np.array([task.volume for task in facts], float),
        )

    @cached_property
    def items(self) -> Items:
        state, grade = self.rows[:, STATE], self.rows[:, GRADE]
        any_grade, in_ideal = state < State.DISPUTED, self.rows[:, GONE] == 0
        if self._has_removed:
            # A removed document that a run still returns can earn, so the ideal has to allow for it.
            for lists in self.lists:
                in_ideal[lists.item[lists.item >= 0]] = True
        return Items(
            top=self.top,
            task=self.rows[:, TASK],
            grade=grade,
            low=np.where(any_grade, 0, grade),
            high=np.where(any_grade, self.top, np.maximum(grade, self.rows[:, HIGHEST])),
            state=state,
            flagged=self.rows[:, FLAGGED] > 0,
            in_ideal=in_ideal,
        )

    @cached_property
    def lists(self) -> list[Lists]:
        results = np.hstack([run.destinations for run in self.runs])
        items = items_at(self.rows[:, TASK], self.rows[:, DESTINATION], self.tasks.of_query, np.abs(results, results))
        of_runs = np.hsplit(items, np.cumsum([run.destinations.shape[1] for run in self.runs[:-1]], dtype=int))
        return [Lists(item, run.destinations < 0, run.missing) for item, run in zip(of_runs, self.runs, strict=True)]

    def only(self, kept: Bools) -> "Inputs":
        """The inputs of some of the tasks."""
        if kept.all():
            return self
        rows, former = (each[kept[each[:, TASK]]] for each in (self.rows, self.former))
        for each in (rows, former):
            each[:, TASK] = (np.cumsum(kept) - 1)[each[:, TASK]]
        runs = [run.only(kept[self.tasks.of_query]) for run in self.runs]
        facts = [task for task, keep in zip(self.task_facts, kept, strict=True) if keep]
        return replace(self, task_facts=facts, rows=rows, runs=runs, former=former)

    def asking(self, queries: Bools) -> "Inputs":
        """The inputs of some of the queries, without the tasks that are left with none."""
        if queries.all():
            return self
        kept = iter(queries.tolist())
        facts = [replace(task, queries=[each for each in task.queries if next(kept)]) for task in self.task_facts]
        fewer = replace(self, task_facts=facts, runs=[run.only(queries) for run in self.runs])
        return fewer.only(np.array([bool(task.queries) for task in facts], bool))

    def of_runs(self, *places: int) -> "Inputs":
        """The inputs of some of the runs. What is worked out already is shared, if it does not depend on the others."""
        fewer = replace(self, runs=[self.runs[at] for at in places])
        vars(fewer).update(tasks=self.tasks, lists=[self.lists[at] for at in places])
        if not self._has_removed:
            vars(fewer).update(items=self.items)
        return fewer

    @cached_property
    def _has_removed(self) -> bool:
        return bool(self.rows[:, GONE].any())

    def about(self, query: int) -> dict[str, Any]:
        return {"task": self.task_facts[self.tasks.of_query[query]].case_id, "query": self.queries[query]}

    def pairs(self, task_ids: Sequence[int]) -> list[tuple[int, int]]:
        """Each item's task and destination, as the database numbers them."""
        tasks = np.array(task_ids, np.int64)[self.rows[:, TASK]]
        return list(zip(tasks.tolist(), self.rows[:, DESTINATION].tolist(), strict=True))

    def item_names(self, items: Iterable[int]) -> dict[int, Named]:
        destinations = {item: int(self.rows[item, DESTINATION]) for item in items}
        names = self.name(set(destinations.values()))
        return {item: names[destination] for item, destination in destinations.items()}


def item_rows(rows: Sequence[Sequence[int]]) -> Ints:
    return np.array(rows, np.int64).reshape(-1, HELD + 1)


def grade_or_none(grade: int) -> int | None:
    return None if grade == NO_GRADE else int(grade)
