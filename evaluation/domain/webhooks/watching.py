"""Noticing that a pool has been fully judged, or that a verdict has changed."""

import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from evaluation.domain import comparing
from evaluation.domain.changes import mark_of
from evaluation.domain.gathering import items_on
from evaluation.domain.webhooks.outbox import announce
from evaluation.models import Event, Watch
from judging.domain.content.lists import matching, requests_of, unpack_list
from judging.domain.reviewing.items import TASKS_AT_ONCE
from judging.models import Pool, State
from workbench import bulk
from workbench.accounts.models import Project
from workbench.database import one_moment
from workbench.errors import Refused

MOST_COMPARISONS = 20
REST = 10  # Times as long as a look took, so that watching a busy project takes a tenth of a core at most.
LONGEST_REST = 300  # Seconds.
WAITING, JUDGED, CLOSED = "waiting", "judged", "closed"
News = tuple[Event, dict[str, Any]]


def begin(project: Project) -> None:
    """Note how things stand, so that only what changes from now on is news."""
    watch = Watch(project=project, mark=mark_of(project))
    _news(watch)
    known = {"mark": watch.mark, "pools": watch.pools, "verdicts": watch.verdicts, "rests_until": timezone.now()}
    Watch.objects.update_or_create(project=project, defaults=known)


def look(watch: Watch) -> None:
    """Announce what has changed. Of two who look at once, only the first to finish does."""
    started, mark = time.monotonic(), mark_of(watch.project)
    news = _news(watch)
    rests_until = timezone.now() + timedelta(seconds=min(REST * (time.monotonic() - started), LONGEST_REST))
    with transaction.atomic():
        unchanged = Watch.objects.filter(pk=watch.pk, mark=watch.mark, rests_until=watch.rests_until)
        if unchanged.update(mark=mark, pools=watch.pools, verdicts=watch.verdicts, rests_until=rests_until):
            for event, data in news:
                announce(watch.project, event, data)


def _news(watch: Watch) -> list[News]:
    """Bring the watch up to date in memory."""
    return [*_judged_pools(watch), *_changed_verdicts(watch)]


def _judged_pools(watch: Watch) -> Iterator[News]:
    for pool in watch.project.pools.all():
        before = watch.pools.get(str(pool.pk), WAITING)
        # A pool that was finished and then closed between two looks is still news.
        if not pool.is_open and before != WAITING:
            continue
        with one_moment():
            now = JUDGED if is_fully_judged(pool) else WAITING if pool.is_open else CLOSED
        watch.pools[str(pool.pk)] = now
        if now == JUDGED and before != JUDGED:
            runs = [run.reference for run in pool.runs.all()]
            yield Event.POOL_JUDGED, {"pool": pool.pk, "runs": runs, "depth": pool.depth}


def is_fully_judged(pool: Pool) -> bool:
    """Every item has its reviews or a ruling. Disputes may remain."""
    project, runs = pool.project, list(pool.runs.all())
    unreviewed = items_on(project, pool.baseline.snapshot).filter(state__lt=State.DISPUTED)
    for tasks in bulk.batches(project.tasks.filter(retired=False), TASKS_AT_ONCE):
        waiting: dict[int, set[int]] = defaultdict(set)
        for task, destination in unreviewed.filter(task__in=tasks).values_list("task", "destination"):
            waiting[task].add(destination)
        requests = requests_of(task for task in tasks if task.pk in waiting)
        for run in runs:
            for (task, _), packed in zip(requests, matching(run, requests), strict=True):
                if not waiting[task].isdisjoint(unpack_list(packed or b"", pool.depth)):
                    return False
    return True


def _changed_verdicts(watch: Watch) -> Iterator[News]:
    for comparison in watch.project.comparisons.order_by("-pool__is_open", "-id")[:MOST_COMPARISONS]:
        try:
            report = comparing.report(comparison)
        except Refused:  # Such as while every task is sealed.
            continue
        before = watch.verdicts.get(str(comparison.pk))
        watch.verdicts[str(comparison.pk)] = report["verdict"]
        if report["verdict"] != before:
            runs = {"baseline": comparison.baseline.reference, "candidate": comparison.candidate.reference}
            verdicts = {"verdict": report["verdict"], "previous": before, "summary": report["summary"]}
            yield Event.VERDICT_CHANGED, {"comparison": comparison.pk, **runs, **verdicts}
