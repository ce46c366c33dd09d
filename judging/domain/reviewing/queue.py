"""Handing items to reviewers under a lease, in shuffled batches of one task: by priority, and then task by task."""

import random
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Exists, F, Func, OuterRef, Q, QuerySet, Subquery, Value
from django.utils import timezone

from judging.domain.locking import locked
from judging.models import (
    Claim,
    Exposure,
    Finished,
    Item,
    Judgment,
    Postponement,
    Priority,
    Reviewer,
    Ruling,
    Suggestion,
    Task,
)
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import Among, plain

LEASE = timedelta(minutes=10)
GRACE = timedelta(seconds=3)  # After leaving a page: long enough for the next one to renew the claims.
BATCH = 25  # Items claimed at once: of one task, or of the next few batches by priority.
ANSWERED = Q(current=True) & (Q(grade__isnull=False) | Q(unsure=True))
WANTED = Q(queued=True, wanted__gt=0)


def held_by(reviewer: Reviewer) -> QuerySet[Item]:
    """The items that the reviewer has claimed, in the order dealt."""
    return _held(reviewer.pk, timezone.now())


def next_items(reviewer: Reviewer, *, most: int, besides: Collection[str] = ()) -> list[Item]:
    """The reviewer's next items, claiming another batch if they hold too few."""
    while True:
        items = _in_hand(reviewer.pk, timezone.now(), list(besides), most=most)
        if len(items) == most or not _claim_batch(reviewer):
            return items


def open_to(reviewer: Reviewer) -> QuerySet[Item]:
    """Items that want a review which this reviewer could give, whoever holds them now."""
    return _open_to(reviewer.pk).filter(project=reviewer.project_id)


def count_open_to(reviewer: Reviewer) -> int:
    """Of `open_to`, in their assigned tasks. Taking away what they know is far quicker than asking of each item."""
    assigned = _assigned_ids(reviewer)
    tasks: Any = reviewer.project.tasks.all() if assigned is None else assigned
    wanted = Q(item__queued=True, item__wanted__gt=0) & (Q() if assigned is None else Q(item__task__in=assigned))
    answered, exposed = reviewer.judgments.filter(ANSWERED, wanted), reviewer.exposures.filter(wanted)
    known = answered.values("item").union(exposed.values("item"))
    return max(Item.objects.filter(WANTED, task__in=tasks).count() - known.count(), 0)


def assigned_tasks(reviewer: Reviewer) -> Q:
    """A condition on rows that have a task."""
    assigned = _assigned_ids(reviewer)
    return Q(task__isnull=False) if assigned is None else Q(task__in=assigned)


def _assigned_ids(reviewer: Reviewer) -> list[int] | None:
    """None for a reviewer who may take any task."""
    if not (reviewer.groups or reviewer.locales):
        return None
    rows = reviewer.project.tasks.values_list("pk", "groups", "locale")
    return [pk for pk, groups, locale in rows if reviewer.is_assigned(groups, locale)]


def set_priorities(project: Project, batches: Mapping[int, int]) -> None:
    """Give these items the numbers of their batches, and the project's other items none."""
    # Within a batch, not even the order of the rows may tell which item weighs more.
    rows = sorted(batches.items(), key=itemgetter(1, 0))
    if dict(project.priorities.values_list("item", "batch")) != batches:
        with locked(project):
            project.priorities.all().delete()
            bulk.insert([plain(Priority)(project_id=project.pk, item_id=item, batch=batch) for item, batch in rows])


def claim_task(reviewer: Reviewer, task: Task, most: int) -> None:
    """Claim what is free of one task, for grading side by side."""
    with locked(reviewer.project):
        _renew(reviewer)
        if _may_take(reviewer, task) and (more := most - held_by(reviewer).filter(task=task).count()) > 0:
            _claim(reviewer, _free_in_task(reviewer.pk, timezone.now(), task.pk, most=more))


def postpone(reviewer: Reviewer, item: Item) -> None:
    """Leave an item to others until the reviewer asks for it again. Call it with the item locked."""
    Postponement.objects.get_or_create(reviewer=reviewer, item=item)
    reviewer.claims.filter(item=item).delete()


def reclaim(reviewer: Reviewer, item: Item) -> None:
    """Hand an item back to the reviewer who has just undone their answer. Call it under the project's lock."""
    reviewer.postponements.filter(item=item).delete()
    reviewer.claims.filter(item=item).delete()
    Finished.objects.filter(reviewer=reviewer, task=item.task_id).delete()
    if _may_take(reviewer, item.task):
        _claim(reviewer, list(_free(reviewer.pk, timezone.now()).filter(pk=item.pk).values_list("pk", "key")))


