"""A table of queries, gathered into tasks."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from judging.formats.cells import (
    is_total,
    json_in,
    plain_text,
    quote,
    read_filters,
    read_labels,
    read_mark,
    read_volume,
)
from judging.formats.records import READER_CONDITIONS, TaskRecord, clean_query
from judging.formats.source import Source
from judging.formats.tables import Table
from workbench.errors import BadFile

# Each detail's column, and what makes its value when the cell is blank.
_BLANKS: dict[str, type] = {
    **dict.fromkeys(("acceptance", *READER_CONDITIONS), str),
    "group": list,
    "excluded_ids": list,
    "critical": bool,
    "holdout": bool,
    "volume": float,
}


class _Detail(NamedTuple):
    value: Any
    cell: str
    line: int


@dataclass(slots=True)
class _Task:
    line: int
    case_id: str
    queries: dict[str, None] = field(default_factory=dict)
    details: dict[str, _Detail] = field(default_factory=dict)


def read_tasks(source: Source, table: Table) -> list[TaskRecord]:
    tasks: dict[Hashable, _Task] = {}
    for line, cells, _ in table.rows:
        case_id, query = str(cells.get("task", "")), clean_query(cells.get("query", ""))
        if not case_id and not query:
            raise BadFile("the query is blank. Write one, or remove the row.", line)
        details = {
            column: _Detail(value, cell, line)
            for column, cell in cells.items()
            if cell and column in _BLANKS and (value := _value(column, cell, line, table)) not in ("", [])
        }
        key = case_id or (query, *(details[column].value if column in details else "" for column in READER_CONDITIONS))
        task = tasks.setdefault(key, _Task(line, case_id))
        if query:
            task.queries[query] = None
        _merge(task, details)
    records = [_record(task, table.columns) for task in tasks.values()]
    if _ends_in_total(records):
        source.notes.append(f"Skipped the total on line {records.pop().line}.")
    return records


def _value(column: str, cell: str, line: int, table: Table) -> Any:
    match column:
        case "group":
            return read_labels(cell, line)
        case "excluded_ids":
            if (listed := json_in(cell, "[", line)) is None:
                cause = f'the excluded IDs are {quote(cell)}. Write a JSON list such as ["a"], or rename the column.'
                raise BadFile(cause, line)
            return excluded_ids(str(plain_text(each, line)) for each in listed)
        case "filters":
            return str(read_filters(cell, line))
        case "critical" | "holdout":
            return read_mark(column, cell, line)
        case "volume":
            return read_volume(cell, line, decimal_comma=table.decimal_comma)
    return str(cell)


def excluded_ids(ids: Iterable[str]) -> list[str]:
    """BRIGHT writes N/A for none."""
    return sorted(set(ids) - {"", "N/A"})


def _merge(task: _Task, details: dict[str, _Detail]) -> None:
    for column, detail in details.items():
        first = task.details.setdefault(column, detail)
        if (set(first.value) != set(detail.value)) if column == "group" else (first.value != detail.value):
            raise BadFile(
                f"{_name(task)} has the {column} {quote(detail.cell)} here and {quote(first.cell)} on line "
                f"{first.line}. Keep one, or give the rows different task IDs.",
                detail.line,
            )


def _record(task: _Task, columns: set[str]) -> TaskRecord:
    if not task.queries:
        raise BadFile(f"{_name(task)} has no query. Write one, or remove the row.", task.line)
    values = {column: blank() for column, blank in _BLANKS.items() if column in columns}
    values.update((column, detail.value) for column, detail in task.details.items())
    if values.get("critical") and values.get("holdout"):
        critical, holdout = task.details["critical"].line, task.details["holdout"].line
        raise BadFile(
            f"{_name(task)} is both critical (line {critical}) and holdout (line {holdout}). Remove one mark.",
            max(critical, holdout),
        )
    groups, excluded = values.pop("group", None), values.pop("excluded_ids", None)
    return TaskRecord(task.line, task.case_id, list(task.queries), groups=groups, excluded=excluded, **values)


def _name(task: _Task) -> str:
    return f"the task {quote(task.case_id or next(iter(task.queries)))}"


def _ends_in_total(tasks: list[TaskRecord]) -> bool:
    """A spreadsheet's total would otherwise become a task with half of all the traffic."""
    return (
        len(tasks) > 2
        and is_total(tasks[-1].queries[0])
        and 0 < (tasks[-1].volume or 0) >= round(sum(task.volume or 0 for task in tasks[:-1]), 6)
    )
