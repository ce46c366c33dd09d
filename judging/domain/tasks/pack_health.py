"""What is wrong with a pack, as far as its tasks and the logs can tell."""

from collections import defaultdict
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.domain.tasks.logged_queries import (
    all_searches,
    is_junk,
    owners,
    search_logged,
    searches_of,
    spellings_of,
    volume_of,
)
from judging.domain.tasks.variants import Spellings
from judging.models import Log, LoggedQuery, Sample, Task, Traffic
from workbench.accounts.models import Project
from workbench.rows import Among

LISTED = 10
LOOKED_AT = 1000  # "Frequent" is among so many of the most searched spellings that no task has.
MOST_TWINS = 200


@dataclass(frozen=True)
class Twins:
    first: Task
    second: Task
    queries: tuple[str, str]
    difference: str

    @property
    def leaks(self) -> bool:
        """Tuning on the one is tuning on the other, which is sealed."""
        return self.first.holdout != self.second.holdout


@dataclass(frozen=True)
class Missed:
    """A frequent query that no task has."""

    id: int
    text: str
    searches: float
    share: float
    like: Task | None  # A task of whose queries it may be a spelling.


@dataclass(frozen=True)
class Coverage:
    searches: float
    covered: float
    missed: list[Missed]
    new: list[Missed] | None  # None until there is a later log to tell the new by.

    @property
    def share(self) -> float:
        return self.covered / self.searches


def near_duplicates(tasks: list[Task]) -> list[Twins]:
    """Pairs of tasks whose queries are spellings of each other. With other reader conditions they are two needs."""
    by_reader: dict[object, list[tuple[Task, str]]] = defaultdict(list)
    for task in tasks:
        by_reader[tuple(task.reader.items())] += [(task, query) for query in task.queries]
    found: dict[tuple[int, int], Twins] = {}
    for queries in by_reader.values():
        spellings = Spellings(query for _, query in queries)
        for task, query in queries:
            for place, how in spellings.like(query):
                other, text = queries[place]
                if task.pk < other.pk:
                    named = "identical" if query == text else how.value
                    found.setdefault((task.pk, other.pk), Twins(task, other, (query, text), named))
            if len(found) >= MOST_TWINS:
                return list(found.values())[:MOST_TWINS]
    return list(found.values())


def coverage(project: Project, tasks: list[Task]) -> Coverage | None:
    """None if no log counts searches."""
    if not (searches := all_searches(project)):
        return None
    logged = project.logged_queries.all()
    covered = searches_of(logged.filter(Among("folded", owners(tasks))))
    # Someone who retired a task does not want to be offered its query again.
    free = search_logged(project, "", without=owners(shared_tasks(project))).filter(searches__gt=0)
    ids: dict[str, tuple[int, str]] = {}
    for pk, text, folded in free.values_list("pk", "text", "folded")[:LOOKED_AT]:
        if not is_junk(folded):
            ids.setdefault(folded, (pk, text))
    spellings = spellings_of(project, ids)
    volumes = {folded: volume_of([text], spellings) for folded, (_, text) in ids.items()}
    frequent = sorted(ids, key=lambda folded: (-volumes[folded], folded))
    queries = [(task, query) for task in tasks for query in task.queries]
    in_pack = Spellings(query for _, query in queries)

    def listed(folds: list[str]) -> list[Missed]:
        rows = [Missed(*ids[each], volumes[each], volumes[each] / searches, None) for each in folds[:LISTED]]
        return [replace(row, like=next((queries[at][0] for at, _ in in_pack.like(row.text)), None)) for row in rows]

    new = None
    if earlier := _earlier_logs(project):
        known = _logged_in(earlier, logged.filter(Among("folded", frequent)))
        new = listed([folded for folded in frequent if folded not in known])
    return Coverage(searches, covered, listed(frequent), new)


def _earlier_logs(project: Project) -> list[Log]:
    """The logs from before the last draw or, failing that, all but the newest. None if no log came after them."""
    logs = list(project.logs.filter(only_empty=False).select_related("source"))
    draw = project.samples.filter(kind__in=[Sample.Kind.HEAD, Sample.Kind.TAIL]).last()
    before = [log for log in logs if draw and log.source.created_at <= draw.created_at]
    return before if 0 < len(before) < len(logs) else logs[:-1]


def _logged_in(logs: list[Log], queries: QuerySet[LoggedQuery]) -> set[str]:
    folded = dict(queries.values_list("pk", "folded"))
    seen = Traffic.objects.filter(Among("query", folded), log__in=logs).values_list("query", flat=True)
    return {folded[pk] for pk in seen.distinct()}
