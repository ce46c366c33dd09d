"""Storing runs, and finding them by name."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from judging.domain.content.destinations import Resolver
from judging.domain.content.places import Place, note_lacking
from judging.domain.content.replies import Replies, Reply
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.results import unmatched
from judging.domain.results.exclusions import without_excluded
from judging.domain.tasks.packs import change_pack, current_tasks
from judging.formats.packed import pack_list
from judging.formats.records import Hit, ListRecord, TaskRecord
from judging.models import RankedList, RawHits, Run, Snapshot, Task
from judging.models.task import request_key
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import BadFile, Refused
from workbench.wording import count, some

LONGEST_NAME = 200
IF_THEY_WERE_EMPTY = "If they had no results, import it again and say so (--missing-is-empty)."


def find_run(project: Project, reference: str) -> Run:
    """The newest run with this name, or with `name@2` that version."""
    name, _, version = reference.rpartition("@")
    runs = project.runs.select_related("snapshot")
    run = runs.filter(name=reference).last()
    if not run and version.isascii() and version.isdigit():
        run = runs.filter(name=name, version=version[:9]).first()
    if not run:
        known = some(dict.fromkeys(project.runs.values_list("name", flat=True)), 10)
        raise Refused(f"There is no run '{reference}'. " + (f"The runs are {known}." if known else "Import one first."))
    return run


def listed_runs(project: Project) -> QuerySet[Run]:
    """The runs to choose from, newest first."""
    unpooled_trials = project.runs.filter(trials__isnull=False, pools=None)
    return project.runs.exclude(pk__in=unpooled_trials).select_related("snapshot").order_by("-id")


def run_choices(project: Project) -> QuerySet[Run]:
    """`listed_runs`, with no more than a menu shows."""
    return listed_runs(project).select_related(None).only("project", "name", "version", "snapshot")


def check_run_name(name: str) -> str:
    if not (name := name.strip()) or len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"A run needs a name of up to {LONGEST_NAME} printable characters.")
    return name


def find_snapshot(project: Project, name: str) -> Snapshot | None:
    """The named snapshot, the newest for `latest`, or with no name the only one."""
    snapshots = {snapshot.name: snapshot for snapshot in project.snapshots.all()}
    if name == "latest" or (not name and len(snapshots) < 2):
        return next(reversed(snapshots.values()), None)
    if name not in snapshots:
        problem = f"There is no snapshot '{name}'" if name else "Say which snapshot this was made on, with --snapshot"
        raise Refused(f"{problem}. Choose from {some(['latest', *reversed(snapshots)], 10)}.")
    return snapshots[name]


def add_run(
    project: Project,
    records: list[ListRecord],
    *,
    name: str,
    snapshot: str = "",
    missing_is_empty: bool = False,
    settings: dict[str, Any] | None = None,
    observed: dict[str, Any] | None = None,
    by: str = "",
) -> Outcome:
    """`observed` is given for a run that the workbench captured."""
    name = check_run_name(name)
    with locked(project):
        resolver = Resolver(project, find_snapshot(project, snapshot))
        notes = [] if project.packs.exists() else _make_pack(project, records, by)
        mend = "Retry what failed." if observed else IF_THEY_WERE_EMPTY
        pack = current_tasks(project)
        replies = without_excluded(pack, _replies(pack, records, missing_is_empty, notes, mend), notes)
        places = resolver.locator.places(reply.record for reply in replies)
        notes += _against_snapshot(resolver, _unsealed(places, replies, pack))
        run = project.runs.create(
            name=name,
            version=1 + max(project.runs.filter(name=name).values_list("version", flat=True), default=0),
            snapshot=resolver.snapshot,
            settings=settings or {},
            observed=observed or {},
            has_urls=any(hit.url for hit in places),
            has_snippets=any(hit.snippet for hit in places),
        )
        _store(run, replies, resolver.destinations(places))
    hits = sum(len(reply.record.hits) for reply in replies)
    return Outcome(f"Run '{run}' holds {count(len(replies), 'list')} with {count(hits, 'result')}.", notes)


def resolve_again(project: Project, runs: Iterable[Run]) -> None:
    """Work out the runs' destinations again from their hits, after URL settings or snapshots change."""
    resolvers: dict[int | None, Resolver] = {}
    for run in runs:
        resolver = resolvers.setdefault(run.snapshot_id, Resolver(project, run.snapshot))
        rows = RawHits.objects.filter(ranked_list__run=run).values_list("ranked_list", "hits")
        records = {pk: ListRecord(0, "", "", [Hit(*hit) for hit in hits]) for pk, hits in rows}
        try:
            ids = resolver.destinations(resolver.locator.places(records.values()))
        except BadFile as error:
            raise Refused(f"In run '{run}', {error.cause}.") from error
        lists = [
            RankedList(pk=pk, destinations=pack_list(map(ids.__getitem__, each.hits))) for pk, each in records.items()
        ]
        bulk.update(lists, ["destinations"])