def renew(reviewer: Reviewer) -> list[str]:
    """Extend the leases that are still running, and return their items' keys."""
    with locked(reviewer.project):
        _renew(reviewer)
        return list(held_by(reviewer).values_list("key", flat=True))


def leave(reviewer: Reviewer) -> None:
    """Let the reviewer's claims lapse soon."""
    soon = timezone.now() + GRACE
    reviewer.claims.filter(expires_at__gt=soon).update(expires_at=soon)


def bring_back(reviewer: Reviewer) -> None:
    """Offer the reviewer what they put off."""
    with locked(reviewer.project):
        reviewer.postponements.all().delete()
        Finished.objects.filter(reviewer=reviewer).delete()


def expose(reviewer: Reviewer, items: Iterable[int]) -> None:
    """Record that the reviewer now knows something of other people's grades for these items."""
    for batch in bulk.batches(items):
        known = set(reviewer.exposures.filter(Among("item", batch)).values_list("item", flat=True))
        if new := set(batch) - known:
            Exposure.objects.bulk_create((Exposure(item_id=pk, reviewer=reviewer) for pk in new), ignore_conflicts=True)
            reviewer.claims.filter(item__in=new).delete()


def expose_all(reviewer: Reviewer, *, suggestions: bool) -> None:
    """Record a download of everyone's grades, or of the models'. Settled items count too, since they may reopen."""
    graded = {"item": OuterRef("pk"), "grade__isnull": False}
    judged = Exists(Judgment.objects.filter(**graded).exclude(reviewer=reviewer))
    ruled = Exists(Ruling.objects.filter(**graded).exclude(editor=reviewer))
    items = reviewer.project.items.filter(
        Exists(Suggestion.objects.filter(**graded)) if suggestions else judged | ruled
    )
    rows, parameters = items.values_list("pk", Value(reviewer.pk), Value(timezone.now())).query.sql_with_params()
    with locked(reviewer.project), connection.cursor() as cursor:
        target = "judging_exposure (item_id, reviewer_id, created_at)"
        cursor.execute(f"INSERT INTO {target} {rows} ON CONFLICT DO NOTHING", parameters)
        reviewer.claims.filter(item__exposures__reviewer=reviewer).delete()


def _may_take(reviewer: Reviewer, task: Task) -> bool:
    return (
        task.project_id == reviewer.project_id
        and not reviewer.set_aside
        and reviewer.is_assigned(task.groups, task.locale)
    )


def _claim_batch(reviewer: Reviewer) -> bool:
    with locked(reviewer.project):
        # What is noted as finished must not rest on an assignment that changed while this waited for the lock.
        [(reviewer.set_aside, reviewer.groups, reviewer.locales)] = _terms_of(reviewer.pk)
        if reviewer.set_aside:
            return False
        _renew(reviewer)
        assigned = _assigned_ids(reviewer)
        first = _free_by_priority(
            reviewer.pk, timezone.now(), reviewer.project_id, assigned or [], all_tasks=assigned is None
        )
        if first:
            return _claim(reviewer, *([row[:2] for row in batch] for _, batch in groupby(first, itemgetter(2))))
        task = _next_task(reviewer)
        return task is not None and _claim(reviewer, _free_in_task(reviewer.pk, timezone.now(), task, most=BATCH))


def _next_task(reviewer: Reviewer) -> int | None:
    """The first task with a free item. Tasks with nothing for this reviewer are noted, and not looked at again."""
    taken, size = 0, 4
    while page := [pk for (pk,) in _unfinished(reviewer.pk, reviewer.project_id, skip=taken, most=size)]:
        free = {
            pk: is_free
            for pk, groups, locale, offers, is_free in _prospects(reviewer.pk, timezone.now(), page)
            if offers and reviewer.is_assigned(groups, locale)
        }
        bulk.insert([Finished(task_id=pk, reviewer=reviewer) for pk in page if pk not in free])
        if found := next((pk for pk in page if free.get(pk)), None):
            return found
        taken, size = taken + len(free), min(size * 7, 2000)
    return None


@bulk.prepared
def _terms_of(reviewer: int) -> QuerySet[Reviewer, Any]:
    return Reviewer.objects.filter(pk=reviewer).values_list("set_aside", "groups", "locales")


