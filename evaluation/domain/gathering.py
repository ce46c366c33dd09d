"""Reading the evidence for a report from the database."""

from collections.abc import Iterable, Sequence

import numpy as np
from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from evaluation.reporting.evidence import TASK, Evidence, Named, RunFacts, TaskFacts, item_rows
from evaluation.scoring.arrays import NO_GRADE
from judging.domain import contents
from judging.domain.items import reachable
from judging.domain.lists import matching, requests_of
from judging.domain.locking import locked
from judging.models import Content, Destination, Item, Run, Snapshot, Task
from workbench import bulk
from workbench.accounts.models import Project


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


def gather(project: Project, tasks: list[Task], runs: Sequence[Run]) -> Evidence:
    """`tasks` are the current pack's, in order of ID, and the runs are on one snapshot."""
    items = items_on(project, runs[0].snapshot).values_list(
        "task",
        "destination",
        "state",
        *(Coalesce(name, NO_GRADE, output_field=Item._meta.pk) for name in ("grade", "highest")),
        "flagged",
        Exact(F("digest"), Content.GONE),
        "held",
    )
    if len(tasks) == 1:
        items = items.filter(task=tasks[0])
    with connection.cursor() as cursor:  # The ORM would convert every value of every row.
        cursor.execute(*items.query.sql_with_params())
        rows = item_rows(cursor.fetchall())
    rows[:, TASK] = np.searchsorted([task.pk for task in tasks], rows[:, TASK])
    requests = requests_of(tasks)
    facts = [RunFacts.of(str(run), run.settings, matching(run, requests)) for run in runs]
    return Evidence(project.top, [facts_of(task) for task in tasks], rows, facts, name_destinations)


def facts_of(task: Task) -> TaskFacts:
    return TaskFacts(
        task.case_id, task.queries, task.acceptance, task.reader, task.groups, task.critical, task.holdout, task.volume
    )


def name_destinations(ids: Iterable[int]) -> dict[int, Named]:
    rows = Destination.objects.values_list("pk", "doc", "anchor")
    return {pk: Named(doc, anchor) for batch in bulk.batches(ids) for pk, doc, anchor in rows.filter(pk__in=batch)}
