"""Which of a run's lists answers which of a pack's queries. No database is needed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, Protocol, TypeVar

from judging.formats.records import ListRecord
from workbench.errors import BadFile
from workbench.wording import some

Request = tuple[str, tuple[tuple[str, str], ...]]  # Query text and reader conditions.
R = TypeVar("R", bound=Hashable)
V = TypeVar("V")


class Asker(Protocol):
    """As much of a task as a ranker is told."""

    @property
    def case_id(self) -> str: ...
    @property
    def queries(self) -> list[str]: ...
    @property
    def reader(self) -> dict[str, str]: ...


class Reply(NamedTuple):
    """A list with the request that it answers, and its task if the file names one."""

    query: str
    reader: dict[str, str]
    task: int | None
    record: ListRecord


def request_of(query: str, reader: dict[str, str]) -> Request:
    return query, tuple(sorted(reader.items()))


class Replies:
    """A run's lists, matched to tasks. `tasks` gives each task under the number that its replies are to carry."""

    def __init__(self, tasks: Mapping[int, Asker], records: list[ListRecord]) -> None:
        self.tasks = tasks
        self.found: dict[tuple[int | None, Request], Reply] = {}
        self.unknown_tasks: list[str] = []
        self.unknown_queries: list[str] = []
        by_id = {task.case_id: number for number, task in tasks.items()}
        readers: dict[str, dict[Request, Asker]] = defaultdict(dict)
        for task in tasks.values():
            for query in task.queries:
                readers[query][request_of(query, task.reader)] = task
        for record in records:
            number = by_id.get(record.case_id)
            self._add(record, number, [*readers.get(record.query, {}).values()] if number is None else [tasks[number]])
        if len(self.unknown_tasks) + len(self.unknown_queries) == len(records):
            raise BadFile(
                f"none of its queries ({some(self.unknown_queries + self.unknown_tasks, 3)}) is in the pack "
                f"({some(by_id if self.unknown_tasks else readers, 3)}). Import them as tasks first"
            )

    def _add(self, record: ListRecord, number: int | None, sharing: list[Asker]) -> None:
        if not record.query and number is None:
            self.unknown_tasks.append(record.case_id)
            return
        if not record.query and len(sharing[0].queries) > 1:
            cause = f"task '{record.case_id}' has several queries. Add a 'query' column to say which"
            raise BadFile(cause, record.line)
        if len(sharing) > 1:
            names = some(each.case_id for each in sharing)
            raise BadFile(f"the query '{record.query}' belongs to the tasks {names}. Add a 'task' column", record.line)
        query = record.query or sharing[0].queries[0]
        if not sharing or query not in sharing[0].queries:
            self.unknown_queries.append(query)
        reply = Reply(query, sharing[0].reader if sharing else {}, number, record)
        if (first := self.found.setdefault((number, request_of(query, reply.reader)), reply).record) is not record:
            raise BadFile(f"'{query}' already has a list, which starts on line {first.line}", record.line)

    def missing(self) -> list[tuple[int, str]]:
        """The task and text of each query that has no list."""
        given = {request for _, request in self.found}
        asked = ((number, query, task.reader) for number, task in self.tasks.items() for query in task.queries)
        return [(number, query) for number, query, reader in asked if request_of(query, reader) not in given]

    def take_missing_as_empty(self) -> None:
        for number, query in self.missing():
            reader = self.tasks[number].reader
            self.found[None, request_of(query, reader)] = Reply(query, reader, None, ListRecord(0, query, "", []))


def choose(lists: Iterable[tuple[int | None, R, V]], requests: Iterable[tuple[int, R]]) -> list[V | None]:
    """For each task and request: the task's own list, or else the run's first for that request, or else None.

    `lists` gives the task, request and value of each list, from the run's last to its first.
    """
    found: dict[tuple[int | None, R], V] = {}
    for task, request, value in lists:
        found[task, request] = found[None, request] = value
    return [found.get((task, request), found.get((None, request))) for task, request in requests]
