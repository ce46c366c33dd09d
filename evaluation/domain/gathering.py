"""Reading the inputs for a report from the database."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import (
    Case,
    Exists,
    ExpressionWrapper,
    F,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Value,
    When,
)
from django.db.models.functions import Coalesce

from evaluation.reporting.inputs import (
    DESTINATION,
    FLAGGED,
    GONE,
    GRADE,
    HELD,
    HIGHEST,
    STATE,
    TASK,
    Inputs,
    Named,
    RunFacts,
    TaskFacts,
)
from evaluation.scoring.arrays import NO_GRADE, Ints, spread
from judging.domain.content import contents
from judging.domain.content.lists import requests_of
from judging.domain.content.replies import choose
from judging.domain.locking import locked
from judging.domain.reviewing.items import reachable
from judging.domain.tasks.samples import stands_for
from judging.models import Content, Destination, Item, RankedList, Run, Snapshot, Task
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import Among, Listed


def catch_up(project: Project, snapshot: Snapshot | None) -> None:
    """What was first judged on a later snapshot counts on an earlier one too, wherever its text is the same."""
    if snapshot and snapshot != contents.newest_snapshot(project):
        unread = project.items.filter(~Exists(snapshot.contents.filter(destination=OuterRef("destination"))))
        if unread.exists():
            with locked(project):
                contents.read(project, snapshot, set(unread.values_list("destination", flat=True)))


def items_on(project: Project, snapshot: Snapshot | None) -> QuerySet[Item]:
    """The items of the current pack that stand for this snapshot's content."""
    items = Item.objects.filter(reachable(project), task__project=project, task__retired=False, basis=F("task__basis"))
    if snapshot is None:
        return items.annotate(held=Value(True))
    read = Q(destination__contents__snapshot=snapshot, destination__contents__digest=F("digest"))
    return items.filter(read).annotate(held=F("destination__contents__held"))


def gather(project: Project, tasks: list[Task], runs: Sequence[Run]) -> Inputs:
    """`tasks` are the current pack's, in order of ID, and the runs are on one snapshot."""
    first, *more = (_item_rows(items, tasks) for items in _items_to_score(project, runs[0].snapshot))
    rows = np.concatenate([first, *more]) if more else first
    return Inputs(project.top, facts_of(project, tasks), rows, _run_facts(runs, tasks), name_destinations)


def _items_to_score(project: Project, snapshot: Snapshot | None) -> Iterator[QuerySet[Item]]:
    """Together they are `items_on`, less perhaps some items that no pool holds and nobody has judged.

    On the newest snapshot `Item.current` already says which they are, which spares looking up each one's content.
    """
    snapshots = list(project.snapshots.all())
    if not snapshots or snapshot != snapshots[-1]:
        yield items_on(project, snapshot)
        return
    yield Item.objects.filter(~Q(digest=Content.GONE), current=True).annotate(held=~Q(digest=Content.UNFROZEN))
    if len(snapshots) > 1:
        yield items_on(project, snapshot).filter(digest=Content.GONE)


def _item_rows(items: QuerySet[Item], tasks: list[Task]) -> Ints:
    """Each item travels as one number, in a row per task. A row per item would cost more than all of the scoring."""

    def bit(condition: Q) -> Case:
        return Case(When(condition, then=1), default=0)

    # Each column's value, its bits, and what is added to keep it from being negative.
    fields: dict[int, tuple[Any, int, int]] = {
        STATE: (F("state"), 3, 0),
        GRADE: (Coalesce("grade", NO_GRADE, output_field=IntegerField()), 8, 1),
        HIGHEST: (Coalesce("highest", NO_GRADE, output_field=IntegerField()), 8, 1),
        FLAGGED: (bit(Q(flagged=True)), 1, 0),
        GONE: (bit(Q(digest=Content.GONE)), 1, 0),
        HELD: (bit(Q(held=True)), 1, 0),
    }
    packed: Any = ExpressionWrapper(F("destination"), IntegerField())
    for value, bits, lift in fields.values():
        packed = packed * 2**bits + (value + lift if lift else value)
    items = items.filter(Among("task", [task.pk for task in tasks]))
    listed = dict(items.values_list("task").annotate(listed=Listed(packed)))
    texts = [listed.get(task.pk, "") for task in tasks]
    numbers = np.fromstring(",".join(filter(None, texts)), np.int64, sep=",")
    rows = np.empty((len(numbers), HELD + 1), np.int64, order="F")
    for column, (_, bits, lift) in reversed(fields.items()):
        rows[:, column] = (numbers & (2**bits - 1)) - lift
        numbers >>= bits
    rows[:, DESTINATION] = numbers
    rows[:, TASK] = spread(np.array([text.count(",") + bool(text) for text in texts], int))[0]
    return rows


def _run_facts(runs: Sequence[Run], tasks: list[Task]) -> list[RunFacts]:
    requests, of_run = requests_of(tasks), defaultdict(list)
    lists = RankedList.objects.filter(run__in=runs).values_list("id", "run", "task", "request", "destinations")
    if len(tasks) == 1:
        lists = lists.filter(Among("request", {request for _, request in requests}))
    for _, run, task, request, packed in sorted(_fetched(lists), key=itemgetter(0), reverse=True):
        of_run[run].append((task, request, packed))
    return [RunFacts.of(str(run), in_key_order(run.settings), choose(of_run[run.pk], requests)) for run in runs]


def in_key_order(stored: Any) -> Any:
    """The two databases give a JSON value's keys in different orders, and a report must read the same on both."""
    return json.loads(json.dumps(stored, sort_keys=True))


def _fetched(rows: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """Rows as the driver gives them. PostgreSQL is asked for binary, or it would spell every list out in hex."""
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            return cursor.execute(*rows.query.sql_with_params()).fetchall()
    import psycopg

    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as binary:
        return binary.execute(*rows.query.sql_with_params(), binary=True).fetchall()


def facts_of(project: Project, tasks: list[Task]) -> list[TaskFacts]:
    """A sampled task's volume here is the traffic that it stands for."""
    shares = stands_for(project)
    return [
        TaskFacts(
            task.case_id,
            task.queries,
            task.acceptance,
            task.reader,
            task.groups,
            task.critical,
            task.holdout,
            shares.get(task.pk, task.volume),
        )
        for task in tasks
    ]


def name_destinations(ids: Iterable[int]) -> dict[int, Named]:
    rows = Destination.objects.values_list("pk", "doc", "anchor")
    return {pk: Named(doc, anchor) for batch in bulk.batches(ids) for pk, doc, anchor in rows.filter(pk__in=batch)}
