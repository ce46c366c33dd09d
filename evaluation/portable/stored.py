"""Inputs to files and back. The files name everything by its ID, in an order that owes nothing to a database."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

import numpy as np

from evaluation.portable.tables import REQUIRED, Files, Row, Shape
from evaluation.reporting.inputs import (
    DESTINATION,
    Inputs,
    Named,
    RunFacts,
    TaskFacts,
    grade_or_none,
    item_rows,
)
from evaluation.scoring.arrays import NO_GRADE, State
from judging.formats.packed import pack_list
from workbench.errors import BadFile

Key = tuple[str, str, str]  # Task, document and anchor.
Result = tuple[str, str]
STATES = {state.name.lower(): state for state in State}
STATE_NAMES = {state.value: name for name, state in STATES.items()}
PACK, GRADES, FORMER, RUNS = "pack.jsonl", "grades.jsonl", "former.jsonl", ("baseline.jsonl", "candidate.jsonl")

PLACE: dict[str, tuple[type, Any]] = {"task": (str, REQUIRED), "doc": (str, REQUIRED), "anchor": (str, "")}
TASK = Shape(
    task=(str, REQUIRED),
    queries=(list, REQUIRED),
    acceptance=(str, ""),
    reader=(dict, {}),
    groups=(list, []),
    critical=(bool, False),
    holdout=(bool, False),
    volume=(float, 0.0),
)
# `content` is the digest of what was graded, and `reviews` how many the item needs.
ITEM = Shape(
    **PLACE,
    state=(str, REQUIRED),
    grade=(int, None),
    highest=(int, None),
    flagged=(bool, False),
    gone=(bool, False),
    held=(bool, True),
    reviews=(int, 1),
    content=(str, ""),
)
FORMER_GRADE = Shape(**PLACE, grade=(int, REQUIRED))
# A result is an ID, or an ID and an anchor. `misleading` holds ranks. A query with no row has no list.
LIST = Shape(task=(str, REQUIRED), query=(str, REQUIRED), results=(list, REQUIRED), misleading=(list, []))


def key_of(row: Row) -> Key:
    return row["task"], row["doc"], row["anchor"]


@dataclass
class StoredRun:
    name: str
    settings: dict[str, Any]
    lists: dict[tuple[str, str], list[Result]]  # By task and query.
    misleading: dict[tuple[str, str], list[int]] = field(default_factory=dict)


@dataclass
class Stored:
    top: int
    tasks: list[TaskFacts]
    items: dict[Key, Row]
    former: list[Row]
    runs: list[StoredRun]

    @classmethod
    def of(cls, inputs: Inputs) -> "Stored":
        numbers = [inputs.rows[:, DESTINATION], inputs.former[:, DESTINATION]]
        numbers += [np.abs(run.destinations.ravel()) for run in inputs.runs]
        named = inputs.name(set(np.concatenate(numbers).tolist()) - {0})
        names = {number: (name.doc, name.anchor) for number, name in named.items()}
        tasks = inputs.task_facts

        def place(task: int, destination: int) -> Row:
            return {"task": tasks[task].case_id, "doc": names[destination][0], "anchor": names[destination][1]}

        items = (
            ITEM.row(**place(task, each), state=STATE_NAMES[state], flagged=bool(flagged))
            | {"grade": grade_or_none(grade), "highest": grade_or_none(highest), "gone": bool(gone), "held": bool(held)}
            for task, each, state, grade, highest, flagged, gone, held in inputs.rows.tolist()
        )
        former = [place(task, each) | {"grade": grade} for task, each, grade in inputs.former.tolist()]
        runs = [StoredRun(run.name, run.settings, {}) for run in inputs.runs]
        for run, facts in zip(runs, inputs.runs, strict=True):
            for at, request in enumerate(requests_of(tasks)):
                if not facts.missing[at]:
                    run.lists[request] = [names[each] for each in facts.results(at)]
                    run.misleading[request] = (np.flatnonzero(facts.misleading[at]) + 1).tolist()
        return cls(inputs.top, tasks, {key_of(row): row for row in items}, former, runs)

    def inputs(self) -> Inputs:
        listed = {result for run in self.runs for results in run.lists.values() for result in results}
        results = sorted(listed | {key[1:] for key in (*self.items, *map(key_of, self.former))})
        numbers = {result: number for number, result in enumerate(results, 1)}
        tasks, requests = {task.case_id: at for at, task in enumerate(self.tasks)}, requests_of(self.tasks)
        rows = [
            [tasks[key[0]], numbers[key[1:]], STATES[row["state"]]]
            + [NO_GRADE if row[name] is None else row[name] for name in ("grade", "highest")]
            + [row["flagged"], row["gone"], row["held"]]
            for key, row in sorted(self.items.items())
        ]
        former = [(tasks[row["task"]], numbers[key_of(row)[1:]], row["grade"]) for row in self._former()]
        runs = []
        for run in self.runs:
            packed = {request: pack_list(map(numbers.__getitem__, each)) for request, each in run.lists.items()}
            runs.append(RunFacts.of(run.name, run.settings, [packed.get(request) for request in requests]))
            for at, request in enumerate(requests):
                for rank in run.misleading.get(request, ()):
                    runs[-1].misleading[at, rank - 1] = True
        firsts: dict[str, int] = {}
        same_page = {n: firsts[doc] for (doc, _), n in numbers.items() if firsts.setdefault(doc, n) != n}

        def name(wanted: Iterable[int]) -> dict[int, Named]:
            return {number: Named(*results[number - 1]) for number in wanted}

        earlier = np.array(former, np.int64).reshape(-1, 3)
        return Inputs(self.top, self.tasks, item_rows(rows), runs, name, same_page=same_page, former=earlier)

    def window(self, run: StoredRun, depth: int) -> set[Key]:
        return {(task, *result) for (task, _), results in run.lists.items() for result in results[:depth]}

    def files(self) -> dict[str, bytes]:
        files = {
            PACK: TASK.write(vars(task) | {"task": task.case_id} for task in self.tasks),
            GRADES: ITEM.write(row for _, row in sorted(self.items.items())),
            FORMER: FORMER_GRADE.write(self._former()),
        }
        for name, run in zip(RUNS, self.runs, strict=False):
            files[name] = LIST.write(
                {"task": task, "query": query, "misleading": run.misleading.get((task, query), [])}
                | {"results": [[doc, anchor] if anchor else doc for doc, anchor in results]}
                for (task, query), results in run.lists.items()
            )
        return files

    def _former(self) -> list[Row]:
        return sorted(self.former, key=lambda row: (row["task"], row["grade"], key_of(row)))

    @classmethod
    def read(cls, files: Files, top: int, runs: Sequence[Row]) -> "Stored":
        """`runs` gives the name and settings of the baseline, and in a bundle of the candidate."""
        tasks = _tasks(files)
        items: dict[Key, Row] = {}
        for row in _graded(ITEM, files, GRADES, tasks, top):
            state = STATES.get(row["state"])
            if state is None or (row["grade"] is None) != (state < State.PARTIAL):
                raise BadFile(f"no item is '{row['state']}' with grade {row['grade']}", row["line"], GRADES)
            if (first := items.setdefault(key_of(row), row)) is not row:
                raise BadFile(f"the item is also on line {first['line']}", row["line"], GRADES)
        requests = set(requests_of(tasks.values()))
        lists = [_run(files, name, run, requests) for name, run in zip(RUNS, runs, strict=False)]
        return cls(top, list(tasks.values()), items, _graded(FORMER_GRADE, files, FORMER, tasks, top), lists)


def requests_of(tasks: Iterable[TaskFacts]) -> list[tuple[str, str]]:
    return [(task.case_id, query) for task in tasks for query in task.queries]


def _tasks(files: Files) -> dict[str, TaskFacts]:
    tasks: dict[str, TaskFacts] = {}
    for row in TASK.read(files, PACK):
        texts = (*row["queries"], *row["groups"], *row["reader"].values())
        if not row["queries"] or not all(isinstance(each, str) for each in texts) or not 0 <= row["volume"] < inf:
            cause = "a task needs a query, text in its queries, groups and reader, and a volume of 0 or more"
            raise BadFile(cause, row["line"], PACK)
        if row["task"] in tasks:
            raise BadFile(f"task '{row['task']}' is there twice", row["line"], PACK)
        tasks[row["task"]] = TaskFacts(row["task"], **{key: row[key] for key in TASK.keys if key != "task"})
    if not tasks:
        raise BadFile("there are no tasks", name=PACK)
    return tasks


def _graded(shape: Shape, files: Files, name: str, tasks: dict[str, TaskFacts], top: int) -> list[Row]:
    rows = shape.read(files, name)
    for row in rows:
        if row["task"] not in tasks:
            raise BadFile(f"{PACK} has no task '{row['task']}'", row["line"], name)
        for grade in (row["grade"], row.get("highest")):
            if not 0 <= (grade or 0) <= top:
                raise BadFile(f"the grade {grade} is not on the scale, 0 to {top}", row["line"], name)
    return rows


def _run(files: Files, name: str, about: Row, requests: set[tuple[str, str]]) -> StoredRun:
    run = StoredRun(str(about.get("name", "")), about.get("settings", {}), {})
    for row in LIST.read(files, name):
        request = row["task"], row["query"]
        if request not in requests or request in run.lists:
            cause = f"'{row['query']}' is not a query of task '{row['task']}', or has a list already"
            raise BadFile(cause, row["line"], name)
        run.lists[request] = [(each, "") if type(each) is str else _pair(each, name, row) for each in row["results"]]
        if not all(type(rank) is int and 0 < rank <= len(row["results"]) for rank in row["misleading"]):
            raise BadFile("'misleading' names a rank that the list lacks", row["line"], name)
        run.misleading[request] = row["misleading"]
    return run


def _pair(written: object, name: str, row: Row) -> Result:
    match written:
        case [str(doc), str(anchor)]:
            return doc, anchor
    raise BadFile('a result is neither "doc" nor ["doc", "anchor"]', row["line"], name)