def _make_pack(project: Project, records: list[ListRecord], by: str) -> list[str]:
    tasks: dict[tuple[str, str], TaskRecord] = {}
    for record in records:
        if record.query:
            key = (record.case_id, "") if record.case_id else ("", record.query)
            tasks.setdefault(key, TaskRecord(record.line, record.case_id, [])).queries.append(record.query)
    if not tasks:
        raise BadFile("the run gives no query text, and the project has no tasks yet. Import the pack or topics first")
    outcome = change_pack(project, tasks.values(), by=by)
    return [f"The project had no tasks, so the run's queries became its pack. {outcome.summary}", *outcome.notes]


def _replies(
    pack: list[Task], records: list[ListRecord], missing_is_empty: bool, notes: list[str], mend: str
) -> list[Reply]:
    tasks = {task.pk: task for task in pack}
    replies = Replies(tasks, records)
    if unknown := replies.unknown_tasks:
        notes.append(f"Left out the lists of {count(len(unknown), 'task')} not in the pack: {some(unknown)}.")
    if replies.unknown_queries:
        notes.append(f"Kept, but not scored until the pack has these queries: {some(replies.unknown_queries)}.")
    if missing_is_empty:
        replies.take_missing_as_empty()
    elif missing := replies.missing():
        named = some(query for task, query in missing if not tasks[task].holdout)
        notes.append(
            f"The run is incomplete: it has no list for {count(len(missing), 'query', 'queries')}"
            f"{named and f' ({named})'}. {mend}"
        )
    return list(replies.found.values())


def _unsealed(places: dict[Hit, Place], replies: list[Reply], pack: list[Task]) -> dict[Hit, Place]:
    """Those that a message may name: a holdout task's lists are sealed."""
    if not (sealed := {task.request(query) for task in pack if task.holdout for query in task.queries}):
        return places
    shown = (reply for reply in replies if request_key(reply.query, reply.reader) not in sealed)
    return {hit: places[hit] for reply in shown for hit in reply.record.hits}


def _against_snapshot(resolver: Resolver, places: dict[Hit, Place]) -> list[str]:
    if not (snapshot := resolver.snapshot):
        return unmatched.among_results(resolver.project, places.values())

    def examples(urls: bool) -> Iterable[str]:
        return snapshot.entries.values_list("document__url" if urls else "doc", flat=True)[:3]

    return note_lacking(snapshot.name, places.values(), resolver.lacking(places.values()), examples)


def _store(run: Run, replies: list[Reply], ids: dict[Hit, int]) -> None:
    answers = {(reply.task, request_key(reply.query, reply.reader)): reply for reply in replies}
    packed = {key: pack_list(map(ids.__getitem__, answer.record.hits)) for key, answer in answers.items()}
    bulk.insert(
        [
            RankedList(run=run, task_id=task, request=request, destinations=packed[task, request])
            for task, request in answers
        ]
    )
    stored = ((pk, answers[task, request]) for pk, task, request in run.lists.values_list("pk", "task", "request"))
    bulk.insert(
        [RawHits(ranked_list_id=pk, query=each.query, reader=each.reader, hits=each.record.hits) for pk, each in stored]
    )