@bulk.prepared
def _unfinished(reviewer: int, project: int, *, skip: int, most: int) -> QuerySet[Task, tuple[int]]:
    finished = Finished.objects.filter(reviewer=reviewer, task=OuterRef("pk"))
    tasks = Task.objects.filter(_none(finished), project=project).order_by("-critical", "id")
    return tasks.values_list("pk")[skip : skip + most]


@bulk.prepared
def _prospects(reviewer: int, now: datetime, tasks: list[int]) -> QuerySet[Task, Any]:
    """Whether each task has an item for the reviewer, and whether it has one that others leave free."""
    offers, free = (Exists(items.filter(task=OuterRef("pk"))) for items in (_offered(reviewer), _free(reviewer, now)))
    return Task.objects.filter(pk__in=tasks).values_list("pk", "groups", "locale", offers, free)


@bulk.prepared
def _free_in_task(reviewer: int, now: datetime, task: int, *, most: int) -> QuerySet[Item, tuple[int, str]]:
    return _free(reviewer, now).filter(task=task).order_by("key").values_list("pk", "key")[:most]


@bulk.prepared
def _free_by_priority(
    reviewer: int, now: datetime, project: int, tasks: list[int], *, all_tasks: bool
) -> QuerySet[Item, tuple[int, str, int]]:
    items = _free(reviewer, now).filter(Q() if all_tasks else Q(task__in=tasks), priority__project=project)
    return items.order_by("priority__batch").values_list("pk", "key", "priority__batch")[:BATCH]


@bulk.prepared
def _in_hand(reviewer: int, now: datetime, besides: list[str], *, most: int) -> QuerySet[Item]:
    items = _held(reviewer, now).exclude(key__in=besides)
    if most == 1:  # PostgreSQL plans two small joins in half the time of one large one.
        items = Item.objects.filter(pk=Subquery(items.values("pk")[:1]))
    return items.select_related("task", "destination", "document")[:most]


def _none(rows: QuerySet) -> Func:
    """NOT EXISTS, in a form that PostgreSQL cannot turn into a join.

    For a reviewer who is newer than its statistics, it would compare every row of one side with every row of the other.
    """
    return Func(Exists(rows), template="(%(expressions)s IS NOT TRUE)", output_field=BooleanField())


def _held(reviewer: int, now: datetime) -> QuerySet[Item]:
    return Item.objects.filter(WANTED, claims__reviewer=reviewer, claims__expires_at__gt=now).order_by("claims__id")


def _open_to(reviewer: int) -> QuerySet[Item]:
    mine = {"reviewer": reviewer, "item": OuterRef("pk")}
    return Item.objects.filter(
        WANTED, _none(Judgment.objects.filter(ANSWERED, **mine)), _none(Exposure.objects.filter(**mine))
    )


def _offered(reviewer: int) -> QuerySet[Item]:
    return _open_to(reviewer).filter(_none(Postponement.objects.filter(reviewer=reviewer, item=OuterRef("pk"))))


def _free(reviewer: int, now: datetime) -> QuerySet[Item]:
    claims = Claim.objects.filter(item=OuterRef("pk"), expires_at__gt=now)
    holders = Subquery(claims.values(holders=Func(F("pk"), function="COUNT")))
    return _offered(reviewer).filter(_none(claims.filter(reviewer=reviewer)), wanted__gt=holders)


def _claim(reviewer: Reviewer, *batches: list[tuple[int, str]]) -> bool:
    """Claim batches of items, given by ID and key, each in an order of this reviewer's own."""
    chosen = []
    for batch in batches:
        batch.sort(key=itemgetter(1))
        random.Random(reviewer.name + "".join(key for _, key in batch)).shuffle(batch)
        chosen += batch
    expires_at = timezone.now() + LEASE
    bulk.insert([Claim(item_id=pk, reviewer_id=reviewer.pk, expires_at=expires_at) for pk, _ in chosen])
    return bool(chosen)


def _renew(reviewer: Reviewer) -> None:
    now = timezone.now()
    claims = _claims_of(reviewer.pk)
    if ended := [pk for pk, expires_at, queued, wanted in claims if expires_at <= now or not (queued and wanted)]:
        Claim.objects.filter(pk__in=ended).delete()
    if len(ended) < len(claims):
        reviewer.claims.update(expires_at=now + LEASE)


@bulk.prepared
def _claims_of(reviewer: int) -> QuerySet[Claim, tuple[int, datetime, bool, int]]:
    return Claim.objects.filter(reviewer=reviewer).values_list("pk", "expires_at", "item__queued", "item__wanted")
