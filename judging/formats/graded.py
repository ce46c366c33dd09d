"""A task with one grade for each result, which is all that other tools' formats can carry."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from judging.formats.cells import quote
from workbench.errors import Refused


class Graded(NamedTuple):
    case_id: str
    queries: list[str]
    grades: list[tuple[str, str, int]]  # Document, anchor and grade.


def joined(doc: str, anchor: str) -> str:
    return f"{doc}#{anchor}" if anchor else doc


def flat_ids(task: Graded) -> Iterable[tuple[str, int]]:
    """Each grade under one ID, which for a section is `doc#anchor`."""
    grades: dict[str, int] = {}
    for doc, anchor, grade in task.grades:
        if (name := joined(doc, anchor)) in grades:
            raise Refused(f"In the task {quote(task.case_id)}, {quote(name)} would stand for two results. Use CSV.")
        grades[name] = grade
    return grades.items()


def by_query(tasks: Iterable[Graded], tool: str) -> Iterator[tuple[str, Graded]]:
    """Each query with its task, for a tool that knows a task only by its query text."""
    owners: dict[str, str] = {}
    for task in tasks:
        for query in task.queries:
            if (owner := owners.setdefault(query, task.case_id)) != task.case_id:
                raise Refused(
                    f"{tool} knows a task by its query, and the tasks {quote(owner)} and {quote(task.case_id)} "
                    f"both have {quote(query)}. Use CSV, TREC or rank_eval."
                )
            yield query, task


def numbered(case_id: str, queries: list[str], taken: set[str]) -> Iterator[tuple[str, str]]:
    """An ID for each of a task's queries: the task's own, or `task~1`, `task~2` and so on where it has several."""
    for number, query in enumerate(queries, 1):
        name = f"{case_id}~{number}" if len(queries) > 1 else case_id
        if name in taken:
            raise Refused(f"{quote(name)} would stand for a task and for another task's query. Use CSV.")
        taken.add(name)
        yield name, query


def write_json(head: dict[str, Any], name: str, entries: Iterable[object]) -> Iterator[str]:
    """An object whose last member is a list, written an entry to a line."""
    yield json.dumps({**head, name: []}, ensure_ascii=False).removesuffix("]}")
    for number, entry in enumerate(entries):
        yield f"{',' * bool(number)}\n{json.dumps(entry, ensure_ascii=False)}"
    yield "\n]}\n"
