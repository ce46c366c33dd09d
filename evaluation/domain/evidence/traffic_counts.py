"""Reading the logs' counts. The database does the summing, and only the pack's queries are read one by one."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from django.db.models import F, QuerySet, Sum, TextField
from django.db.models.functions import Cast

from evaluation.domain.evidence.log_matching import tasks_by_query
from evaluation.models import LogTotals
from evaluation.scoring.arrays import Floats
from evaluation.scoring.rates import COUNTS
from judging.models import Log, Task, Traffic
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import Among

UNDATED = 0  # In place of a day's ordinal.
SUMS = [Sum(name) for name in COUNTS]


def logs_with_rates(project: Project) -> list[Log]:
    return list(project.logs.filter(only_empty=False).select_related("source"))


def daily(project: Project, logs: Sequence[Log], shown: dict[int, list[Task]]) -> dict[int, Floats]:
    """All traffic by day, less the queries that only holdout tasks have: else a subtraction would reveal them."""
    days: dict[int, Floats] = defaultdict(lambda: np.zeros(len(COUNTS)))
    stored = dict(LogTotals.objects.filter(log__in=logs).values_list("log", "days"))
    for log in logs:
        if log.pk not in stored:
            stored[log.pk] = _by_day(log.traffic.all())
            LogTotals.objects.bulk_create([LogTotals(log=log, days=stored[log.pk])], ignore_conflicts=True)
        for day, *counts in stored[log.pk]:
            days[day] += counts
    sealed = tasks_by_query(project, project.tasks.filter(retired=False, holdout=True)).keys() - shown.keys()
    for day, *counts in _by_day(_of(logs, list(sealed))) if sealed else []:
        days[day] -= counts
    left = {day: np.maximum(counts.round(4), 0) for day, counts in sorted(days.items())}
    return {day: counts for day, counts in left.items() if counts[0]}


def by_query(logs: Sequence[Log], queries: list[int], span: tuple[date, date] | None = None) -> Floats:
    """Queries by days by counts: every day of the span, or with no span all of the logs as one day."""
    place = {pk: at for at, pk in enumerate(queries)}
    if span is None:
        counts = np.zeros((len(queries), 1, len(COUNTS)))
        for query, *sums in _of(logs, queries).values_list("query").annotate(*SUMS):
            counts[place[query], 0] = sums
        return counts
    days = {str(span[0] + timedelta(at)): at for at in range((span[1] - span[0]).days + 1)}
    counts = np.zeros((len(queries), len(days), len(COUNTS)))
    # Making a date of each row's day would take longer than all the rest.
    rows = _of(logs, queries).filter(day__range=span).values_list("query", Cast("day", TextField()), *COUNTS)
    for batch in bulk.batches(rows.iterator(10_000)):
        query, day, *columns = zip(*batch, strict=True)
        np.add.at(counts, ([place[each] for each in query], [days[each] for each in day]), np.array(columns).T)
    return counts


def _of(logs: Sequence[Log], queries: list[int]) -> QuerySet[Traffic]:
    # As a sum, the log cannot tempt the database to its index, which would read every row.
    rows = Traffic.objects.filter(Among("query", queries)).alias(of=F("log") + 0)
    return rows.filter(of__in=[log.pk for log in logs]) if queries else rows.none()


def _by_day(rows: QuerySet[Traffic]) -> list[list]:
    return [[day.toordinal() if day else UNDATED, *sums] for day, *sums in rows.values_list("day").annotate(*SUMS)]
