"""Importing a log of searches and clicks, and taking one back. Neither touches a task or a grade."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, BinaryIO

from django.db import connection, transaction
from django.db.models import Exists, Model, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Greatest

from judging.domain.imports.import_entries import note_import
from judging.domain.outcome import Outcome
from judging.formats.logs import streaming
from judging.formats.logs.masking import mask_result
from judging.formats.logs.moments import day_of
from judging.formats.logs.reading import read_log
from judging.formats.logs.tally import COUNTS, Choices, Tally
from judging.formats.records import fold_query
from judging.models import Import
from judging.models.log import Log, LoggedQuery, Preference, ShownList, Traffic
from workbench import bulk
from workbench.accounts.models import Project
from workbench.bar import Report, silent
from workbench.errors import naming
from workbench.rows import Among, plain
from workbench.text import storable
from workbench.wording import count, some

LOGS_LOCK = 0x4C4F47


def count_log(
    project: Project,
    name: str,
    stream: BinaryIO,
    *,
    by: str = "",
    format: str = "",
    columns: dict[str, str] | None = None,
    report: Report = silent,
    dry: bool = False,
    **choices: Any,
) -> Callable[[], Outcome]:
    """Read a log with no lock held, and return the step that stores it. If `dry`, that only says what it would do.

    `choices` are the fields of `Choices`.
    """
    if isinstance(first := choices.get("first_position"), str):
        choices["first_position"] = int(first) if first else None
    with naming(name), streaming.opened(name, stream, report) as (source, digest):
        if repeat := _repeat(project, digest):
            return lambda: repeat
        source.columns = dict(columns or {})
        tally, notes = read_log(source, format, Choices(**choices), report), source.notes
    first_day, last_day = (None if day is None else day_of(day) for day in (tally.first_day, tally.last_day))
    about = {"format": tally.format, "searches": tally.totals["searches"], "queries": tally.distinct}
    about |= {"first_day": first_day, "last_day": last_day, "only_empty": tally.only_empty}
    counts = {name: tally.totals[name] for name in COUNTS[1:]}

    def outcome(log: Log) -> Outcome:
        return Outcome(_summary(log), [*notes, *_overlaps(log)])

    def store() -> Outcome:
        with _holding_logs(project):
            if repeat := _repeat(project, digest):
                return repeat
            log = Log(project=project, **about, **counts)
            done = outcome(log)
            log.source = project.imports.create(
                kind="log", file_name=storable(name), digest=digest, by=by, summary=done.summary
            )
            log.save()
            note_import(log.source, done.summary)
            _store(log, tally)
        return done

    return (lambda: outcome(Log(project=project, **about, **counts))) if dry else store


@contextmanager
def _holding_logs(project: Project) -> Iterator[None]:
    """Logs have a lock of their own, so that on PostgreSQL nobody who grades waits for one."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [LOGS_LOCK, project.pk])
        yield


def _repeat(project: Project, digest: str) -> Outcome | None:
    if not (earlier := project.imports.filter(kind="log", digest=digest).first()):
        return None
    again = "To read it another way, withdraw that import first."
    return Outcome(f"Nothing changed: this log was imported already, as {earlier.file_name}.", [again], changed=False)


def _summary(log: Log) -> str:
    days = f", {log.first_day} to {log.last_day}" if log.first_day else ", with no dates"
    searches = count(round(log.searches), "search", "searches") + " that found nothing" * log.only_empty
    said = [f"Log: {searches} for {count(log.queries, 'query', 'queries')}{days}."]
    if log.counted and not log.only_empty:
        said.append(f"{log.empty:,.0f} of {log.counted:,.0f} found nothing ({log.empty / log.counted:.1%}).")
    if log.tracked and not log.only_empty:
        said.append(f"{log.clicked:,.0f} of {log.tracked:,.0f} led to a click ({log.clicked / log.tracked:.1%}).")
    return " ".join(said)


def overlapping(log: Log, others: Iterable[Log]) -> list[Log]:
    """Those of its kind that have a day in common with it."""
    return [
        other
        for other in others
        if log.first_day
        and log.last_day
        and other.first_day
        and other.last_day
        and other.pk != log.pk
        and other.only_empty == log.only_empty
        and other.first_day <= log.last_day
        and log.first_day <= other.last_day
    ]


