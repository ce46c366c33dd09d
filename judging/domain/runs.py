"""Storing runs, and finding them by name."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from judging.domain.destinations import Place, Resolver
from judging.domain.lists import pack_list
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.packs import change_pack, current_tasks
from judging.formats.records import Hit, ListRecord, TaskRecord
from judging.models import RankedList, RawHits, Run, Snapshot, Task
from judging.models.task import request_key
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import BadFile, Refused
from workbench.wording import count, some

LONGEST_NAME = 200


class Answer(NamedTuple):
    """A list with the request that it answers."""

    query: str
    reader: dict[str, str]
    task: int | None
    record: ListRecord

    @property
    def key(self) -> tuple[int | None, str]:
        return self.task, request_key(self.query, self.reader)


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
    by: str = "",
) -> Outcome:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"A run needs a name of up to {LONGEST_NAME} printable characters.")
    with locked(project):
        resolver = Resolver(project, find_snapshot(project, snapshot))
        notes = [] if project.packs.exists() else _make_pack(project, records, by)
        tasks = current_tasks(project)
        answers = _answers(tasks, records, notes)
        given = {request for _, request in answers}
        missing = [(task, query) for task in tasks for query in task.queries if task.request(query) not in given]
        if missing and missing_is_empty:
            empty = (Answer(query, task.reader, None, ListRecord(0, query, "", [])) for task, query in missing)
            answers.update((answer.key, answer) for answer in empty)
        elif missing:
            named = some(query for task, query in missing if not task.holdout)
            notes.append(
                f"The run is incomplete: it has no list for {count(len(missing), 'query', 'queries')}"
                f"{named and f' ({named})'}. If they had no results, import it again and say so (--missing-is-empty)."
            )

        places = _places(resolver, (answer.record for answer in answers.values()))
        notes += _against_snapshot(resolver, places)
        run = project.runs.create(
            name=name,
            version=project.runs.filter(name=name).count() + 1,
            snapshot=resolver.snapshot,
            settings=settings or {},
            has_urls=any(hit.url for hit in places),
            has_snippets=any(hit.snippet for hit in places),
        )
        _store(run, answers, resolver.destinations(places))
    hits = sum(len(answer.record.hits) for answer in answers.values())
    return Outcome(f"Run '{run}' holds {count(len(answers), 'list')} with {count(hits, 'result')}.", notes)


def resolve_again(project: Project, runs: Iterable[Run]) -> None:
    """Work out the runs' destinations again from their hits, after URL settings or snapshots change."""
    resolvers: dict[int | None, Resolver] = {}
    for run in runs:
        resolver = resolvers.setdefault(run.snapshot_id, Resolver(project, run.snapshot))
        rows = RawHits.objects.filter(ranked_list__run=run).values_list("ranked_list", "hits")
        records = {pk: ListRecord(0, "", "", [Hit(*hit) for hit in hits]) for pk, hits in rows}
        try:
            ids = resolver.destinations(_places(resolver, records.values()))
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


def _answers(tasks: list[Task], records: list[ListRecord], notes: list[str]) -> dict[tuple[int | None, str], Answer]:
    by_id = {task.case_id: task for task in tasks}
    readers: dict[str, dict[str, Task]] = defaultdict(dict)
    for each in tasks:
        for query in each.queries:
            readers[query][each.request(query)] = each
    answers: dict[tuple[int | None, str], Answer] = {}
    unknown_tasks, unknown_queries = [], []
    for record in records:
        task = by_id.get(record.case_id)
        if task and not record.query and len(task.queries) > 1:
            raise BadFile(f"task '{task.case_id}' has several queries. Add a 'query' column to say which", record.line)
        if not task and not record.query:
            unknown_tasks.append(record.case_id)
            continue
        sharing = [task] if task else list(readers.get(record.query, {}).values())
        if len(sharing) > 1:
            names = some(each.case_id for each in sharing)
            raise BadFile(f"the query '{record.query}' belongs to the tasks {names}. Add a 'task' column", record.line)
        query = record.query or sharing[0].queries[0]
        if not sharing or query not in sharing[0].queries:
            unknown_queries.append(query)
        answer = Answer(query, sharing[0].reader if sharing else {}, task.pk if task else None, record)
        if (first := answers.setdefault(answer.key, answer).record) is not record:
            raise BadFile(f"'{query}' already has a list, which starts on line {first.line}", record.line)
    if len(unknown_tasks) + len(unknown_queries) == len(records):
        raise BadFile(
            f"none of its queries ({some(unknown_queries + unknown_tasks, 3)}) is in the pack "
            f"({some(by_id if unknown_tasks else readers, 3)})"
        )
    if unknown_tasks:
        notes.append(
            f"Left out the lists of {count(len(unknown_tasks), 'task')} not in the pack: {some(unknown_tasks)}."
        )
    if unknown_queries:
        notes.append(f"Kept, but not scored until the pack has these queries: {some(unknown_queries)}.")
    return answers


def _places(resolver: Resolver, records: Iterable[ListRecord]) -> dict[Hit, Place]:
    places: dict[Hit, Place] = {}
    for record in records:
        for hit in record.hits:
            if hit not in places:
                places[hit] = resolver.place(hit, record.line)
    return places


def _against_snapshot(resolver: Resolver, places: dict[Hit, Place]) -> list[str]:
    lacking = sorted(resolver.lacking(places.values()))
    if not lacking or not resolver.snapshot:
        return []
    if len(lacking) == len({place.doc for place in places.values()}):
        column = "document__url" if all(place.by_address for place in places.values()) else "doc"
        held = resolver.snapshot.entries.values_list(column, flat=True)[:3]
        raise BadFile(
            f"none of its results ({some(lacking, 3)}) is in snapshot '{resolver.snapshot.name}' ({some(held)}). "
            "Their IDs seem to be of different kinds; base URLs can be declared equivalent in the settings"
        )
    return [f"Snapshot '{resolver.snapshot.name}' lacks {count(len(lacking), 'document')} of the run: {some(lacking)}."]


def _store(run: Run, answers: dict[tuple[int | None, str], Answer], ids: dict[Hit, int]) -> None:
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