def _overlaps(log: Log) -> Iterator[str]:
    others = list(listed_logs(log.project).filter(only_empty=log.only_empty))
    twice = "Searches that are in both count twice, so withdraw one if they cover the same traffic."
    if shared := overlapping(log, others):
        yield f"Its days overlap those of {some(other.source.file_name for other in shared)}. {twice}"
    if unknown := [other.source.file_name for other in others if not (other.first_day and log.first_day)]:
        yield f"Without dates, it may overlap {some(unknown)}. {twice}"


def listed_logs(project: Project) -> QuerySet[Log]:
    return project.logs.select_related("source").defer("source__made")


def _store(log: Log, tally: Tally) -> None:
    ids, known = _store_queries(log, tally)
    traffic, preference, shown, day = plain(Traffic), plain(Preference), plain(ShownList), cache(day_of)
    # By position, in the order of each model's columns, since there may be millions.
    days = (
        traffic(None, log.pk, ids[query], None if number is None else day(number), *counts)
        for query, number, *counts in tally.days()
    )
    _insert(Traffic, days)
    _insert(Preference, (preference(None, log.pk, ids[query], *rest) for query, *rest in tally.preferences()))
    lists = ((ids[query], list(map(mask_result, results))) for query, (_, results) in tally.shown.items())
    _insert(ShownList, (shown(None, log.pk, *row) for row in lists))
    _add_up(known)


def _store_queries(log: Log, tally: Tally) -> tuple[dict[int, int], list[int]]:
    """The row of each of the tally's queries, and the rows that were there before."""
    ids, known, row = {}, [], plain(LoggedQuery)
    stored = LoggedQuery.objects.filter(project=log.project_id)
    there = {text: pk for text, pk in stored.values_list("text", "pk").iterator(10_000) if text in tally.numbers}
    for batch in bulk.batches(tally.queries(), bulk.ANALYZE_FROM - 1):
        new = {}
        for number, text, searches, empty in batch:
            if text in there:
                ids[number] = there[text]
                known.append(there[text])
            else:
                volume = 0.0 if log.only_empty else searches
                new[number] = row(
                    project_id=log.project_id, text=text, folded=fold_query(text), searches=volume, empty=empty
                )
        bulk.insert(list(new.values()), numbered=True)
        ids.update((number, query.pk) for number, query in new.items())
    bulk.analyse(LoggedQuery, len(ids) - len(known))
    return ids, known


def _insert(model: type[Model], rows: Iterable[Model]) -> None:
    added = 0
    for batch in bulk.batches(rows, bulk.ANALYZE_FROM - 1):  # So that the table is analysed only once.
        bulk.insert(batch)
        added += len(batch)
    bulk.analyse(model, added)


def _add_up(queries: list[int]) -> None:
    """A list of searches that found nothing usually repeats part of a full log, so the larger count stands."""

    def total(name: str, *, only_empty: bool) -> Coalesce:
        rows = Traffic.objects.filter(query=OuterRef("pk"), log__only_empty=only_empty)
        return Coalesce(Subquery(rows.values("query").annotate(total=Sum(name)).values("total")), 0.0)

    for batch in bulk.batches(queries):
        LoggedQuery.objects.filter(Among("pk", batch)).update(
            searches=total("searches", only_empty=False),
            empty=Greatest(total("empty", only_empty=False), total("empty", only_empty=True)),
        )


def remove_log(imported: Import) -> str:
    """Take out what an import's log added, down to the queries that no other log has."""
    with _holding_logs(imported.project):
        if not (log := Log.objects.filter(source=imported).first()):
            return ""
        queries = list(log.traffic.values_list("query", flat=True).distinct())
        log.delete()
        unused = ~Exists(Traffic.objects.filter(query=OuterRef("pk")))
        for batch in bulk.batches(queries):
            LoggedQuery.objects.filter(Among("pk", batch), unused).delete()
        _add_up(queries)
    return f"{count(round(log.searches), 'search', 'searches')} taken out"
